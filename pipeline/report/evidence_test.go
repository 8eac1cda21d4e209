package report_test

import (
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"

	"wavestack/internal/markdown/markdowntest"
	"wavestack/internal/seeded"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/report"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
)

// examine gives a run the evidence for all that it has built: AC-1 is proved, AC-2 does not build
// without the change, and AC-3 has no command. What an extension inherits still passes.
func (say story) examine(r *run.Run) *run.Run {
	r.Origin, r.By = commit("f"), "ann"
	for _, t := range r.Tasks {
		t.Work.Claims = nil
		for _, c := range t.Owns {
			claim := proof.Claim{Command: say("go test ./csv -run 'Quote|Count'"), Files: []string{say("csv/quote_test.go")}}
			if t.Work.Claims = append(t.Work.Claims, run.Claim{Claim: claim, Of: run.Identity(c)}); c.ID == "AC-3" && r.Showing(c) == run.ByProof {
				r.Mark(c, run.ByModel)
			}
		}
	}
	if r.CurrentWave() == nil {
		r.Verifying.At = flow.Done
		for _, c := range r.LiveCriteria() {
			opinion := run.Opinion{Criterion: c.ID, Verdict: run.Met, Path: say("docs/export.md"), Line: 12, Reason: say("It says so there.")}
			r.Verifying.Keep(run.Judgement{Opinion: opinion, Commit: commit("2")})
		}
	}
	var exams []*run.Exam
	for _, l := range r.Stack.Layers {
		exams = append(exams, r.LayerExam(l))
	}
	if r.Stack.Landing = r.Stack.Layers[len(r.Stack.Layers)-1].Landed; r.Stack.Landing != "" {
		exams = append(exams, r.FinalExam())
	}
	for _, x := range exams {
		for _, d := range r.Unseen(x).Demands {
			r.Seen.Add(run.Seen{Proofs: map[run.Digest]proof.Evidence{run.Key(x, d.Trial()): evidenceOf(d, r)}})
		}
	}
	return r
}

func evidenceOf(d run.Demand, r *run.Run) proof.Evidence {
	e := proof.Evidence{Claim: d.Claim, Kept: d.Trial().Kept, Base: r.Origin, With: proof.Outcome{Result: proof.Passed, Counts: proof.Counts{Passed: 3}}}
	if d.ID == "AC-2" && !e.Kept {
		e.Without.Result = proof.Unbuilt
	} else if !e.Kept {
		e.Without.Result = proof.Failed
	}
	e.With.Reported = true
	e.Verdict, e.Reason = e.Judge(proof.Cited{}, "")
	return e
}

// ruled has met the project's rules, changed old tests and given up a criterion.
func (say story) ruled() *run.Run {
	r := say.shipped()
	changed := tamper.Item{Path: say("csv/old_test.go"), Line: 7, Message: say("The test `func TestPlain` was changed.")}
	target := tamper.Item{Path: "Makefile", Line: 3, Message: "The gates run on this file, and it was changed."}
	r.Waves[1].Work.Tampering, r.Foreseen = []tamper.Item{changed, target}, []run.Grant{{Path: "Makefile", Reason: say("It needs a new target.")}}
	r.Seen.Consents = map[run.Digest]run.Consent{run.ConsentKey(changed): {Given: true, Reason: say("AC-1 changes what it expects.")}}
	r.Rules.OfSpec = []rules.Result{
		{Check: rules.Baseline, Status: rules.Pass, Reason: say(`The project is exempt: "It is one script."`)},
		{Check: rules.Journeys, Status: rules.Block, Reason: say("The spec links no journey.")},
	}
	r.Overrule("ann", map[run.Overrulable]string{run.JourneyCheck: say("It has no screen.")})
	r.Tasks[2].Wires = []rules.Wire{{Criterion: "AC-2", Screen: say("screens/Export.tsx")}}
	r.Tasks[2].Work.Narrowed = []run.Narrowing{{Criterion: r.Criteria()[2]}}
	r.Overrule("ann", map[run.Overrulable]string{run.SpecCoupling: say("The manual comes later.")})
	return say.examine(r)
}

// extended has shipped an extension with one new criterion.
func (say story) extended() *run.Run {
	r := say.lone()
	r.Extend(say.shipped(), say("Migrate the header to capitals"), rules.Light, "ann", since)
	r.Spec = r.Extension.Govern(r.Spec)
	r.Verdict = &run.Verdict{Question: r.Question(), Derived: []string{say("The header is in capitals")}}
	r.Tasks[0].Owns = []spec.Criterion{r.Criteria()[3]}
	r.Stack.Layers[0].Landed, r.FinalGate = commit("5"), say.gate(commit("5"))
	return ended(say.examine(r), run.Shipped)
}

func (say story) evidence() []sample {
	ruled, asking, now := say.ruled(), say.extended(), since.Add(time.Hour)
	asking.Extension.Questions = []string{say("Which columns?"), say("Also in old files?")}
	return []sample{
		{"a layer with rules, overrides and changed tests", report.Pull(ruled, ruled.Stack.Layers[1])},
		{"its resolution", report.Resolution(ruled, now)},
		{"the start of a wave", report.Checkpoint(say.built(1), run.Checkpoint{Name: "wave-2-start"})},
		{"the end of a wave", report.Checkpoint(say.eventful(0), run.Checkpoint{Name: "wave-2-end", Ends: 2})},
		{"a release", report.Checkpoint(ruled, run.Checkpoint{Name: "release", Final: true})},
		{"an extension's questions", report.Call(asking, []run.Park{{Cause: run.Questioned}})},
		{"an extension's status", report.Status(say.extended())},
		{"an extension's resolution", report.Resolution(say.extended(), now)},
	}
}

func TestAResolutionHoldsItsEvidenceWhateverTheCommands(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text := markdowntest.Awkward().Draw(t, "text") + "```json"
		r := story(func(own string) string { return own + text }).shipped()
		got, err := proof.ParseExport(report.Resolution(r, since))
		if want, _ := proof.ParseExport(r.Export().JSON()); err != nil || len(got.Proofs) != 2 || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v, want %+v", got, err, want)
		}
	})
}
