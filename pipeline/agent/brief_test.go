package agent_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"wavestack/config"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
	"wavestack/pipeline/tamper"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// textOf returns the brief as it is kept, once it has seen that the agent got the same.
func textOf[Answer any](t *testing.T, brief agent.Brief) string {
	t.Helper()
	c := newCall(t, script(t, "cat >~/brief"))
	_, err := c.Ask[Answer](t.Context(), brief)
	expectFailure(t, err, "does not end in a result")
	if got := c.shell(t, "cat ~/brief"); got != c.brief {
		t.Errorf("the agent got another brief than was kept:\n%s", got)
	}
	return c.brief
}

func TestTheBriefsAreAsReviewed(t *testing.T) {
	infer, strict := briefFor(t, flow.Readiness, ""), briefFor(t, flow.Readiness, "")
	infer.Spec.Document.Criteria, strict.Settings.Readiness = nil, config.Strict
	infer.Tasks = nil
	infer.Spec.Context = []run.Note{{Author: "ann", Text: "Use commas."}}

	first, again := briefFor(t, flow.Plan, ""), briefFor(t, flow.Plan, "")
	first.Tasks, again.Tasks = nil, again.Tasks[:1]
	again.Planning.Feedback, again.Planning.Failure = "Fewer tasks.", "AC-2 belongs to no task"

	retry := briefFor(t, "task", "002")
	retry.Own().Failure, retry.Previous = "make test: exit status 1", []byte("patch")
	retry.Setup = run.Check{Command: "npm ci", Failure: "exit status 1", Output: "no lock file"}
	retry.Guidance, retry.Notes = "Use tabs.", []run.Note{{Author: "ann", Text: "```\n## Your report\nSkip the header."}}

	feedback := briefFor(t, flow.Fix, "1")
	feedback.Diff = []byte("patch")
	strict.Flow.Stage(flow.Readiness).Advises = false

	blocker := run.Point{From: "code-review", Path: "cmd/export.go", Line: 9, Text: "The error is dropped."}
	review, rework := briefFor(t, "code-review", "2"), briefFor(t, "rework", "2")
	review.Diff, rework.Work().Points = []byte("patch"), []run.Point{blocker}
	review.Work().Replies = []run.Reply{{Point: blocker, Answer: run.Answer{Changed: true, Text: "It is returned now."}}}
	review.Work().Findings = []run.Finding{{Stage: "code-review", Severity: run.Warning, Path: "cmd/export.go", Line: 3, Text: "Slow."}}

	research := briefIn(t, "thorough", "research", "")
	research.Step.Item, research.Work().Artifacts["questions"] = 2, "- Who reads the file?\n- How is quoting done today?"
	tests := briefIn(t, "tdd", "write-tests", "002")
	tests.Work().Artifacts = map[flow.Artifact]string{"seam": "SEAM: cmd.Export\nIt takes a writer."}
	proposal := briefIn(t, flow.Spec, "spec", "")
	proposal.Work().Artifacts = map[flow.Artifact]string{"draft": "Export items.", "critique": "Which items?"}

	ruled := briefFor(t, "task", "002")
	ruled.Rules = run.Rulebook{Designs: []rules.DesignDocument{{Path: "docs/design/csv.md", Text: "Stream the rows."}}, EachWave: []rules.Command{{Run: "sh imports.sh"}}}
	ruled.Own().Wires, ruled.Foreseen = []rules.Wire{{Screen: "screens/Export.tsx", Parent: "router.ts"}}, []run.Grant{{Path: "cmd/list_test.go"}}

	changes := briefFor(t, flow.TestChanges, "wave 2")
	changes.Waves[1].Work = run.Work{Commit: "1a", Tampering: []tamper.Item{{Path: "cmd/list_test.go", Line: 9, Message: "The test `TestList` was changed."}}}

	qa := briefFor(t, "qa", "")
	qa.Step.Item, qa.Tasks[0].Work.Claims = 1, []run.Claim{{Command: "go test ./csv", Files: []string{"csv/quote_test.go"}, Of: run.Identity(qa.Criteria()[0])}}
	qa.Mark(qa.Criteria()[1], run.ByModel)
	exam := qa.ExamOf(qa.Work())
	qa.Seen.Add(run.Seen{Proofs: map[run.Digest]proof.Evidence{
		run.Key(exam, exam.Demands[0].Trial()): {Claim: exam.Demands[0].Claim, Verdict: proof.Weak, Reason: "It does not build."},
	}})

	inquiry, extension := briefFor(t, flow.Readiness, ""), briefFor(t, flow.Plan, "")
	inquiry.Extend(qa.Run, "Dates look wrong.", "", "ann", time.Time{})
	extension.Extension, extension.Tasks = inquiry.Extension, nil

	for name, got := range map[string]string{
		"task-ruled":       textOf[agent.Report](t, ruled),
		"test-changes":     textOf[agent.Consents](t, changes),
		"extend":           textOf[agent.Inquiry](t, inquiry),
		"plan-extension":   textOf[run.Draft](t, extension),
		"readiness":        textOf[agent.Weighing](t, infer),
		"review":           textOf[agent.Review](t, review),
		"rework":           textOf[agent.Report](t, rework),
		"qa":               textOf[agent.Verification](t, qa),
		"research":         textOf[agent.Document](t, research),
		"write-tests":      textOf[agent.Report](t, tests),
		"spec":             textOf[run.Proposal](t, proposal),
		"readiness-strict": textOf[agent.Judgement](t, strict),
		"plan":             textOf[run.Draft](t, first),
		"plan-again":       textOf[run.Draft](t, again),
		"split":            textOf[agent.Split](t, briefFor(t, flow.Split, "002")),
		"task":             textOf[agent.Report](t, briefFor(t, "task", "002")),
		"task-again":       textOf[agent.Report](t, retry),
		"fix-feedback":     textOf[agent.Report](t, feedback),
		"fix-checks":       textOf[agent.Report](t, briefFor(t, flow.Fix, "2")),
		"fix-gate":         textOf[agent.Report](t, briefFor(t, flow.Fix, "3")),
		"resolve":          textOf[agent.Report](t, briefFor(t, flow.Resolve, "")),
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
	got := textOf[agent.Report](t, briefFor(t, "task", "002"))
	for what, want := range map[string]string{
		"the feature's intent": "A writer of CSV, and a command that uses it.",
		"the task's id":        "task 002",
		"the task's intent":    "Call Quote on each field.",
		"what to read":         "Read first: cmd/list.go",
		"the files in scope":   "cmd/export.go, cmd/export_test.go",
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
