package bot

import (
	"context"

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
			{Command: "/build --autonomous", Does: "The same with no pause, as the label does"},
			{Command: "/build --single-pr", Does: "One pull request, with a commit for each wave, in place of a stack"},
		}},
		{approve, true, (*look).approve, usage("/build approve", "Runs the plan")},
		{replan, true, (*look).replan, usage("/build replan [TEXT]", "Plans again, from the newest spec and this feedback. Built waves stay")},
		{status, false, (*look).status, usage("/build status", "Says where the run stands")},
		{resume, false, (*look).resume, usage("/build resume", "Goes on with a parked run, and redoes only what is missing")},
		{cancel, false, (*look).cancel, usage("/build cancel", "Closes unmerged pull requests and unfinished tickets, and keeps the branches")},
		{fix, true, (*look).fix, usage("/build fix [TEXT]", "On a pull request of the run: addresses the open review, and this text")},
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
	for _, h := range handlers() {
		if h.verb == req.verb && (l.Run.Live() || !h.needsRun) {
			return h.do(l, ctx, req)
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
	if err := l.readBlockers(ctx); err != nil {
		return err
	}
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
	} else {
		l.answer(req, report.Summary, "")
	}
	return nil
}

func (l *look) approve(_ context.Context, req request) error {
	if l.Run.Phase != run.AwaitingApproval {
		l.answer(req, report.NothingToAllow, "")
		return nil
	}
	l.Run.Approved, l.Run.SetUp = true, false // the trunk may have moved while the plan waited
	l.answer(req, report.Approved, "")
	return nil
}

func (l *look) resume(ctx context.Context, req request) error {
	switch r := l.Run; {
	case !r.Live() && !r.Stopped():
		l.answer(req, report.NoRun, "")
	case r.Stopped() && !l.issue.Open:
		l.answer(req, report.Stopped, "")
	case r.Live() && r.Phase != run.Parked:
		l.answer(req, report.NotParked, "")
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
	default:
		l.answer(req, report.Resumed, "")
		return l.goOn(ctx)
	}
	return nil
}

// goOn resumes the run, with what trusted users have written since its spec was frozen.
func (l *look) goOn(ctx context.Context) (err error) {
	if l.Run.Stopped() {
		l.Run.Revive()
	}
	l.Run.Resume()
	l.Run.Notes, err = l.notes(ctx, l.Run.Spec.LastComment)
	return err
}

func (l *look) cancel(ctx context.Context, req request) error {
	r := l.Run
	switch {
	case r.Stopped():
		r.Revive()
		if err := l.Observe(ctx); err != nil { // people may have merged something since
			return err
		}
	case !r.Live():
		l.answer(req, report.NoRun, "")
		return nil
	}
	r.Ending, r.Fault = run.Cancelled, ""
	l.answer(req, report.Cancelling, "")
	return l.Advance(ctx)
}
