package report_test

import (
	"fmt"
	"strings"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

var since = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// story gives one run at each point of its life. All text that a person or a model wrote goes through it.
type story func(text string) string

func asWritten(text string) string { return text }

func commit(digit string) git.ID { return git.ID(strings.Repeat(digit+"a", 20)) }

func builtIn(name string) *flow.Flow {
	loaded, err := new(flow.Library).Flow(name)
	if err != nil {
		panic(err)
	}
	return loaded
}

func step(stage flow.Name, subject string, round int) run.Step {
	return run.Step{Stage: stage, Subject: subject, Round: round}
}

func (say story) gate(at git.ID) *run.Gate {
	return &run.Gate{Commit: at, Checks: []run.Check{{Command: say("make test")}, {Command: say("make lint")}}}
}

func (say story) frozen() *run.Run {
	r := &run.Run{
		ID: "run", Since: since, Phase: run.Judging,
		Issue:    run.Issue{Number: 40, Title: say("Export to CSV")},
		Spec:     run.Spec{URL: "https://forge.test/o/r/issues/40", Version: 1, TitleLines: 2},
		Settings: config.Repository{Commands: config.Commands{Test: "make test", Lint: "make lint"}, Limits: config.Limits{RunUSD: 25}},
		Flow:     builtIn("standard"),
		Team: run.Team{Agent: "claude", Models: map[string]map[config.Tier]config.Models{"claude": {
			config.Reasoning: {Preferred: "opus", Fallback: "sonnet"}, config.Execution: {Preferred: "sonnet", Fallback: "haiku"},
		}}},
	}
	r.Stack.Trunk = say("main")
	r.Spec.Document.Criteria = []spec.Criterion{
		{ID: "AC-1", Text: say("Commas in a field are quoted")},
		{ID: "AC-2", Text: say("`export | wc -l` counts the items")},
		{ID: "AC-3", Text: say("The manual covers the format")},
	}
	return r
}

func (say story) planned() *run.Run {
	r := say.frozen()
	task := func(id plan.ID, title string, wave int, files ...string) *run.Task {
		return &run.Task{ID: id, Title: say(title), Files: files, Wave: wave}
	}
	r.Tasks = []*run.Task{
		task("001", "Quote fields", 1, say("csv/quote.go"), say("csv/*_test.go")),
		task("002", "Add sample data", 1),
		task("003", `Add the "export" command`, 2, say("cmd/export.go"), say("docs/")),
	}
	r.Tasks[0].Intent = say("Add `Quote(field string) string`.\n\nIt follows RFC 4180.")
	r.Tasks[0].Owns, r.Tasks[2].Owns = r.Criteria()[:1], r.Criteria()[1:]
	r.Tasks[2].Needs = []plan.ID{"001", "002"}
	r.Phase, r.Planning.Adopted = run.AwaitingApproval, true
	return r
}

func (say story) started() *run.Run {
	r := say.planned()
	for i, t := range r.Tasks {
		t.Ticket = forge.Number(41 + i)
	}
	r.Phase, r.Waves, r.Gates = run.Building, []*run.Wave{{Number: 1}}, map[git.ID]*run.Gate{}
	r.Running = []run.Step{step("task", "001", 1)}
	return r
}

// built has that many waves in pull requests. Task 002 changes nothing.
func (say story) built(waves int) *run.Run {
	r := say.started()
	r.Waves, r.Running = nil, nil
	r.Tasks[1].At, r.Tasks[1].Work = flow.Done, run.Work{Summary: say("The samples were there already.")}
	for i, t := range []*run.Task{r.Tasks[0], r.Tasks[2]}[:waves] {
		t.At, t.Work = flow.Done, run.Work{
			Commit: commit("0"), Summary: say("Wrote it, with tests."), Assumptions: []string{say("Lines end in LF.")},
			Granted: []run.Grant{{Path: say("go.work"), Reason: say("It lists the new module.")}},
		}
		r.Waves = append(r.Waves, &run.Wave{Number: i + 1, Built: true, Merges: []run.Merge{{Task: t.ID}}})
		l := r.Stack.Push("feat: " + t.Title)
		l.Waves, l.Tree, l.Published.Head = []int{i + 1}, git.ID(fmt.Sprint("tree", i)), commit(fmt.Sprint(i+1))
		l.Pull = forge.Pull{Number: forge.Number(45 + i), State: forge.PullOpen, Author: "bot"}
		r.Gates[l.Tree] = say.gate(l.Published.Head)
	}
	if waves == r.LastWave() {
		r.Phase = run.InReview
	} else {
		r.Waves = append(r.Waves, &run.Wave{Number: waves + 1})
	}
	return say.examine(r)
}

func (say story) landed(layers int) *run.Run {
	r := say.built(2)
	for i, l := range r.Stack.Layers[:layers] {
		l.Landed, l.Pull.State, l.Pull.MergedBy = commit(fmt.Sprint(i+5)), forge.PullMerged, "ann"
	}
	opus, sonnet := run.Casting{Model: "opus"}, run.Casting{Model: "sonnet"}
	r.Trace = []run.Span{
		{Stage: flow.Plan, Casting: opus, Verdict: run.Passed, Seconds: 20, CostUSD: 0.25},
		{Stage: "task", Subject: "001", Casting: sonnet, Verdict: run.Passed, Seconds: 60, CostUSD: 0.5},
		{Stage: flow.Gate, Verdict: run.Passed, Seconds: 1.234},
		{Stage: "task", Subject: "003", Casting: sonnet, Verdict: run.Passed, Seconds: 30, CostUSD: 0.5},
	}
	r.CostUSD = 1.25
	return say.examine(r)
}

func (say story) shipped() *run.Run {
	r := ended(say.landed(2), run.Shipped)
	r.FinalGate = say.gate(commit("6"))
	r.FinalGate.Checks[0].Tests = 212
	return r
}

// lone is a plan of one task, whose criteria a model derived and whose ticket is the issue.
func (say story) lone() *run.Run {
	r := say.built(1)
	r.Spec.Document.Criteria, r.Settings.Lint = nil, ""
	r.Verdict = &run.Verdict{Question: r.Question(), Derived: []string{say("An empty list exports a header")}}
	r.Tasks, r.Waves, r.Phase = r.Tasks[:1], r.Waves[:1], run.InReview
	r.Tasks[0].Ticket, r.Tasks[0].Owns = r.Issue.Number, r.Criteria()
	gate := r.Gates[r.Stack.Layers[0].Tree]
	gate.Checks = gate.Checks[:1]
	return say.examine(r)
}

func (say story) refused() *run.Run {
	r := in(say.frozen(), run.Refused)
	r.Unattended, r.Spec.Path = true, say("docs/export.md")
	r.Verdict = &run.Verdict{Question: r.Question(), Gaps: []run.Gap{
		{Where: "Goals, " + say("line 12"), Problem: say(`"Fast" has no measure.`), Remedy: say("Name a time and a size.")},
	}}
	return r
}

// eventful has been through all that reviews and people can do to a run, and has landed that many layers.
func (say story) eventful(layers int) *run.Run {
	r := say.landed(layers)
	finding := func(stage flow.Name, severity run.Severity, text string) run.Finding {
		return run.Finding{Stage: stage, Severity: severity, Path: say("csv/quote.go"), Line: 12, Text: say(text)}
	}
	wave := r.Waves[0]
	wave.At, wave.Findings = flow.Done, []run.Finding{
		finding("code-review", run.Suggestion, "Name the constant."), finding("code-review", run.Warning, "Each field is copied twice."),
		finding("security-review", run.Blocker, "A field can start a formula."),
	}
	fallback := run.Casting{Model: "sonnet", Unavailable: "opus"}
	r.Trace = append(r.Trace,
		run.Span{Stage: "code-review", Subject: "1", Round: 1, Model: "opus", Verdict: run.Unavailable},
		run.Span{Stage: "code-review", Subject: "1", Round: 1, Casting: fallback, Verdict: run.Passed, Findings: wave.Findings[:2], Seconds: 9},
		run.Span{Stage: "security-review", Subject: "1", Round: 3, Casting: fallback, Verdict: run.Objected, Findings: wave.Findings[2:], Seconds: 8},
	)
	r.Overrides = []run.Override{{What: run.TheAdvisor, By: "ann"}, {What: run.ReviewGate, By: "ann", Reason: say("No spreadsheet reads it.")}}
	r.Estimated, r.Tasks[0].Work.Refused = true, []string{say("example.org:443")}
	r.Unattended, r.Turns, r.Tasks[0].BriefTokens = true, 2, 1500
	r.Collisions = []run.Collision{{Issue: 30, Files: []string{say("cmd/export.go")}}}
	r.Spec.Document.Criteria = append(r.Spec.Document.Criteria, spec.Criterion{ID: "AC-4", Text: say("Dates follow the locale")})
	r.Deferred = []*run.Task{{
		ID: "004", Title: say("Format dates"), Wave: 2, Owns: r.Criteria()[3:], Ticket: 44,
		Deferral: &run.Deferral{Task: "004", By: "ann", Reason: say("It needs the new calendar.")},
	}}
	return r
}

// proposed has drafted a spec.
func (say story) proposed() *run.Run {
	r := ended(say.frozen(), run.Proposed)
	r.DraftsSpec, r.Flow = true, builtIn(flow.Spec)
	r.Planning.Proposal = &run.Proposal{
		Problem: "Today " + say("items cannot leave the program."), Solution: "Add " + say("an `export` command."),
		Stories: []string{say("As a user, I open my items in a spreadsheet.")}, Implementation: []string{say("Use encoding/csv.")},
		Testing: []string{say("Test through the command.")}, Criteria: []string{say("Commas in a field are quoted")},
		OutOfScope: []string{say("Import.")}, Questions: []string{say("Is there a header? The spec assumes so.")},
	}
	return r
}

func in(r *run.Run, phase run.Phase) *run.Run {
	r.Phase = phase
	return r
}

func ended(r *run.Run, how run.Ending) *run.Run {
	r.Ending, r.Ended = how, since.Add(time.Hour)
	return in(r, run.Over)
}
