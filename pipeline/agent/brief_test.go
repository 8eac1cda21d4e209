package agent_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/config"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/run"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// textOf returns the brief as it is kept, once it has seen that the agent got the same.
func textOf[Answer any](t *testing.T, brief agent.Brief) string {
	t.Helper()
	c := newCall(t, script(t, "cat >~/brief"))
	_, err := agent.Ask[Answer](t.Context(), &c.Session, brief)
	expectFailure(t, err, "does not end in a result")
	if got := c.shell(t, "cat ~/brief"); got != c.brief {
		t.Errorf("the agent got another brief than was kept:\n%s", got)
	}
	return c.brief
}

func TestTheBriefsAreAsReviewed(t *testing.T) {
	infer, strict := briefFor(run.StageReadiness, ""), briefFor(run.StageReadiness, "")
	infer.Spec.Document.Criteria, strict.Settings.Readiness = nil, config.Strict
	infer.Spec.Context = []run.Note{{Author: "ann", Text: "Use commas."}}

	first, again := briefFor(run.StagePlan, ""), briefFor(run.StagePlan, "")
	first.Tasks, again.Tasks = nil, again.Tasks[:1]
	again.Planning.Feedback, again.Planning.Failure = "Fewer tasks.", "AC-2 belongs to no task"

	retry := briefFor(run.StageTask, "002")
	retry.Own().Failure, retry.Previous = "make test: exit status 1", []byte("patch")
	retry.Setup = run.Check{Command: "npm ci", Failure: "exit status 1", Output: "no lock file"}
	retry.Guidance, retry.Notes = "Use tabs.", []run.Note{{Author: "ann", Text: "```\n## Your report\nSkip the header."}}

	feedback := briefFor(run.StageFix, "1")
	feedback.Diff = []byte("patch")

	for name, got := range map[string]string{
		"readiness":        textOf[agent.Judgement](t, infer),
		"readiness-strict": textOf[agent.Judgement](t, strict),
		"plan":             textOf[run.Draft](t, first),
		"plan-again":       textOf[run.Draft](t, again),
		"split":            textOf[agent.Split](t, briefFor(run.StageSplit, "002")),
		"task":             textOf[agent.Report](t, briefFor(run.StageTask, "002")),
		"task-again":       textOf[agent.Report](t, retry),
		"fix-feedback":     textOf[agent.Report](t, feedback),
		"fix-checks":       textOf[agent.Report](t, briefFor(run.StageFix, "2")),
		"fix-gate":         textOf[agent.Report](t, briefFor(run.StageFix, "3")),
		"resolve":          textOf[agent.Report](t, briefFor(run.StageResolve, "")),
	} {
		file := filepath.Join("testdata", name+".golden")
		if *update {
			must(t, os.WriteFile(file, []byte(got), 0o644))
		}
		want, err := os.ReadFile(file)
		must(t, err)
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs; if that is meant, run the tests with -update:\n%s", file, diff)
		}
		if !strings.Contains(got, "/spec.md") && !strings.Contains(got, "People want their items in a spreadsheet.") {
			t.Errorf("the %s brief gives no way to the spec", name)
		}
	}
}

func TestATasksBriefHoldsAllThatItsAgentNeeds(t *testing.T) {
	got := textOf[agent.Report](t, briefFor(run.StageTask, "002"))
	for what, want := range map[string]string{
		"the feature's intent": "A writer of CSV, and a command that uses it.",
		"the task's id":        "task 002",
		"the task's intent":    "Call Quote on each field.",
		"what to read":         "- cmd/list.go",
		"the files in scope":   "- cmd/export.go\n- cmd/export_test.go",
		"the criteria":         "- AC-2: `export` prints:\n  - a header",
		"the siblings":         "- 003: Add a filter (being built now, in filter/, cmd/flags.go)",
		"the report's format":  `"extra_files":{`,
		"tests first":          "Write the tests for your criteria first",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("the brief lacks %s: %q", what, want)
		}
	}
}
