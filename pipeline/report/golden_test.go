package report_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, name string, samples []sample) {
	t.Helper()
	var got strings.Builder
	for _, s := range samples {
		fmt.Fprintf(&got, "======== %s\n\n%s\n\n", s.name, strings.TrimSpace(s.text))
	}
	file := filepath.Join("testdata", name+".golden")
	if *update {
		if err := os.WriteFile(file, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s differs; if that is meant, run the tests with -update:\n%s", file, diff)
	}
}

// constants reads the values of a type from its source, so that a new one cannot be left out here.
func constants(t *testing.T, file, typeName string) []string {
	t.Helper()
	source, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for _, found := range regexp.MustCompile(`\s`+typeName+` += "(.+)"`).FindAllSubmatch(source, -1) {
		values = append(values, string(found[1]))
	}
	if len(values) == 0 {
		t.Fatalf("%s declares no %s", file, typeName)
	}
	return values
}

func TestTheWordingIsAsReviewed(t *testing.T) {
	say := story(asWritten)
	for name, samples := range map[string][]sample{
		"status": say.statuses(), "calls": say.calls(), "tickets": say.tickets(), "pulls": say.pulls(),
		"answers": say.answers(), "resolutions": say.resolutions(), "commits": say.commits(), "evidence": say.evidence(),
	} {
		golden(t, name, samples)
	}
}

func TestTheRecordsAreAsReviewed(t *testing.T) {
	r := story(asWritten).eventful(0)
	r.Issue.URL, r.Spec.Text, r.Stack.Slug = r.Spec.URL, "Title: Export to CSV\n\nPeople want a spreadsheet.\n", "export-to-csv-40"
	r.Planning.Draft = &run.Draft{Decision: &run.Decision{Title: "Use RFC 4180", Context: "Dialects differ.", Choice: "We follow the RFC.", Consequences: "Lines end in CRLF."}}
	golden(t, "records", []sample{{"a spec", report.SpecRecord(r, since)}, {"a decision", report.DecisionRecord(r, since)}})
}

func TestEveryPhaseHasAStatus(t *testing.T) {
	statuses := story(asWritten).statuses()
	for _, phase := range constants(t, "../run/run.go", "Phase") {
		if !slices.ContainsFunc(statuses, func(s sample) bool { return s.name == phase }) {
			t.Errorf("no status is recorded for the phase %q", phase)
		}
	}
}

func TestEveryParkNamesItsCauseAndTheWayOn(t *testing.T) {
	subjects := map[run.Cause]string{
		run.HeldByLabel: "frozen", run.LabelRemoved: "ready-for-agent", run.SpecChanged: "https://forge.test/o/r/issues/40#issuecomment-9",
		run.RedTrunk: "1a1a1a1", run.RedLanding: "6a6a6a6", run.StageFailed: "001", run.StageBlocked: "001",
		run.RuleBroken: "journeys", run.Narrowed: "AC-2", run.NoConsent: "wave 1",
		run.Blockers: "001", run.Unreadable: "001", run.OverBudget: "$25.10 of its $25.00", run.OverDailyCap: "$100.40 of its $100.00", run.CallTooDear: "$5.02",
		run.OutOfTurns: "50", run.Advised: "rejected", run.UnknownRole: "dba",
	}
	var samples []sample
	for _, cause := range constants(t, "../run/park.go", "Cause") {
		park := run.Park{Cause: run.Cause(cause), Stage: "task", Point: flow.EachTask, Subject: "#45"}
		if subject, ok := subjects[park.Cause]; ok {
			park.Subject = subject
		}
		r := story(asWritten).started()
		r.Verdict = &run.Verdict{}
		text := report.Call(r, []run.Park{park})
		if parts := strings.Split(text, "\n\n"); len(parts) != 3 || !strings.Contains(parts[2], "`/build ") {
			t.Errorf("%s needs a cause and a command in templates/parks.md:\n%s", cause, text)
		}
		samples = append(samples, sample{cause, text})
	}
	golden(t, "parks", samples)
}

func TestEveryReplyHasItsWording(t *testing.T) {
	details := map[report.Reply]string{
		report.Untrusted: "sam", report.Unproven: "sam", report.Held: "frozen",
		report.BadCommand: "there is no option `--fast`", report.Declined: "there is no file a.md on the branch main", report.Skipped: "003 and 004",
		report.ScopeCreep: `The problem says "redesign".`, report.Failed: "reopen #40: Gitea answered 403: forbidden",
	}
	var samples []sample
	for _, name := range constants(t, "reply.go", "Reply") {
		reply, r := report.Reply(name), story(asWritten).built(1)
		if reply == report.Extending {
			r = story(asWritten).extended()
		}
		samples = append(samples, sample{name, reply.Text(r, details[reply])})
	}
	samples = append(samples, sample{"ordered", report.Ordered(&run.Order{Verb: run.OrderResume, Answer: "Resumed."})})
	golden(t, "replies", append(samples, sample{"help", report.Help([]report.Usage{{Command: "/build [PATH]", Does: "Plans"}})}))
}
