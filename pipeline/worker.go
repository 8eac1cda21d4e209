package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"wavestack/internal/markdown"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// stage is how one kind of step is done, and how its outcome changes a run. An error from fold fails the step.
type stage struct {
	do   func(*worker, context.Context) error
	fold func(*run.Run, run.Step, run.Outcome) error
}

var stages = map[run.Stage]stage{
	run.StageReadiness: {(*worker).judge, foldVerdict},
	run.StagePlan:      {(*worker).draft, foldDraft},
	run.StageSplit:     {(*worker).split, foldSplit},
	run.StageTask:      {(*worker).buildTask, foldTask},
	run.StageFix:       {(*worker).fix, foldFix},
	run.StageResolve:   {(*worker).resolve, foldResolve},
	run.StageTrunkGate: {(*worker).gate, foldGate},
	run.StageGate:      {(*worker).gate, foldGate},
	run.StageFinalGate: {(*worker).gate, foldGate},
	run.StageBlame:     {(*worker).blame, foldBlame},
}

// worker does one step. It reads the run and never changes it.
type worker struct {
	*Repository
	lease   store.Lease
	run     *run.Run
	step    run.Step
	source  checkout.Source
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
	w := &worker{Repository: r, lease: lease, run: of, step: step}
	started := time.Now()
	if err := w.do(ctx); err != nil {
		if _, agents := errors.AsType[*agent.Failure](err); !agents {
			if again := r.passing(ctx, lease, err); again != nil {
				return again
			}
		}
		w.outcome.Failure = markdown.Clip(16<<10, err.Error())
	}
	w.outcome.Duration = time.Since(started)
	r.Log.Info("step", "issue", lease.Thread().String(), "stage", step.Stage, "subject", step.Subject,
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
	}
	return stages[w.step.Stage].do(w, ctx)
}

// ask puts a question to an agent that only reads.
func ask[Answer any](ctx context.Context, w *worker) (answer Answer, err error) {
	clone, err := w.source.Open(ctx, w.step.Base)
	if err != nil {
		return answer, err
	}
	defer clone.Remove()
	return call[Answer](ctx, w, clone, agent.Brief{})
}

func call[Answer any](ctx context.Context, w *worker, clone *checkout.Checkout, brief agent.Brief) (Answer, error) {
	brief.Run, brief.Step = w.run, w.step
	session := &agent.Session{Agent: w.Agent, Box: clone, Keep: func(ctx context.Context, text string) error {
		calls, err := w.Store.KeepBrief(ctx, w.lease, text)
		if calls > maxStarts {
			return fault{fmt.Errorf("the agent was interrupted %d times", maxStarts)}
		}
		return err
	}}
	answer, err := agent.Ask[Answer](ctx, session, brief)
	w.outcome.CostUSD = session.CostUSD
	return answer, err
}

func (w *worker) gate(ctx context.Context) (err error) {
	w.outcome.Gate, err = gate.Run(ctx, w.source, w.run.Settings.Commands, w.step.Base)
	return err
}

func (w *worker) blame(ctx context.Context) error {
	r, wave := w.run, w.run.CurrentWave()
	merges := wave.Merges
	if len(r.Stack.Layers) == 0 && !cmp.Or(r.TrunkGate, &run.Gate{}).Passed() {
		// No merge broke what was red before, so the task that sees all the others must mend it.
		merges = merges[len(merges)-1:]
	}
	culprit, red, err := gate.Blame(ctx, w.source, r.Settings.Commands, merges, r.Gates[wave.Whole().Tree])
	w.outcome.Culprit, w.outcome.Gate = culprit.Task, red
	return err
}
