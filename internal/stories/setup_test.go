package stories

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/testtool"
)

// command is the program as a user runs it: in a folder, with these variables, on a machine that has bubblewrap.
func (s *story) command(dir string, env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(program(s), args...)
	cmd.Dir = dir
	cmd.Env = append([]string{"HOME=" + s.dir, "PATH=" + filepath.Dir(testtool.Path(s, "bwrap")) + ":" + os.Getenv("PATH")}, env...)
	return cmd
}

// types returns what a command prints, which must end with this exit code.
func (s *story) types(cmd *exec.Cmd, exitCode int) string {
	s.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exitCode {
		s.Fatalf("%s ended with %s, want %d:\n%s", cmd.Args[1], cmd.ProcessState, exitCode, out)
	}
	return string(out)
}

// initOnGitea types the URL with a slash at its end, and the repository in another letter case.
func (s *story) initOnGitea(env []string, exitCode int, flags ...string) string {
	s.Helper()
	args := append([]string{"init", "--url", s.place.(giteaPlace).URL + "/", "--repository", strings.ToUpper(s.repo), "--webhook-url", "http://" + s.hooks}, flags...)
	return s.types(s.command(s.dir, env, args...), exitCode)
}

func (s *story) readFile(name string) string {
	return string(must(os.ReadFile(filepath.Join(s.dir, name)))(s))
}

// This follows docs/gitea.md. Only the model is a stand-in.
func TestInitDoctorAndServeLeadFromAnEmptyFolderToAStack(t *testing.T) {
	testtool.Path(t, "claude") // it lies beside bubblewrap, and so comes first on the PATH
	s := begin(t, gitea, map[string]string{".wavestack.yaml": "", "Makefile": ".PHONY: test\ntest:\n\tsh test.sh\n"})
	model := httptest.NewServer(scriptedmodel.Handler("dummy-model-key", func(prompt string) []scriptedmodel.Call {
		answer := `{"ok": true}`
		switch {
		case strings.Contains(prompt, "# Build task 001"):
			return []scriptedmodel.Call{scriptedmodel.Write("a.txt", "a\n"), scriptedmodel.Report(done)}
		case strings.Contains(prompt, "# Build task 002"):
			return []scriptedmodel.Call{scriptedmodel.Write("b.txt", "b\n"), scriptedmodel.Report(done)}
		case strings.Contains(prompt, "# Judge whether"):
			answer = `{"ready": true}`
		case strings.Contains(prompt, "# Plan a feature"):
			answer = withEvidence(prompt, strings.Replace(oneWave, `["b.txt"]`, `["b.txt"], "depends_on": ["001"]`, 1))
		case strings.Contains(prompt, "# Review "):
			answer = withEvidence(prompt, noFindings)
		}
		return []scriptedmodel.Call{scriptedmodel.Report(answer)}
	}))
	t.Cleanup(model.Close)

	secrets := []string{s.place.token(giteaBot), s.place.token(maintainer), "dummy-model-key"}
	env := []string{"GITEA_TOKEN=" + secrets[0], "GITEA_ADMIN_TOKEN=" + secrets[1], "ANTHROPIC_API_KEY=" + secrets[2]}
	said := s.initOnGitea(env, 0, "--api-url", model.URL)
	s.contains(said, "has the bot's labels", "now has a webhook to http://"+s.hooks+"/hooks/gitea")
	s.lacks(said+s.readFile("wavestack.yaml"), secrets...)
	// The sweep is put off, so that only the webhook can start the run.
	s.write("wavestack.yaml", s.readFile("wavestack.yaml")+"sweep_interval: 1h\nadmin_listen: "+s.admin)

	s.git("git checkout --quiet main")
	s.types(s.command(filepath.Join(s.dir, "clone"), nil, "init", "--repo"), 0)
	s.git("sed -i 's/# flow: standard/flow: quick/' .wavestack.yaml; git add --all; git commit --quiet -m 'Add wavestack'; git push --quiet origin main")
	s.contains(string(s.send(maintainer, http.MethodGet, "/issue_templates", "")), "Acceptance criteria")

	findings := s.diagnose(0)
	for _, name := range []string{"settings", "database", "listen", "admin_listen", "git", "sandbox", "agent", "rights", "labels", "trust", "webhook", "gate"} {
		equal(t, findings[name], strings.HasPrefix(findings[name], "ok: "), true)
	}
	s.contains(findings["trust"]+findings["gate"], "maintainer", "reviewer", "`make test` passed")

	log := must(os.Create(filepath.Join(s.dir, "bot.log")))(t)
	defer log.Close()
	s.bot = s.command(s.dir, nil, "serve")
	s.bot.Stderr = log
	check(t, s.bot.Start())
	s.waitUntil("the bot answers", func() bool { return answersAt("http://" + s.admin + "/healthz") })
	s.trigger()
	s.contains(s.diagnose(0, "--quick")["webhook"], "ok: a signed delivery arrived at the running server") // and the run is not disturbed
	s.waitForLabel("review")
	pulls := s.pulls()
	equal(t, "layers", len(pulls), 2)
	equal(t, "the top layer", s.files(pulls[1].Head.Ref), "a.txt:a b.txt:b notes.txt:one")
}

func TestInitKeepsNoBadTokenSaysWhatAnAdminMustDoAndCanBeRepeated(t *testing.T) {
	s := begin(t, gitea, nil)
	s.contains(s.initOnGitea([]string{"GITEA_TOKEN=0123-not-a-token"}, 1), "401", "mistyped, expired or revoked")
	equal(t, "files that are left", len(must(os.ReadDir(s.dir))(t)), 0)

	said := s.initOnGitea([]string{"GITEA_TOKEN=" + s.place.token(giteaBot) + "\r\n"}, 0)
	s.contains(said, "/"+strings.ToUpper(s.repo)+"/settings/hooks/gitea/new", "http://"+s.hooks+"/hooks/gitea", "secrets/gitea-webhook", "ALLOWED_HOST_LIST")
	s.lacks(said, strings.TrimSpace(s.readFile("secrets/gitea-webhook")))
	state := func() string {
		labels := regexp.MustCompile(`"name":"[^"]*"`).FindAll(s.send(maintainer, http.MethodGet, "/labels", ""), -1)
		return fmt.Sprintf("%s%s%s%s", s.readFile("wavestack.yaml"), s.readFile("secrets/gitea-token"), s.readFile("secrets/gitea-webhook"), labels)
	}
	before := state()
	s.contains(before, "ready-for-agent", "filed-by/agent")

	env := []string{"GITEA_TOKEN=another", "GITEA_ADMIN_TOKEN=" + s.place.token(maintainer)}
	s.contains(s.initOnGitea(env, 0), "now has a webhook")
	s.contains(s.initOnGitea(env, 0, "--agent", "codex"), "Kept wavestack.yaml", "keeps its webhook")
	equal(t, "the files and labels", state(), before)
	equal(t, "webhooks", len(s.get[[]struct{}]("/hooks")), 1)
}
