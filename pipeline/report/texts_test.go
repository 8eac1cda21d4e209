package report_test

import (
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/stack"
)

// sample is one text that the bot writes, and the case that it stands for.
type sample struct{ name, text string }

func (say story) statuses() []sample {
	waiting := in(say.frozen(), run.Waiting)
	waiting.Blockers = []run.Ref{{Number: 7}, {Repo: "o/lib", Number: 8}}
	big := say.planned()
	big.Tasks[0].Files = slices.Repeat([]string{"a"}, 11)
	parked := in(say.started(), run.Parked)
	parked.Running, parked.Tasks[0].At, parked.Tasks[1].Blocked = nil, flow.Escalate, "Which?"
	parked.Parks = []run.Park{
		{Cause: run.StageFailed, Stage: "task", Point: flow.EachTask, Subject: "001"},
		{Cause: run.StageBlocked, Stage: "task", Point: flow.EachTask, Subject: "002"},
	}
	reviewing, verifying := say.built(1), in(say.eventful(0), run.Checking)
	reviewing.Running = []run.Step{step("code-review", "2", 2), step("security-review", "2", 2)}
	reviewing.Running[0].Fallback, verifying.Running = true, []run.Step{step("qa", "", 1)}
	overlapping := say.planned()
	overlapping.Flow, overlapping.Collisions = builtIn("quick"), []run.Collision{{Issue: 30, Files: []string{say("cmd/export.go")}}}
	overlapping.BudgetUSD = 2
	overlapping.Planning.Draft = &run.Draft{Approach: "First " + say("quote, then export."), Risks: []string{say("Large lists: rows are streamed.")}}
	drafting := in(say.frozen(), run.Proposing)
	drafting.DraftsSpec, drafting.Flow, drafting.Running = true, builtIn(flow.Spec), []run.Step{step("critique", "", 1)}
	loose := say.landed(0)
	loose.Issue.Epic, loose.Stack.Stacking = &run.Ref{Repo: "o/plans", Number: 3}, forge.Loose
	return []sample{
		{"in an epic, with no native stack", report.Status(loose)},
		{string(run.Waiting), report.Status(waiting)},
		{string(run.Judging), report.Status(say.frozen())},
		{string(run.Refused), report.Status(say.refused())},
		{string(run.Drafting), report.Status(in(say.frozen(), run.Drafting))},
		{string(run.AwaitingApproval), report.Status(big)},
		{string(run.Building), report.Status(say.started())},
		{"building, with a layer open", report.Status(say.built(1))},
		{"reviewing, with a fallback", report.Status(reviewing)},
		{"a quick plan that overlaps another", report.Status(overlapping)},
		{string(run.Checking), report.Status(verifying)},
		{string(run.Proposing), report.Status(drafting)},
		{"a spec was drafted", report.Status(say.proposed())},
		{string(run.Parked), report.Status(parked)},
		{string(run.InReview), report.Status(say.landed(1))},
		{"in review, with one task and derived criteria", report.Status(say.lone())},
		{string(run.Closing), report.Status(in(say.landed(2), run.Closing))},
		{string(run.Over), report.Status(say.shipped())},
		{"cancelled", report.Status(ended(say.landed(1), run.Cancelled))},
		{"stopped", report.Status(ended(say.frozen(), run.Abandoned))},
	}
}

func (say story) calls() []sample {
	open := in(say.frozen(), run.Refused)
	open.Spec.Document.Gaps = []spec.Gap{{Line: 1, Message: say("The title holds TODO.")}, {Line: 9, Message: say("AC-2 holds TBD.")}}
	advised, overlapping := say.frozen(), say.planned()
	advised.Verdict = &run.Verdict{Question: advised.Question(), Advice: run.Advice{Stance: run.Rejects, Reasons: []string{say("`list --csv` does this.")}}}
	overlapping.Collisions = []run.Collision{{Issue: 30, Files: []string{say("cmd/export.go")}}}
	return []sample{
		{"advice against", report.Call(advised, []run.Park{{Cause: run.Advised, Subject: string(run.Rejects)}})},
		{"a plan that overlaps another", report.Call(overlapping, nil)},
		{"a drafted spec", report.Proposal(say.proposed())},
		{"gaps that the reader found", report.Call(open, nil)},
		{"a gap that a model found", report.Call(say.refused(), nil)},
		{"a plan to approve", report.Call(say.planned(), nil)},
		{"a stack to review", report.Call(say.built(2), nil)},
		{"one pull request to review", report.Call(say.lone(), nil)},
		{"two parks", report.Call(say.started(), []run.Park{
			{Cause: run.StageFailed, Stage: "task", Point: flow.EachTask, Subject: "001", Detail: "make test: exit status 1\n\n\x1b[31m" + say("FAIL") + "\x1b[0m TestQuote"},
			{Cause: run.HeldByLabel, Subject: say("frozen")},
		})},
	}
}

func (say story) tickets() []sample {
	r, done, derived := say.started(), say.shipped(), say.lone()
	// A trusted author's criteria are copied as they are, so they are not this story's to say.
	r.Tasks[0].Owns = story(asWritten).frozen().Criteria()[:1]
	r.Tasks[2].Owns = story(asWritten).frozen().Criteria()[1:]
	r.Tasks[1].Intent = "Add " + say("three items.")
	r.Tasks[2].Intent = "Call " + say("`Quote` on each field.")
	r.Tasks[0].Intent = "First: " + r.Tasks[0].Intent
	derived.Tasks[0].Intent = "Write a header."
	return []sample{
		{"a first task", report.TicketKey(r, r.Tasks[0]).Mark(report.Ticket(r, r.Tasks[0]))},
		{"a supporting task", report.Ticket(r, r.Tasks[1])},
		{"a blocked task", report.Ticket(r, r.Tasks[2])},
		{"a derived criterion", report.Ticket(derived, derived.Tasks[0])},
		{"closed as landed", report.TicketClosed(done, done.Tasks[0])},
		{"closed as idle", report.TicketClosed(done, done.Tasks[1])},
		{"replaced", report.Replaced(r)},
		{"cancelled", report.Cancelled(r)},
	}
}

func (say story) pulls() []sample {
	first, lone, single, unopened := say.built(1), say.lone(), say.built(1), say.built(2)
	single.SinglePR = true
	unopened.Stack.Layers[1].Pull = forge.Pull{}

	eventful := say.landed(1)
	top := eventful.Stack.Layers[1]
	top.Lines, top.Former = 501, []forge.Number{44}
	eventful.Gates[top.Tree].Flaky = &run.Check{Command: say("make test")}
	eventful.Review(top.Number).Resolved = []run.Resolved{{Files: []string{say("a.go"), say("b.go")}, Summary: say("Kept both flags.")}}

	folded := say.built(2)
	lower, upper := folded.Stack.Layers[0], folded.Stack.Layers[1]
	lower.Waves, upper.Waves, upper.Into = []int{1, 2}, nil, lower.Number

	reviewed := say.eventful(0)
	late := say.landed(2)
	late.Stack.Add(late.Stack.Layers[1], say("fix: address the review"))
	return []sample{
		{"the first layer", report.PullKey(first, first.Stack.Layers[0]).Mark(report.Pull(first, first.Stack.Layers[0]))},
		{"below a layer that has no pull request yet", report.Pull(unopened, unopened.Stack.Layers[0])},
		{"large, flaky, reopened and resolved", report.Pull(eventful, top)},
		{"with findings", report.Pull(reviewed, reviewed.Stack.Layers[0])},
		{"the only layer", report.Pull(lone, lone.Stack.Layers[0])},
		{"a single pull request", report.Pull(single, single.Stack.Layers[0])},
		{"merged into the layer below", report.Pull(folded, upper)},
		{"late commits", report.Pull(late, late.Stack.Layers[2])},
		{"emptied by the layer below", report.Emptied(folded, upper)},
		{"emptied by the trunk", report.Emptied(late, late.Stack.Layers[0])},
	}
}

func (say story) answers() []sample {
	r := say.built(2)
	points := []run.Point{{Path: say("csv/quote.go"), Line: 12, Text: say("Use a | b here.")}, {Text: say("Drop the header.")}, {Text: say("Typo.")}}
	pushed := &run.Fix{Number: 1, Points: points, Work: &run.Work{
		Commit: commit("0"), Summary: "Joined " + say("the flags."), Assumptions: []string{say("Both flags are set.")},
		Answers: []run.Answer{{Point: 1, Changed: true, Text: say("Done.")}, {Point: 2, Text: say("AC-2 asks for it.")}},
	}}
	r.Stack.Shipped = map[stack.ChangeKey]git.ID{pushed.Key(): commit("9")}
	return []sample{
		{"pushed", report.Answers(r, pushed)},
		{"in a thread", report.Answer(r, pushed, 0)},
		{"in a thread, declined", report.Answer(r, pushed, 1)},
		{"nothing changed", report.Answers(r, &run.Fix{Number: 2, Points: points[1:2], Work: &run.Work{}})},
	}
}

func (say story) resolutions() []sample {
	now := since.Add(95 * time.Minute)
	lone := ended(say.lone(), run.Shipped)
	lone.Stack.Layers[0].Landed, lone.OnRedTrunk, lone.FinalGate = commit("5"), true, say.gate(commit("5"))
	lone.FinalGate.Flaky = &lone.FinalGate.Checks[0]
	milestone := ended(say.eventful(2), run.Shipped)
	milestone.FinalGate = say.gate(commit("6"))
	return []sample{
		{"with warnings, overrides and a deferred task", report.Resolution(milestone, now)},
		{"shipped", report.Resolution(say.shipped(), now)},
		{"one task, on a red trunk", report.Resolution(lone, now)},
		{"closed half way", report.Resolution(ended(say.landed(1), run.Abandoned), now)},
		{"closed before the plan", report.Resolution(ended(say.frozen(), run.Abandoned), now)},
	}
}

func (say story) commits() []sample {
	r, lone := say.built(2), say.lone()
	red, flaky := say.gate(""), say.gate("")
	red.Checks[1].Failure, flaky.Flaky = "exit status 1", &flaky.Checks[0]
	return []sample{
		{"a wave", report.WaveMessage(r, say("feat: Quote fields"), r.Waves[0])},
		{"the only wave", report.WaveMessage(lone, say("feat: Export to CSV"), lone.Waves[0])},
		{"a fix", report.CommitMessage(say("fix: address\nthe review"), say("Joined the flags.\n\nFixes #12."))},
		{"a green status", report.GateLine(say.gate(""))},
		{"a flaky status", report.GateLine(flaky)},
		{"a red status", report.GateLine(red)},
	}
}
