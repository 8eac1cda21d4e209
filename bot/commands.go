package bot

import (
	"context"
	"slices"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// handler is one command: what it does, and its help.
type handler struct {
	verb verb
	// needsRun is set if the command makes no sense without a live run.
	needsRun bool
	do       func(*look, context.Context, request) error
	usage    []report.Usage
}

func handlers() []handler {
	usage := func(command, does string) []report.Usage { return []report.Usage{{Command: command, Does: does}} }
	return []handler{
		{build, false, (*look).build, []report.Usage{
			{Command: "/build [PATH]", Does: "Plans from this issue, or from a spec file in the repository, and waits for approval"},
			{Command: "/build --autonomous", Does: "The same with no pause, as the label does. Takes `--max-turns N` and `--goal-condition \"…\"`"},
			{Command: "/build --flow NAME", Does: "Picks the flow: `standard`, `quick`, `tdd`, `thorough`, or one of the repository's"},
			{Command: "/build --single-pr", Does: "One pull request, with a commit for each wave, in place of a stack"},
			{Command: `/build --extend "problem"`, Does: "Reopens a shipped issue and refines it. `--triage light`, `medium` or `heavy` overrules its weight, on the record"},
		}},
		{approve, true, (*look).approve, []report.Usage{
			{Command: "/build approve [--first-wave]", Does: "Runs the plan, or only its next wave. Also overrules the advisor, on the record"},
			{Command: "/build approve --wait", Does: "Runs the plan once the runs that it overlaps have ended"},
		}},
		{replan, true, (*look).replan, usage("/build replan [TEXT]", "Plans again, from the newest spec and this feedback. Built waves stay")},
		{status, false, (*look).status, usage("/build status", "Says where the run stands")},
		{resume, false, (*look).resume, []report.Usage{
			{Command: "/build resume", Does: "Goes on with a parked run, and redoes only what is missing"},
			{Command: "/build resume --budget N", Does: "Raises this run's cap to N dollars"},
			{Command: `/build resume --skip-review-gate "reason"`, Does: "Overrules the review that stops the run, on the record"},
			{Command: `/build resume --skip-spec-coupling-check "reason"`, Does: "Accepts that a criterion was dropped or narrowed, on the record"},
			{Command: `/build resume --skip-journey-check "reason"`, Does: "Goes on without a user journey, on the record"},
		}},
		{skip, true, (*look).skip, usage(`/build skip TASK "reason"`, "Defers a task, and those that need it")},
		{cancel, false, (*look).cancel, usage("/build cancel", "Closes unmerged pull requests and unfinished tickets, and keeps the branches")},
		{fix, true, (*look).fix, usage("/build fix [TEXT]", "On a pull request of the run: addresses the open review, and this text")},
		{draft, false, (*look).draft, usage("/spec [TEXT]", "Researches the repository, and drafts a spec from this issue and this text")},
		{help, false, (*look).help, usage("/build help", "Shows this table")},
	}
}

func helpText() string {
	var usage []report.Usage
	for _, h := range handlers() {
		usage = append(usage, h.usage...)
	}
	return report.Help(usage)
}

// obey carries out a command. Each one is answered.
func (l *look) obey(ctx context.Context, req request) error {
	if req.err != nil {
		l.answer(req, report.BadCommand, req.err.Error())
		return nil
	}
	// The command is answered for the state that the earlier ones led to.
	if err := l.settle(ctx); err != nil {
		return err
	}
	if l.drafting() && slices.Contains([]verb{build, replan, draft}, req.verb) {
		l.answer(req, report.StillDrafting, "")
		return nil
	}
	for _, h := range handlers() {
		if h.verb == req.verb && (l.Run.Live() || !h.needsRun) {
			return l.Try(ctx, func() error { return h.do(l, ctx, req) }, func(cause string) { l.answer(req, report.Failed, cause) })
		}
	}
	l.answer(req, report.NoRun, "")
	return nil
}

// settle brings the run's phase up to date with the issue, and finishes a run that is ending.
func (l *look) settle(ctx context.Context) error {
	if l.followIssue(); !l.Run.Live() {
		return nil
	}
	if l.Run.Ending != "" && l.Run.Fault == "" {
		return l.Advance(ctx)
	}
	_ = l.readBlockers(ctx) // an error is met again after the commands, which it must not hold up
	l.Assess()
	return nil
}

func (l *look) help(_ context.Context, req request) error {
	l.Reply(req.on, req.key(), helpText())
	return nil
}

func (l *look) status(_ context.Context, req request) error {
	if l.Run == nil {
		l.answer(req, report.NoRun, "")
		return nil
	}
	if l.unreached != "" && l.Run.Live() { // it is parked until this look has got through
		l.Run.Phase, l.Run.Parks = run.Parked, []run.Park{{Cause: run.Unreached, Detail: l.unreached}}
	}
	l.answer(req, report.Summary, "")
	return nil
}
