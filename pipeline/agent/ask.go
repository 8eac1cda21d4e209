package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"io"

	"wavestack/internal/sandbox/meter"
)

// Session is one call of an agent.
type Session struct {
	Agent *Agent
	Box   Box
	// Keep stores the brief before the agent gets it.
	Keep func(ctx context.Context, brief string) error
	// Account is charged as the call goes on.
	Account meter.Account
	// Log is told what the agent says and does.
	Log io.Writer
	// Spent is what the call used, also if it failed.
	Spent Result
	// BriefTokens is about how large the step's own part of the brief was.
	BriefTokens int
}

// Failure is a call that ended with no answer that can be used.
type Failure struct{ Cause error }

func (f *Failure) Error() string { return f.Cause.Error() }

func (f *Failure) Unwrap() error { return f.Cause }

// Ask gives the agent a brief, and returns its answer.
func (s *Session) Ask[Answer any](ctx context.Context, brief Brief) (Answer, error) {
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
	s.BriefTokens = brief.ownTokens()
	step, limits := brief.Step, brief.Settings.Limits
	result, err := s.Agent.Run(ctx, s.Box, Call{
		Brief: text, Schema: schema.text, Stage: step.Stage, Role: brief.Casting.Role, Subject: step.Subject, Round: step.Round,
		Issue: brief.Issue.Number, SpecPath: brief.SpecPath, Writes: brief.Writes(), Model: brief.Casting.Model,
		BudgetUSD: limits.CallUSD, Account: s.Account, Timeout: limits.AgentTimeout, Log: s.Log,
	})
	if s.Spent = result; err == nil {
		err = cmp.Or(schema.check(result.Answer), json.Unmarshal(result.Answer, &answer))
	}
	if err != nil {
		var none Answer // a misfit may have been read in part
		return none, cmp.Or[error](context.Cause(ctx), &Failure{err})
	}
	return answer, nil
}
