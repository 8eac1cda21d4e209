package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/pipeline/agent"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// scopeExtension takes the place of the readiness check: it asks the extension's questions, or else writes its criteria.
func (w *worker) scopeExtension(ctx context.Context) error {
	verdict := &run.Verdict{Question: w.step.Input}
	w.outcome.Verdict = verdict
	if w.run.Extension.Asks() {
		inquiry, err := w.ask[agent.Inquiry](ctx)
		if verdict.Questions = nonBlank(inquiry.Questions); err == nil && (len(verdict.Questions) < 2 || len(verdict.Questions) > 3) {
			err = &agent.Failure{Cause: fmt.Errorf("ask two or three questions, not %d", len(verdict.Questions))}
		}
		return err
	}
	addition, err := w.ask[agent.Addition](ctx)
	switch verdict.Derived = nonBlank(addition.Criteria); {
	case err != nil:
		return err
	case len(verdict.Derived) == 0:
		return &agent.Failure{Cause: errors.New("the extension needs at least one new criterion")}
	case len(verdict.Derived)+len(w.run.Extension.Criteria) > run.MaxCriteria:
		return &agent.Failure{Cause: fmt.Errorf("a spec can have at most %d criteria", run.MaxCriteria)}
	}
	return nil
}

func nonBlank(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" })
}

// checkBounds holds an extension's plan to its weight.
func checkBounds(e *run.Extension, leaves []plan.Leaf) error {
	switch tasks, waves := e.Bounds(); {
	case tasks > 0 && len(leaves) > tasks:
		return fmt.Errorf("the plan has %d tasks, and a %s extension can have at most %d", len(leaves), e.Weight, tasks)
	case waves > 0 && len(leaves) > 0 && leaves[len(leaves)-1].Wave > waves:
		return fmt.Errorf("the plan takes %d waves, and a %s extension can have at most %d", leaves[len(leaves)-1].Wave, e.Weight, waves)
	}
	return nil
}
