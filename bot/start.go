package bot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wavestack/forge"
	"wavestack/internal/trust"
	"wavestack/pipeline"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

// trigger is a trusted user's wish that the issue be built.
type trigger struct {
	// key names the reply, if there is to be one, and on says where it goes.
	key        string
	on         forge.Number
	at         time.Time
	path, flow string
	by         forge.Login
	// cancels is set if the live run is to make way for a new one.
	cancels bool
}

func (req request) trigger(path string) trigger {
	return trigger{key: req.key(), on: req.on, at: req.comment.Created, path: path, flow: req.flow, by: req.comment.Author.Login}
}

func labelKey(labelling forge.Labelling) string { return fmt.Sprint("label:", labelling.ID) }

// labelled acts on the starting label. While another label holds the issue, the event waits.
func (l *look) labelled(ctx context.Context, labelling forge.Labelling) error {
	n := l.issue.Number
	trusted, err := l.trusts(ctx, n, labelling.By)
	if err != nil {
		return err
	}
	key := labelKey(labelling)
	if trusted && l.issue.Open && l.held != "" && !l.Run.Live() {
		l.tellOnce(n, "held-"+key, report.Held, string(l.held))
		return nil
	}
	if !trusted || !l.issue.Open {
		l.Thread.Labelling = labelling.ID
		return nil
	}
	if err := l.settle(ctx); err != nil {
		return err
	}
	l.Thread.Labelling = labelling.ID
	switch r := l.Run; {
	case l.drafting(): // nobody has seen the spec that this would build
		l.Reply(n, key, report.StillDrafting.Text(r, ""))
		return nil
	case r.Stopped():
		err = l.goOn(ctx)
	case !r.Live():
		_, err = l.start(ctx, trigger{key: key, on: n, at: labelling.At, by: labelling.By.Login})
	case r.Phase == run.Refused:
		_, err = l.start(ctx, trigger{key: key, on: n, path: l.currentPath()})
	case r.Phase == run.Parked && l.held == "" && r.Hold == nil && !l.issue.HasLabel(string(l.settings.Labels.Parked)):
		err = l.goOn(ctx) // a person has swapped the bot's label for this one
	}
	if l.Run.Live() {
		l.Run.ByLabel, l.Run.Unattended = true, true
	}
	return err
}

func (l *look) build(ctx context.Context, req request) error {
	switch r := l.Run; {
	case req.problem != "":
		return l.extend(ctx, req)
	case r.Stopped():
		l.answer(req, report.Stopped, "")
	case !l.issue.Open:
		l.answer(req, report.IssueClosed, "")
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
	case r.Live() && r.Phase != run.Refused && (r.Started() || r.Ending != "" || r.Extension != nil):
		l.answer(req, report.AlreadyRunning, "")
	default:
		started, err := l.start(ctx, req.trigger(req.text))
		if started {
			l.Run.Unattended, l.Run.SinglePR = req.autonomous, req.singlePR || (l.Run.Started() && l.Run.SinglePR)
			if !l.Run.Started() {
				l.Run.FlowName, l.Run.Flow = req.flow, nil
			}
			l.Run.Goal = req.goal
			l.Run.ByLabel = l.Run.ByLabel && l.issue.HasLabel(string(l.settings.Labels.Ready))
			if r.Live() { // a new run answers with its status comment
				l.answer(req, report.Restarted, "")
			}
		}
		return err
	}
	return nil
}

func (l *look) replan(ctx context.Context, req request) error {
	switch {
	case l.held != "":
		l.answer(req, report.Held, string(l.held))
		return nil
	case l.Run.Ending != "":
		l.answer(req, report.NoRun, "")
		return nil
	}
	started, err := l.start(ctx, req.trigger(l.currentPath()))
	if started {
		l.Run.Planning.Feedback = req.text
		l.answer(req, report.Replanning, "")
	}
	return err
}

// noticeSpec acts on a new spec comment. It takes the old spec's place only while no task has started.
func (l *look) noticeSpec(ctx context.Context, comment forge.Comment) error {
	r := l.Run
	if !r.Live() || r.DraftsSpec || r.Ending != "" || comment.ID <= r.Spec.LastComment || !spec.IsSpecComment(comment.Body) {
		return nil
	}
	if trusted, err := l.judge.Trusts(ctx, comment.Author); err != nil || !trusted {
		return err
	}
	if r.Extension != nil {
		l.Reply(l.issue.Number, replyTo(comment), report.KeepsItsSpec.Text(r, ""))
		return nil
	}
	if r.Started() && len(r.Gaps()) == 0 {
		r.NewSpec = comment.URL
		return nil
	}
	_, err := l.start(ctx, trigger{key: replyTo(comment), on: l.issue.Number})
	return err
}

// currentPath is the run's spec file, unless a spec comment has come since.
func (l *look) currentPath() string {
	if l.Run.NewSpec != "" {
		return ""
	}
	return l.Run.Spec.Path
}

// start freezes the spec, for the live run or else for a new one. If there is no spec or flow to be had, it says why, and changes nothing.
func (l *look) start(ctx context.Context, t trigger) (started bool, err error) {
	frozen, err := l.freeze(ctx, t.path)
	if err == nil && t.flow != "" {
		err = l.CheckFlow(ctx, t.flow)
	}
	if bad, ok := errors.AsType[pipeline.StartError](err); ok {
		l.Reply(t.on, t.key, report.Declined.Text(l.Run, bad.Error()))
		return false, nil
	} else if err != nil {
		return false, err
	}
	epic, err := l.Parent(ctx, l.issue.Number)
	if err != nil {
		return false, err
	}
	if t.cancels && l.Run.Live() {
		l.Run.Ending, l.Run.Fault = run.Cancelled, ""
		if err := l.Advance(ctx); err != nil {
			return false, err
		}
		if l.Run.Live() { // it has parked on an error
			l.Reply(t.on, t.key, report.AlreadyRunning.Text(l.Run, ""))
			return false, nil
		}
	}
	if err := l.FindLostTickets(ctx); err != nil {
		return false, err
	}
	dropped, err := l.dropped(ctx, frozen)
	if err != nil {
		return false, err
	}
	if last := l.Run; !last.Live() {
		l.Run = &run.Run{ID: run.NewID(), Ordinal: 1, Since: t.at, By: t.by, Settings: l.settings}
		if last != nil {
			l.Run.Ordinal, l.Run.Verdict, l.Run.Earlier = last.Ordinal+1, last.Verdict, last.Earlier+min(len(last.Waves), 1)
		}
	}
	l.Run.Issue = run.Issue{Number: l.issue.Number, Title: l.title(), URL: l.issue.URL}
	if epic.Number != 0 {
		l.Run.Issue.Epic = new(l.ref(epic.Repo, epic.Number))
	}
	if l.Run.Dropped = dropped; l.Run.Extension != nil {
		frozen = l.Run.Extension.Govern(frozen)
	}
	l.Run.Replan(frozen)
	return true, nil
}

// dropped lists the criteria that a live run would lose to a spec which is not a trusted user's own.
func (l *look) dropped(ctx context.Context, frozen run.Spec) ([]run.Narrowing, error) {
	r := l.Run
	if !r.Live() || r.Extension != nil || frozen.URL != l.issue.URL { // a file or a comment is always a trusted user's
		return nil, nil
	}
	if origin, err := l.originOfIssue(ctx); err != nil || origin == trust.FromTrusted {
		return nil, err
	}
	var agreed []spec.Criterion
	for _, n := range r.Dropped {
		agreed = append(agreed, n.Criterion)
	}
	if r.Planning.Ready { // until then, the author is still mending the spec
		agreed = append(agreed, r.Spec.Document.Criteria...)
	}
	return run.Lost(agreed, frozen.Document, "It is no longer in the issue, whose text is not a maintainer's own."), nil
}
