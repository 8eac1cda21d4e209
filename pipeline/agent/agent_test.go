package agent_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout/checkouttest"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/stack"
)

func TestMain(m *testing.M) {
	sandbox.RelayIfAsked()
	m.Run()
}

var must = checkouttest.Must

const specText = "Title: Export to CSV\n\nPeople want their items in a spreadsheet.\n\n```\ntodo export\n```\n"

// briefFor returns the brief for a step of a run that is in its second wave.
func briefFor(stage run.Stage, subject string) agent.Brief {
	r := &run.Run{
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
		r.Tasks = append(r.Tasks, &run.Task{Leaf: plan.Leaf{Task: tasks[i], Wave: wave}, Owns: r.CriteriaOf(tasks[i])})
	}
	r.Fixes = []*run.Fix{
		{Number: 1, Kind: run.ForFeedback, Points: []run.Point{{Author: "ann", Path: "csv/quote.go", Line: 12, Text: "Escape quotes."}, {Text: "Typo."}}},
		{Number: 2, Kind: run.ForChecks, Points: []run.Point{{Text: `The check "ci" failed`}}},
		{Number: 3, Kind: run.ForGate, Points: []run.Point{{Text: "make test: exit status 2"}}},
	}
	r.Stack.Conflict = &stack.Conflict{Subject: "feat: Quote fields", Files: []string{"csv/quote.go"}}
	return agent.Brief{Run: r, Step: run.Step{Stage: stage, Subject: subject, Round: 1}}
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
	var out strings.Builder
	must(t, c.Box.Run(t.Context(), sandbox.Command{Args: []string{"sh", "-ec", command}, Stdout: &out}))
	return out.String()
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// script is an agent whose script is outside the sandbox's view until it is named as an argument.
func script(t *testing.T, text string) config.Agent {
	t.Helper()
	return config.Agent{Type: config.Command, Command: []string{"sh", write(t, "agent.sh", text)}, Model: "small"}
}

func expectFailure(t *testing.T, err error, want string) {
	t.Helper()
	if _, failed := errors.AsType[*agent.Failure](err); !failed || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want the agent's failure with %q", err, want)
	}
}

func TestAMissingProgramNamesItsSetting(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for want, settings := range map[string]config.Agent{
		"was not found or cannot be run: check agents.mine.command": {Type: config.Command, Command: []string{missing}},
		"agent.sh was not found or cannot be run":                   {Type: config.Command, Command: []string{write(t, "agent.sh", "")}},
		"install Claude Code":                                       {Type: config.Claude, Command: []string{missing}},
		"agents.mine.paths":                                         {Type: config.Command, Command: []string{"sh"}, Paths: []string{missing}},
	} {
		if _, err := agent.New("mine", settings); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
