package schemas_test

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"wavestack/config"
	"wavestack/pipeline/flow"
)

var (
	yamlBlock  = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	secretEnv  = regexp.MustCompile(`\benv: (\w+)`)
	secretFile = regexp.MustCompile(`\bfile: [^\s}]+`)
	codeSpan   = regexp.MustCompile("`([^`]+)`")
)

// kindOf returns the schema that knows one of an example's keys, and then the most of them.
func kindOf(t *testing.T, example map[string]any) (file string) {
	most := 0
	for _, candidate := range []string{serverSchema, repositorySchema, flowSchema} {
		known := keysOf(published(t, candidate))
		if known = slices.DeleteFunc(known, func(key string) bool { return example[key] == nil }); len(known) > most {
			file, most = candidate, len(known)
		}
	}
	return file
}

// fill gives a fragment the keys of whole settings that it leaves out.
func fill(fragment, whole map[string]any) {
	for key, value := range whole {
		inner, nested := fragment[key].(map[string]any)
		if fragment[key] == nil {
			fragment[key] = value
		} else if nested && (key != "forges" || inner["gitea"] != nil) {
			fill(inner, value.(map[string]any))
		}
	}
}

// loadServer loads a fragment of the server's settings, with every secret that it names.
func loadServer(t *testing.T, fragment map[string]any) (*config.Server, error) {
	fill(fragment, map[string]any{"forges": map[string]any{"gitea": map[string]any{
		"url": "https://git.example.com", "token": map[string]any{"env": "TOKEN"}, "repositories": []string{"acme/shop"},
	}}})
	written, err := yaml.Marshal(fragment)
	check(t, err)
	text := secretFile.ReplaceAllString(string(written), "env: FROM_FILE")
	for _, match := range secretEnv.FindAllStringSubmatch(text+"env: ANTHROPIC_API_KEY env: OPENAI_API_KEY env: GEMINI_API_KEY", -1) {
		t.Setenv(match[1], "postgres://db.example.com/any") // which will do for any secret
	}
	file := filepath.Join(t.TempDir(), config.ServerFile)
	check(t, os.WriteFile(file, []byte(text), 0o600))
	return config.Load(file)
}

func TestTheManualsExamplesFitTheirSchemasAndLoad(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	check(t, err)
	server, err := loadServer(t, map[string]any{})
	check(t, err)
	library, err := flow.NewLibrary(map[string][]byte{"roles/threat-modeller.md": []byte("As in docs/flows.md.")})
	check(t, err)
	seen := map[string]bool{}
	for _, page := range append(pages, "../README.md") {
		for _, block := range yamlBlock.FindAllStringSubmatch(read(t, page), -1) {
			var example map[string]any
			text := block[1]
			check(t, yaml.Unmarshal([]byte(text), &example))
			kind := kindOf(t, example)
			switch kind {
			case serverSchema:
				_, err = loadServer(t, example)
			case repositorySchema:
				_, err = server.Repository([]byte(text))
			case flowSchema:
				_, err = library.Check("example.yaml", text)
			default: // a plan, or a project's rules
				continue
			}
			if seen[kind] = true; err == nil {
				err = validate(t, kind, text)
			}
			if err != nil {
				t.Errorf("%s: %v, in:\n%s", page, err, text)
			}
		}
	}
	if len(seen) != 3 {
		t.Errorf("found examples of only %v", seen)
	}
}

func TestTheBuiltInFlowsFitTheSchema(t *testing.T) {
	files, _ := filepath.Glob("../pipeline/flow/builtin/flows/*")
	for _, file := range files {
		if err := validate(t, flowSchema, read(t, file)); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	if len(files) == 0 {
		t.Error("found no flow")
	}
}

func keysOf(schema *jsonschema.Schema) []string { return slices.Sorted(maps.Keys(schema.Properties)) }

// keysIn lists the keys in the first column of the table that has this heading there.
func keysIn(page, heading string) (keys []string) {
	_, table, _ := strings.Cut(page, "\n| "+heading+" |")
	table, _, _ = strings.Cut(table, "\n\n")
	for _, row := range strings.Split(table, "\n")[1:] {
		cell, _, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|")
		for _, key := range codeSpan.FindAllStringSubmatch(cell, -1) {
			keys = append(keys, key[1])
		}
	}
	slices.Sort(keys)
	return keys
}

func TestTheReferenceListsEveryKeyAndNoOther(t *testing.T) {
	page, server, repository := read(t, "../docs/settings.md"), published(t, serverSchema), published(t, repositorySchema)
	forge, agent := server.Properties["forges"].AdditionalProperties, server.Properties["agents"].AdditionalProperties
	for heading, schema := range map[string]*jsonschema.Schema{
		"Server key": server, "Forge key": forge, "Repository key": repository, "Limit": server.Properties["limits"],
	} {
		if diff := cmp.Diff(keysOf(schema), keysIn(page, heading)); diff != "" {
			t.Errorf("docs/settings.md, the table %q (-loader +page):\n%s", heading, diff)
		}
	}
	// These are named in a row, which links to the page that explains them.
	for _, schema := range []*jsonschema.Schema{
		agent, agent.Properties["models"].AdditionalProperties, agent.Properties["prices"].AdditionalProperties,
		forge.Properties["app"], server.Properties["concurrency"], server.Properties["labels"], repository.Properties["checks"],
	} {
		for _, key := range keysOf(schema) {
			if !strings.Contains(page, "`"+key+"`") {
				t.Errorf("docs/settings.md does not name the key %s", key)
			}
		}
	}
}
