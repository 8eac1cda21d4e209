// Package schemas_test makes the JSON Schemas in this folder from the loaders'
// Go types, and holds them and the manual to those types.
package schemas_test

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"
)

var update = flag.Bool("update", false, "write the schemas again")

const (
	serverSchema     = "wavestack.schema.json"
	repositorySchema = "repository.schema.json"
	flowSchema       = "flow.schema.json"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	check(t, err)
	return string(content)
}

func published(t *testing.T, name string) *jsonschema.Schema {
	t.Helper()
	schema := new(jsonschema.Schema)
	check(t, json.Unmarshal([]byte(read(t, name)), schema))
	return schema
}

func validate(t *testing.T, schemaFile, text string) error {
	t.Helper()
	schema, err := published(t, schemaFile).Resolve(nil)
	check(t, err)
	var value any
	check(t, yaml.Unmarshal([]byte(text), &value))
	return schema.Validate(value)
}

func TestTheSchemasAreThoseOfTheLoadersTypes(t *testing.T) {
	source := readSource(t)
	for file, root := range map[string]struct{ title, pkg, name string }{
		serverSchema:     {"The settings of a wavestack server: wavestack.yaml", "config", "Server"},
		repositorySchema: {"A repository's settings for wavestack: .wavestack.yaml", "config", "Repository"},
		flowSchema:       {"A wavestack flow: .wavestack/flows/NAME.yaml", "flow", "document"},
	} {
		schema := source.named(root.pkg, root.name)
		schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", root.title // the draft that every editor knows
		text, err := json.MarshalIndent(schema, "", "  ")
		check(t, err)
		if text = append(text, '\n'); *update {
			check(t, os.WriteFile(file, text, 0o644))
		} else if read(t, file) != string(text) {
			t.Errorf("%s is out of date: run `go test ./schemas -update`", file)
		}
	}
}

func TestTheSchemasRefuseWhatTheLoadersDo(t *testing.T) {
	for file, texts := range map[string][]string{
		serverSchema: {
			"wokers: 2", "workers: many", "sandbox: docker", "sweep_interval: 60", "forges: {gitea: {token: in-place}}",
			"admin_token: {env: A, file: b}", "agents: {claude: {models: {clever: {}}}}",
		},
		repositorySchema: {"tests: make", "sandbox: none", "restack: squash", "labels: {ready: go}"},
		flowSchema:       {"each_tasks: []", "planning: [{stage: a, gate: review}]", "planning: [{stage: a, job: write}]"},
	} {
		for _, text := range texts {
			if validate(t, file, text) == nil {
				t.Errorf("%s takes %q", file, text)
			}
		}
	}
}
