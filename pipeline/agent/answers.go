package agent

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// Judgement is the answer in the readiness stage.
type Judgement struct {
	Ready   bool      `json:"ready"`
	Gaps    []run.Gap `json:"gaps,omitempty" jsonschema:"what keeps the spec from being ready"`
	Derived []string  `json:"derived_criteria,omitempty" jsonschema:"checkable statements, only if the spec lists no criteria"`
}

// Weighing is the answer in a readiness stage that advises.
type Weighing struct {
	Judgement
	Advice run.Advice `json:"advice"`
}

// Review is the answer of a read-only role that judges work.
type Review struct {
	Findings []run.Remark `json:"findings"`
}

// Document is the answer of a read-only role that produces an artifact.
type Document struct {
	Text string `json:"document"`
}

// Split is the answer in the split stage. The plan stage's is a run.Draft.
type Split struct {
	Tasks []plan.Task `json:"tasks"`
}

// Status says how an agent's work ended.
type Status string

// The statuses.
const (
	Done    Status = "done"
	Blocked Status = "blocked"
)

// Report is the answer in the stages that change files.
type Report struct {
	Status      Status       `json:"status"`
	Summary     string       `json:"summary" jsonschema:"in a sentence or two, what you did, or what you need from a person"`
	Assumptions []string     `json:"assumptions,omitempty" jsonschema:"what you decided where the spec was silent"`
	ExtraFiles  []run.Grant  `json:"extra_files,omitempty" jsonschema:"each file outside your scope that you changed, and why"`
	Answers     []run.Answer `json:"answers,omitempty" jsonschema:"one for each numbered point, if the brief has any"`
}

// maxAnswer bounds what one answer can add to a run's state and to comments.
const maxAnswer = 1 << 20

type schema struct {
	text     string
	resolved *jsonschema.Resolved
}

var enums = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[Status]():         enum(Done, Blocked),
	reflect.TypeFor[run.Severity]():   enum(run.Blocker, run.Warning, run.Suggestion),
	reflect.TypeFor[run.Stance]():     enum(run.Approves, run.NeedsAdjustments, run.Rejects),
	reflect.TypeFor[run.ChangeType](): enum("feat", "fix", "docs", "refactor", "perf", "test", "build", "ci", "chore"),
}

func enum[Word ~string](words ...Word) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, word := range words {
		schema.Enum = append(schema.Enum, string(word))
	}
	return schema
}

func schemaOf[Answer any]() (schema, error) {
	inferred, err := jsonschema.For[Answer](&jsonschema.ForOptions{TypeSchemas: enums})
	if err != nil {
		return schema{}, err
	}
	text, err := json.Marshal(inferred)
	if err != nil {
		return schema{}, err
	}
	resolved, err := inferred.Resolve(nil)
	return schema{string(text), resolved}, err
}

func (s schema) check(answer json.RawMessage) error {
	if len(answer) > maxAnswer {
		return fmt.Errorf("the result is larger than %d MiB", maxAnswer>>20)
	}
	var value any // the validator takes untyped JSON
	err := json.Unmarshal(answer, &value)
	if err == nil {
		err = s.resolved.Validate(value)
	}
	if err != nil {
		return fmt.Errorf("the result does not fit its schema: %w", err)
	}
	return nil
}
