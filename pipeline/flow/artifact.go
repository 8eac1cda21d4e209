package flow

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"

	"wavestack/internal/markdown"
)

// Schema is a JSON Schema, written in the flow as YAML and kept as JSON.
type Schema string

// UnmarshalYAML turns the schema into JSON.
func (s *Schema) UnmarshalYAML(node *yaml.Node) error {
	var value map[string]any // a schema has no fixed shape
	if node.Decode(&value) != nil {
		return fmt.Errorf(`line %d: schema must be a set of "key: value" pairs`, node.Line)
	}
	text, err := json.Marshal(value)
	if *s = Schema(text); err != nil {
		return fmt.Errorf("line %d: schema: %w", node.Line, err)
	}
	return nil
}

func (s Schema) resolve() (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(s), &schema); err != nil {
		return nil, err
	}
	return schema.Resolve(nil)
}

func (s *Stage) checkRule() (err error) {
	switch s.Job {
	case FirstLine:
		_, err = regexp.Compile(s.Pattern)
	case Fits:
		_, err = s.Schema.resolve()
	default:
	}
	return err
}

// Judge applies a first-line or schema gate to its artifact.
func (s *Stage) Judge(text string) error {
	if s.Job == Fits {
		return s.fits(text)
	}
	pattern := regexp.MustCompile(s.Pattern)
	pattern.Longest()
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if first = strings.TrimSpace(first); first == "" || pattern.FindString(first) != first {
		return fmt.Errorf("the first line of %s must match %s, and is: %s", s.Artifact, s.Pattern, markdown.Clip(200, first))
	}
	// A second line of the kind would leave open which one counts.
	prefix, _ := pattern.LiteralPrefix()
	for line := range strings.Lines(rest) {
		if prefix != "" && strings.HasPrefix(strings.TrimSpace(line), prefix) {
			return fmt.Errorf("only the first line of %s may start with %q", s.Artifact, prefix)
		}
	}
	return nil
}

func (s *Stage) fits(text string) error {
	var value any // the validator takes untyped JSON
	schema, err := s.Schema.resolve()
	if err = errors.Join(err, json.Unmarshal([]byte(text), &value)); err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		return fmt.Errorf("%s must be JSON that fits the schema %s: %w", s.Artifact, s.Schema, err)
	}
	return nil
}

var listItem = regexp.MustCompile(`(?m)^(?:[-*+]|\d+[.)])[ \t]+(\S.*(?:\n[ \t]+\S.*)*)`)

// Items lists what a for_each stage is called for, given its artifact.
func (s *Stage) Items(text string) []string {
	var items []string
	for _, found := range listItem.FindAllStringSubmatch(text, s.AtMost) {
		items = append(items, found[1])
	}
	return items
}
