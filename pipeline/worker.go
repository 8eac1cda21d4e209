package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"wavestack/internal/git"
	"wavestack/internal/markdown"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/pipeline/steplog"
	"wavestack/pipeline/store"
	"wavestack/stack"
)

// worker does one step. It reads the run and never changes it.
type worker struct {
	*Repository
	lease   store.Lease
	run     *run.Run
	step    run.Step
	source  checkout.Source
	log     *steplog.Log
	outcome run.Outcome
}

// maxStarts keeps a step that brings the server down from being paid for without end.
const maxStarts = 8

// DoStep does a lease's step, and stores its outcome.
func (r *Repository) DoStep(ctx context.Context, lease store.Lease) error {
	step, of, err := r.Store.Step(ctx, lease)
	if err != nil {
		return err
	}
	w := &worker{Repository: r, lease: lease, run: of, step: step, log: r.openLog(ctx, lease)}
	defer w.log.Close() // after the outcome is stored, so that the next step need not wait for it
	w.outcome.Started, w.outcome.Casting = time.Now().UTC(), of.Cast(step)
	if err := r.Store.Shield(lease, func() error { return w.do(ctx) }); err != nil {
		if errors.Is(err, git.ErrUnreachable) { // the run's own look at the forge tells people
			return fmt.Errorf("%w: %w", store.ErrOutage, err)
		}
		w.outcome.Excuse = excuseFor(err)
		if _, agents := errors.AsType[*agent.Failure](err); !agents || errors.Is(err, checkout.ErrDeleted) {
			if again := r.passing(ctx, lease, err); again != nil {
				return again
			}
		}
		w.outcome.Failure = markdown.Clip(16<<10, r.Leaks.Redact(err.Error()))
	}
	if err := r.Leaks.RedactAll(&w.outcome); err != nil {
		return err
	}
	w.outcome.Duration = time.Since(w.outcome.Started)
	r.OnStep(w.outcome.Span(step))
	r.Log.Info("step", "issue", lease.Thread().String(), "run", of.ID, "step", lease.Step, "stage", step.Stage, "subject", step.Subject,
		"took", w.outcome.Duration.Round(time.Millisecond), "failure", markdown.Clip(200, w.outcome.Failure))
	return r.Store.Finish(ctx, lease, w.outcome)
}

func (w *worker) do(ctx context.Context) error {
	repo, err := w.commits(ctx, w.run.ID)
	if err != nil {
		return err
	}
	w.source = checkout.Source{
		Sandbox: w.Sandbox, Mirror: w.mirror, Git: repo, Published: w.run.Stack.TrunkTip, Timeout: w.run.Settings.Limits.CommandTimeout,
		Cache: filepath.Join(w.dir, "downloads"), Trunk: w.run.Stack.TrunkTip, Log: w.log.Command,
		Spares: w.Spares, AtOnce: w.run.Settings.Limits.ParallelTasks,
	}
	return handlerOf(w.run, w.step).do(w, ctx)
}

// ask puts a question to an agent that only reads.
func (w *worker) ask[Answer any](ctx context.Context) (answer Answer, err error) {
	clone, err := w.source.Open(ctx, w.step.Base)
	if err != nil {
		return answer, err
	}
	defer clone.Remove()
	brief, err := w.brief(ctx)
	if err != nil {
		return answer, err
	}
	return w.call[Answer](ctx, clone, brief)
}

// atHand returns the change that the step adds to or judges, which may have no Head yet, and the work of its last try.
func (w *worker) atHand() (change, previous stack.Revision) {
	switch r, course := w.run, w.run.CourseOf(w.step); {
	case course != nil:
		return stack.Revision{Base: course.Base, Head: course.Work.Commit}, course.Previous
	case w.step.Stage == flow.Fix:
		f := r.Fix(w.step.Subject)
		return r.Stack.Home(f.Layer).Proposed, f.Previous
	case w.step.Stage == flow.TestChanges:
		change = stack.Revision{Base: w.unseen().Base, Head: w.step.Base}
	}
	return change, previous
}

// origin is the commit from which the change at hand is measured.
func (w *worker) origin() git.ID {
	change, _ := w.atHand()
	return cmp.Or(change.Base, w.step.Base)
}

// brief gathers the patches that the step's agent is shown.
func (w *worker) brief(ctx context.Context) (agent.Brief, error) {
	r := w.run
	change, previous := w.atHand()
	if v := &r.Verifying; r.CourseOf(w.step) == &v.Course && change.Head == "" {
		change = stack.Revision{Base: v.Floor, Head: v.Base}
	}
	var err error
	patch := func(of stack.Revision) (text []byte) {
		if err == nil && of.Head != "" {
			text, err = w.source.Git.Patch(ctx, of.Base, of.Head)
		}
		return text
	}
	brief := agent.Brief{Run: r, Step: w.step, Casting: w.outcome.Casting, Diff: patch(change), Previous: patch(previous)}
	return brief, err
}

func (w *worker) call[Answer any](ctx context.Context, clone *checkout.Checkout, brief agent.Brief) (Answer, error) {
	program := w.Agents[brief.Casting.Agent]
	if program == nil {
		var none Answer
		return none, fault{fmt.Errorf("the agent %s is no longer in the server's settings", brief.Casting.Agent)}
	}
	paid := &account{worker: w}
	session := &agent.Session{Agent: program, Box: clone, Account: paid, Log: w.log, Keep: func(ctx context.Context, text string) error {
		calls, err := w.Store.KeepBrief(ctx, w.lease, text)
		if calls > maxStarts {
			return fault{fmt.Errorf("the agent was interrupted %d times", maxStarts)}
		}
		return err
	}}
	answer, err := session.Ask[Answer](ctx, brief)
	w.outcome.CostUSD, w.outcome.Tokens, w.outcome.BriefTokens = session.Spent.CostUSD, session.Spent.Tokens.Total(), session.BriefTokens
	w.outcome.Estimated = session.Spent.Unpriced
	if note := clone.Refusals(); err != nil && note != "" {
		err = fmt.Errorf("%w%s", err, note)
	}
	return answer, cmp.Or(paid.settle(ctx, session.Spent.CostUSD), err)
}
