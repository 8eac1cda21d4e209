package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/report"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

func (w *worker) judge(ctx context.Context) error {
	if w.run.Extension != nil {
		return w.scopeExtension(ctx)
	}
	var judgement agent.Weighing
	var err error
	if w.run.Flow.Stage(flow.Readiness).Advises {
		judgement, err = w.ask[agent.Weighing](ctx)
	} else {
		judgement.Judgement, err = w.ask[agent.Judgement](ctx)
	}
	if err != nil {
		return err
	}
	if !judgement.Ready && len(judgement.Gaps) == 0 {
		return &agent.Failure{Cause: errors.New("the spec was called not ready, but no gap was named")}
	}
	if judgement.Advice.Stops() && len(judgement.Advice.Reasons)+len(judgement.Gaps) == 0 {
		return &agent.Failure{Cause: fmt.Errorf("the advice is %q, but no reason was given", judgement.Advice.Stance)}
	}
	r := w.run
	verdict := &run.Verdict{Question: w.step.Input, Gaps: judgement.Gaps, Advice: judgement.Advice}
	if len(r.Spec.Document.Criteria) == 0 {
		if r.Settings.Readiness == config.Infer {
			verdict.Derived = nonBlank(judgement.Derived)
		}
		if len(verdict.Derived) > run.MaxCriteria {
			return &agent.Failure{Cause: fmt.Errorf("%d criteria were derived, and the limit is %d", len(verdict.Derived), run.MaxCriteria)}
		}
		if len(verdict.Derived)+len(verdict.Gaps) == 0 {
			verdict.Gaps = []run.Gap{{
				Where: "The whole spec", Problem: "It has no acceptance criteria.",
				Remedy: `Add an "Acceptance criteria" heading, with a list of what must hold when the work is done.`,
			}}
		}
	}
	w.outcome.Verdict = verdict
	return nil
}

func foldVerdict(r *run.Run, _ run.Step, o run.Outcome) error {
	if len(o.Verdict.Questions) > 0 {
		r.Extension.Questions = o.Verdict.Questions
	} else {
		r.Verdict = o.Verdict
	}
	return nil
}

func (w *worker) draft(ctx context.Context) error {
	draft, err := w.ask[run.Draft](ctx)
	w.outcome.Draft = &draft
	return err
}

func foldDraft(r *run.Run, step run.Step, o run.Outcome) error {
	var leaves []plan.Leaf
	if len(o.Draft.Tasks) > 0 || len(r.Tasks) == 0 { // after a replan, all may be built already
		var err error
		if leaves, err = plan.Schedule(o.Draft.Tasks); err != nil {
			return err
		}
	}
	known := slices.DeleteFunc(r.Criteria(), r.Inherited)
	if err := errors.Join(checkSize(r, leaves), plan.CheckCoverage(leaves, idsOf(r.Unowned()), idsOf(known))); err != nil {
		return err
	}
	// The title goes into briefs, so the issue's own will do only if it is part of the spec. A stranger may have written it.
	title := cmp.Or(r.Spec.Document.Title, "build "+r.Issue.Number.String())
	if r.Spec.TitleLines > 0 {
		title = r.Issue.Title
	}
	o.Draft.Type, o.Draft.Title = cmp.Or(o.Draft.Type, "feat"), cmp.Or(strings.TrimSpace(o.Draft.Title), title)
	r.Planning.Draft, o.Document = o.Draft, agent.Design(o.Draft)
	return foldResult(r, step, o)
}

func (w *worker) propose(ctx context.Context) error {
	proposal, err := w.ask[run.Proposal](ctx)
	w.outcome.Proposal = &proposal
	return err
}

// foldProposal reads the spec as it will be posted, so that the bot never offers one that it would refuse.
func foldProposal(r *run.Run, step run.Step, o run.Outcome) error {
	r.Planning.Proposal = o.Proposal
	if err := report.CheckProposal(r); err != nil {
		return err
	}
	return foldResult(r, step, o)
}

func checkSize(r *run.Run, leaves []plan.Leaf) error {
	if limit := r.Settings.Limits.Tasks; len(leaves) > limit {
		return fmt.Errorf("the plan has %d leaf tasks, and the limit is %d", len(leaves), limit)
	}
	return checkBounds(r.Extension, leaves)
}

func idsOf(criteria []spec.Criterion) []spec.CriterionID {
	ids := make([]spec.CriterionID, len(criteria))
	for i, criterion := range criteria {
		ids[i] = criterion.ID
	}
	return ids
}

func (w *worker) split(ctx context.Context) error {
	split, err := w.ask[agent.Split](ctx)
	w.outcome.Parts = split.Tasks
	return err
}

func foldSplit(r *run.Run, step run.Step, o run.Outcome) error {
	draft := r.Planning.Draft
	if len(o.Parts) == 0 { // it cannot be split
		r.Attempts(step).Failures = run.SplitTries
		return nil
	}
	tasks, err := plan.Split(draft.Tasks, draft.Task(plan.ID(step.Subject)), o.Parts)
	if err = cmp.Or(err, checkSize(r, (&run.Draft{Tasks: tasks}).Leaves())); err == nil {
		draft.Tasks = tasks
	}
	return err
}

// adoptPlan turns the draft's leaves into tasks, in waves after those that are built.
func (s *Session) adoptPlan(ctx context.Context) (err error) {
	r, draft := s.Run, s.Run.Planning.Draft
	wire(draft, r.Planning.Review.Wires)
	leaves := draft.Leaves()
	var prefix plan.ID
	if slices.ContainsFunc(leaves, func(leaf plan.Leaf) bool { return r.Task(leaf.ID) != nil }) {
		prefix = plan.ID(fmt.Sprintf("r%d-", r.Spec.Version))
	}
	for _, leaf := range leaves {
		wires := slices.DeleteFunc(slices.Clone(r.Planning.Review.Wires), func(w rules.Wire) bool { return w.Task != leaf.ID })
		leaf.ID, leaf.Wave = prefix+leaf.ID, leaf.Wave+len(r.Waves)
		for i := range leaf.Needs {
			leaf.Needs[i] = prefix + leaf.Needs[i]
		}
		t := &run.Task{Leaf: leaf, Owns: r.CriteriaOf(leaf.Task), Wires: wires}
		for _, c := range t.Owns {
			r.Mark(c, draft.Showing(c.ID))
		}
		t.At, r.Tasks = r.Flow.Entry(flow.EachTask), append(r.Tasks, t)
	}
	r.Planning.Adopted, r.Foreseen = true, append(r.Foreseen, draft.ChangedTests...)
	r.Collisions, err = s.collisions(ctx)
	return err
}
