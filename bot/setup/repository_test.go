package setup_test

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"gopkg.in/yaml.v3"

	"wavestack/bot/setup"
	"wavestack/config"
	"wavestack/pipeline/spec"
)

// initRepo runs init --repo in a checkout that holds the files.
func initRepo(t *testing.T, files map[string]string) (said string) {
	t.Helper()
	newUser(t)
	checkout := fstest.MapFS{".git/HEAD": {}}
	for name, content := range files {
		checkout[name] = &fstest.MapFile{Data: []byte(content)}
	}
	check(t, os.CopyFS(".", checkout))
	var out strings.Builder
	check(t, setup.Repository(".", &out))
	return out.String()
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	check(t, err)
	return content
}

func TestTheRepositorysSettingsHoldWhatIsDetectedAndItsCommentedKeysLoad(t *testing.T) {
	initRepo(t, map[string]string{"Makefile": "test:\n\ttrue\n", "package.json": "{}", "package-lock.json": "{}"})
	check(t, os.WriteFile("server.yaml", nil, 0o600))
	server, err := config.LoadStorage("server.yaml")
	check(t, err)
	written := read(t, config.RepositoryFile)
	settings, err := server.Repository(written)
	check(t, err)
	if want := (config.Commands{Setup: "npm ci", Test: "make test --eval='.PHONY: test'"}); settings.Commands != want {
		t.Errorf("the commands are %+v, want %+v", settings.Commands, want)
	}
	settings, err = server.Repository(regexp.MustCompile(`(?m)^# ([a-z_]+: )`).ReplaceAll(written, []byte("$1")))
	if err != nil || settings.Trunk != "develop" {
		t.Errorf("with every key in force, got %+v and %v", settings, err)
	}
}

func TestInitInARepositorySaysWhatItKeptAndWhatIsMissing(t *testing.T) {
	if said := initRepo(t, nil); !strings.Contains(said, "Found no test command") {
		t.Errorf("with no project, init says:\n%s", said)
	}
	said := initRepo(t, map[string]string{config.RepositoryFile: "test: mine", ".gitea/workflows/ci.yml": ""})
	if string(read(t, config.RepositoryFile)) != "test: mine" || !strings.Contains(said, "Kept .wavestack.yaml.\nWrote .gitea/ISSUE_TEMPLATE/spec.yml.") {
		t.Errorf("with settings, init says:\n%s", said)
	}
	if err := setup.Repository(t.TempDir(), io.Discard); err == nil || !strings.Contains(err.Error(), "top folder of a git checkout") {
		t.Errorf("outside a checkout, got %v", err)
	}
}

func TestAFilledInFormIsASpecWithNoGaps(t *testing.T) {
	initRepo(t, nil)
	var form struct {
		Body []struct {
			Attributes  struct{ Label, Placeholder string }
			Validations struct{ Required bool }
		}
	}
	check(t, yaml.Unmarshal(read(t, ".github/ISSUE_TEMPLATE/spec.yml"), &form))
	for blockers, fillsAll := range map[string]bool{"[12 15]": true, "[]": false} {
		var issue string // as both forges write it
		for _, field := range form.Body[1:] {
			if !fillsAll && !field.Validations.Required {
				field.Attributes.Placeholder = ""
			}
			issue += fmt.Sprintf("### %s\n\n%s\n\n", field.Attributes.Label, cmp.Or(field.Attributes.Placeholder, "_No response_"))
		}
		if got := spec.Read(issue); len(got.Criteria) != 2 || len(got.Gaps) > 0 || fmt.Sprint(got.BlockedBy) != blockers {
			t.Errorf("got %+v from:\n%s", got, issue)
		}
	}
}
