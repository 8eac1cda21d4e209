package bot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

func (l *look) parkedBy(cause run.Cause) bool {
	return slices.ContainsFunc(l.Run.Parks, func(p run.Park) bool { return p.Cause == cause })
}

func (l *look) approve(ctx context.Context, req request) error {
	switch r := l.Run; {
	case l.parkedBy(r.Spec.Doubt):
		return l.vouch(ctx, req)
	case l.parkedBy(run.Advised): // a plan that nobody has seen still waits for its own approval
		r.Overrides = append(r.Overrides, run.Override{What: run.TheAdvisor, By: req.comment.Author.Login, Of: r.Verdict.Question})
		r.PauseAfter = l.lastApproved(req)
		l.answer(req, report.Overruled, "")
	case r.Phase == run.Waiting && r.Yields && !req.wait:
		r.Yields, r.PauseAfter = false, cmp.Or(l.lastApproved(req), r.PauseAfter)
		l.answer(req, report.NoLongerYields, "")
	case r.Phase != run.AwaitingApproval:
		l.answer(req, report.NothingToAllow, "")
	case req.wait && (len(r.Collisions) == 0 || r.Started()):
		l.answer(req, report.NothingToAwait, "")
	default:
		r.Approved, r.Yields, r.PauseAfter, r.Shown.Phase = true, req.wait, l.lastApproved(req), ""
		r.SetUp = false // the trunk may have moved while the plan waited
		l.answer(req, report.Approved, "")
	}
	return nil
}

// lastApproved is the wave after which the run is to pause, or 0.
func (l *look) lastApproved(req request) int {
	if !req.firstWave {
		return 0
	}
	return cmp.Or(l.Run.NextWave(), len(l.Run.Waves)+1)
}

func (l *look) skip(_ context.Context, req request) error {
	r := l.Run
	before := len(r.Deferred)
	if err := r.Skip(req.task, run.Deferral{By: req.comment.Author.Login, Reason: req.text}); err != nil {
		l.answer(req, report.Declined, err.Error())
	} else {
		l.answer(req, report.Skipped, report.TaskNames(r.Deferred[before:]))
	}
	return nil
}

func (l *look) resume(ctx context.Context, req request) error {
	unanswered, err := l.unanswered(ctx)
	if err != nil {
		return err
	}
	switch r := l.Run; {
	case !r.Live() && !r.Stopped():
		l.answer(req, report.NoRun, "")
	case r.Stopped() && !l.issue.Open:
		l.answer(req, report.Stopped, "")
	case req.budget > l.settings.Limits.CeilingUSD:
		l.answer(req, report.Declined, fmt.Sprintf("the settings' `ceiling_usd` lets a run spend at most $%.2f", l.settings.Limits.CeilingUSD))
	case req.budget > 0 && req.budget <= r.CostUSD:
		l.answer(req, report.Declined, fmt.Sprintf("`--budget` is the run's whole cap, and $%.2f is spent already", r.CostUSD))
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
	case l.parkedBy(run.Unreached) || (l.unreached != "" && r.Live() && r.Phase != run.Parked && req.budget == 0): // it lifts by itself
		return l.status(ctx, req)
	case r.Live() && r.Phase != run.Parked && (req.budget == 0 || req.overrule != nil):
		l.answer(req, report.NotParked, "")
	case unanswered:
		l.answer(req, report.Declined, "answer the questions in a comment first, and then comment `/build resume`")
	case req.overrule != nil && !r.Overrule(req.comment.Author.Login, req.overrule):
		l.answer(req, report.Declined, "the run is not stopped by what that overrides. Tests and lint have no override")
	default:
		if req.budget > 0 {
			r.RaiseBudget(req.budget)
		}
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
