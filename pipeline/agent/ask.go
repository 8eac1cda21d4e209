package agent

import (
	"cmp"
	"context"
	"encoding/json"

	"wavestack/config"
)

// Session is one call of an agent.
type Session struct {
	Agent *Agent
	Box   Box
	// Keep stores the brief before the agent gets it.
	Keep func(ctx context.Context, brief string) error
	// CostUSD is what the call cost, also if it failed.
	CostUSD float64
}

// Failure is a call that ended with no answer that can be used.
type Failure struct{ Cause error }

func (f *Failure) Error() string { return f.Cause.Error() }

// Ask gives the agent a brief, and returns its answer.
func Ask[Answer any](ctx context.Context, s *Session, brief Brief) (Answer, error) {
	var answer Answer
	schema, err := schemaOf[Answer]()
	if err != nil {
		return answer, err
	}
	text, err := brief.write(s.Box, schema.text)
	if err == nil {
		err = s.Keep(ctx, text)
	}
	if err != nil {
		return answer, err
	}
	step, limits := brief.Step, brief.Settings.Limits
	result, err := s.Agent.Run(ctx, s.Box, Call{
		Brief: text, Schema: schema.text, Stage: string(step.Stage), Subject: step.Subject, Round: step.Round, Issue: int64(brief.Issue.Number),
		SpecPath: brief.SpecPath, Writes: brief.Writes(), Model: s.Agent.Models[config.Execution].Preferred, BudgetUSD: limits.CallUSD, Timeout: limits.AgentTimeout,
	})
	if s.CostUSD += result.CostUSD; err == nil {
		err = cmp.Or(schema.check(result.Answer), json.Unmarshal(result.Answer, &answer))
	}
	if err != nil {
		var none Answer // a misfit may have been read in part
		return none, cmp.Or[error](context.Cause(ctx), &Failure{err})
	}
	return answer, nil
}
