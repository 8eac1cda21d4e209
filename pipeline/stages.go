package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/run"
)

// handler is how one kind of step is done, and how its outcome changes a run. An error from fold fails the step.
type handler struct {
	do   func(*worker, context.Context) error
	fold func(*run.Run, run.Step, run.Outcome) error
}

// jobs holds the stages of flows. The other gates need no step of their own.
var jobs = map[flow.Job]handler{
	flow.Judging:   {(*worker).judge, foldVerdict},
	flow.Drafting:  {(*worker).draft, foldDraft},
	flow.Composing: {(*worker).propose, foldProposal},
	flow.Writing:   {(*worker).write, foldWork},
	flow.Reviewing: {(*worker).review, foldReview},
	flow.Authoring: {(*worker).author, foldResult},
	flow.Command:   {(*worker).command, foldResult},
	flow.Red:       {(*worker).red, foldResult},
}

// ownSteps holds the steps that the bot orders in every flow.
var ownSteps = map[flow.Name]handler{
	flow.Split:       {(*worker).split, foldSplit},
	flow.Fix:         {(*worker).fix, foldFix},
	flow.Resolve:     {(*worker).resolve, foldResolve},
	flow.TrunkGate:   {(*worker).gate, foldGate},
	flow.Gate:        {(*worker).gate, foldGate},
	flow.FinalGate:   {(*worker).gate, foldGate},
	flow.Blame:       {(*worker).blame, foldBlame},
	flow.Proofs:      {(*worker).prove, foldSeen},
	flow.TestChanges: {(*worker).consent, foldSeen},
}

func handlerOf(r *run.Run, step run.Step) handler {
	if stage := r.Flow.Stage(step.Stage); stage != nil {
		return jobs[stage.Job]
	}
	return ownSteps[step.Stage]
}

// These bound what one answer adds to a run's state, and to later briefs.
const (
	maxArtifact = 64 << 10
	maxFindings = 50
)

func (w *worker) review(ctx context.Context) error {
	if w.run.Flow.Stage(w.step.Stage).Verifies {
		return w.verify(ctx)
	}
	review, err := w.ask[agent.Review](ctx)
	return cmp.Or(err, w.takeFindings(review.Findings))
}

func (w *worker) takeFindings(remarks []run.Remark) error {
	if len(remarks) > maxFindings {
		return &agent.Failure{Cause: fmt.Errorf("there are %d findings: report at most the %d that matter most", len(remarks), maxFindings)}
	}
	for _, remark := range remarks {
		w.outcome.Findings = append(w.outcome.Findings, run.Finding{Remark: remark, Stage: w.step.Stage})
	}
	return nil
}

func (w *worker) author(ctx context.Context) error {
	answer, err := w.ask[agent.Document](ctx)
	switch w.outcome.Document = strings.TrimSpace(answer.Text); {
	case err != nil:
		return err
	case w.outcome.Document == "":
		return &agent.Failure{Cause: errors.New("the document is empty")}
	case len(w.outcome.Document) > maxArtifact:
		w.outcome.Document = ""
		return &agent.Failure{Cause: fmt.Errorf("the document is larger than %d KiB", maxArtifact>>10)}
	}
	return nil
}

func (w *worker) command(ctx context.Context) (err error) {
	setup, command := w.run.Settings.Setup, w.run.Flow.Stage(w.step.Stage).Command
	if w.outcome.Gate, err = gate.Once(ctx, w.source, w.step.Base, setup, command); err == nil && !w.outcome.Gate.Passed() {
		w.outcome.Points = []run.Point{{From: w.step.Stage, Text: w.outcome.Gate.Failed().String()}}
	}
	return err
}

// red wants the test command to fail, and not the set-up before it.
func (w *worker) red(ctx context.Context) (err error) {
	commands := w.run.Settings.Commands
	if w.outcome.Gate, err = gate.Once(ctx, w.source, w.step.Base, commands.Setup, commands.Test); err != nil {
		return err
	}
	if failed := w.outcome.Gate.Failed(); failed == nil {
		w.outcome.Points = []run.Point{{From: w.step.Stage, Text: "`" + commands.Test + "` passes already, so no test shows what is missing."}}
	} else if failed.Command != commands.Test {
		w.outcome.Points = []run.Point{{From: w.step.Stage, Text: failed.String()}}
	}
	return nil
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
