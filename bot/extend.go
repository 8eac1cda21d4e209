package bot

import (
	"context"
	"slices"

	"wavestack/pipeline/report"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
)

// extend reopens a shipped issue, and starts a run that refines it. If it declines, nothing has changed.
func (l *look) extend(ctx context.Context, req request) error {
	shipped, err := l.lastShipped(ctx)
	if err != nil {
		return err
	}
	switch weight, why := rules.Triage(req.problem); {
	case shipped == nil:
		l.answer(req, report.NotShipped, "")
	case l.Run.Live():
		l.answer(req, report.AlreadyRunning, "")
	case l.Run.Stopped():
		l.answer(req, report.Stopped, "")
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
	case weight == rules.Heavy && req.triage == "":
		l.answer(req, report.ScopeCreep, why)
	default:
		return l.startExtension(ctx, req, shipped)
	}
	return nil
}

func (l *look) startExtension(ctx context.Context, req request, shipped *run.Run) error {
	if started, err := l.start(ctx, req.trigger("")); !started {
		return err
	}
	r := l.Run
	r.Extend(shipped, req.problem, req.triage, req.comment.Author.Login, req.comment.Created)
	r.Spec, r.Unattended, r.SinglePR, r.FlowName, r.Goal = r.Extension.Govern(r.Spec), req.autonomous, req.singlePR, req.flow, req.goal
	l.answer(req, report.Extending, "")
	l.issue.Open = true
	return l.Reopen(ctx, l.issue.Number)
}

// lastShipped returns the issue's newest run that reached the trunk, or nil.
func (l *look) lastShipped(ctx context.Context) (*run.Run, error) {
	runs, err := l.Store.Runs(ctx, run.ThreadKey{Repo: l.Key, Number: l.issue.Number})
	for _, r := range slices.Backward(runs) {
		if r.Ending == run.Shipped && !r.Live() {
			return r, err
		}
	}
	return nil, err
}

// unanswered reports whether an extension has asked its questions, and no trusted user has written since it began.
func (l *look) unanswered(ctx context.Context) (bool, error) {
	if !l.Run.Live() || !l.Run.Extension.Waits() {
		return false, nil
	}
	notes, err := l.notes(ctx, l.Run.Spec.LastComment)
	return len(notes) == 0, err
}
