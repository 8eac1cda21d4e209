package agent_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout/checkouttest"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/stack"
)

const specText = "Title: Export to CSV\n\nPeople want their items in a spreadsheet.\n\n```\ntodo export\n```\n"

// briefFor returns the brief for a step of a run that is in its second wave.
func briefFor(t *testing.T, stage flow.Name, subject string) agent.Brief {
	t.Helper()
	return briefIn(t, "standard", stage, subject)
}

func briefIn(t *testing.T, flowName string, stage flow.Name, subject string) agent.Brief {
	t.Helper()
	followed, err := new(flow.Library).Flow(flowName)
	must(t, err)
	followed.AppointVerifier()
	r := &run.Run{
		Flow: followed, DraftsSpec: flowName == flow.Spec, Waves: []*run.Wave{{Number: 1, Built: true}, {Number: 2}},
		Issue: run.Issue{Number: 40, Title: "Export to CSV"},
		Spec:  run.Spec{Text: specText, TitleLines: 2},
		Settings: config.Repository{
			Commands: config.Commands{Test: "make test", Lint: "make lint"},
			Limits:   config.Limits{Tasks: 50, AgentTimeout: 5 * time.Minute, CallUSD: 2.5},
		},
	}
	r.Spec.Document.Criteria = []spec.Criterion{{ID: "AC-1", Text: "Commas are quoted"}, {ID: "AC-2", Text: "`export` prints:\n- a header\n- each item"}}
	tasks := []plan.Task{
		{ID: "001", Title: "Quote fields", Files: []string{"csv/quote.go"}, Criteria: []spec.CriterionID{"AC-1"}},
		{
			ID: "002", Title: "Add the command", Intent: "Call Quote on each field.", Files: []string{"cmd/export.go", "cmd/export_test.go"},
			Criteria: []spec.CriterionID{"AC-2"}, Reading: []string{"cmd/list.go"},
		},
		{ID: "003", Title: "Add a filter", Files: []string{"filter/", "cmd/flags.go"}},
		{ID: "004", Title: "Write the manual"},
	}
	r.Planning.Draft = &run.Draft{Title: "export to CSV", Summary: "A writer of CSV, and a command that uses it.", Tasks: tasks}
	for i, wave := range []int{1, 2, 2, 3} {
		r.Tasks = append(r.Tasks, &run.Task{Task: tasks[i], Wave: wave, Owns: r.CriteriaOf(tasks[i])})
	}
	r.Fixes = []*run.Fix{
		{Number: 1, Kind: run.ForFeedback, Points: []run.Point{{Author: "ann", Path: "csv/quote.go", Line: 12, Text: "Escape quotes."}, {Text: "Typo."}}},
		{Number: 2, Kind: run.ForChecks, Points: []run.Point{{Text: `The check "ci" failed`}}},
		{Number: 3, Kind: run.ForGate, Points: []run.Point{{Text: "make test: exit status 2"}}},
	}
	r.Stack.Conflict = &stack.Conflict{Subject: "feat: Quote fields", Files: []string{"csv/quote.go"}}
	r.Planning.Artifacts = map[flow.Artifact]string{"design": "## Approach\n\nQuote first."}
	step := run.Step{Stage: stage, Subject: subject, Round: 1}
	if course := r.CourseOf(step); course != nil {
		course.At = stage
	}
	return agent.Brief{Run: r, Step: step, Casting: r.Cast(step)}
}

// call is a session in a real sandbox, and the brief that it kept.
type call struct {
	agent.Session
	brief string
}

func newCall(t *testing.T, settings config.Agent) *call {
	t.Helper()
	a, err := agent.New("test", settings)
	must(t, err)
	p := checkouttest.New(t, "echo apples >fruit.txt")
	c := &call{}
	c.Session = agent.Session{Agent: a, Box: p.Clone(p.Published), Keep: func(_ context.Context, brief string) error {
		c.brief = brief
		return nil
	}}
	return c
}

// shell returns what a command prints in the call's checkout.
func (c *call) shell(t *testing.T, command string) string {
	t.Helper()
	return shell(t, c.Box, command)
}

// script is an agent whose script is outside the sandbox's view until it is named as an argument.
func script(t *testing.T, text string) config.Agent {
	t.Helper()
	return load(t, program(t, text)+", model: small")
}

func expectFailure(t *testing.T, err error, want string) {
	t.Helper()
	if _, failed := errors.AsType[*agent.Failure](err); !failed || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want the agent's failure with %q", err, want)
	}
}

func TestAResultThatDoesNotFitFails(t *testing.T) {
	for name, f := range map[string]struct {
		script, want string
		costUSD      float64
	}{
		"a null result":     {`echo '{"result": null}'`, "does not fit its schema", 0},
		"a missing field":   {`echo '{"result": {"status": "blocked"}, "cost_usd": 1}'`, "summary", 1},
		"an unknown status": {`echo '{"result": {"status": "great", "summary": "a"}, "cost_usd": -1}'`, "great", 0},
		"a huge result":     {`printf '{"result": {"status": "done", "summary": "%2000000s"}}' a`, "larger than 1 MiB", 0},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCall(t, script(t, f.script))
			got, err := c.Ask[agent.Report](t.Context(), briefFor(t, "task", "002"))
			expectFailure(t, err, f.want)
			if !reflect.DeepEqual(got, agent.Report{}) || c.Spent.CostUSD != f.costUSD {
				t.Errorf("got %+v for $%v", got, c.Spent.CostUSD)
			}
		})
	}
}

func TestAStoppedCallIsNotTheAgentsFailure(t *testing.T) {
	c := newCall(t, script(t, done))
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := c.Ask[agent.Report](ctx, briefFor(t, "task", "002")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNoAgentStartsOnABriefThatWasNotKept(t *testing.T) {
	c := newCall(t, script(t, "touch started"))
	full := errors.New("the disk is full")
	c.Keep = func(context.Context, string) error { return full }
	_, err := c.Ask[agent.Report](t.Context(), briefFor(t, "task", "002"))
	if files := c.shell(t, "ls"); !errors.Is(err, full) || files != "fruit.txt\n" {
		t.Errorf("got %v, and the files %q", err, files)
	}
}
