package pipeline

import (
	"context"
	"errors"
	"time"

	"wavestack/pipeline/agent"
	"wavestack/pipeline/run"
)

var errCapSpent = errors.New("the run, or the repository for today, has spent all that it may")

// account holds one call to the caps of its run and its repository.
type account struct {
	*worker
	charged float64
}

func (a *account) Check(ctx context.Context) error {
	spent, err := a.Store.Spent(ctx, a.Key, a.run.ID, time.Now())
	if err == nil && a.run.CapReached(spent) != nil {
		return errCapSpent
	}
	return err
}

func (a *account) Charge(ctx context.Context, usd float64) error {
	err := a.Store.Charge(ctx, a.Key, a.run.ID, usd, time.Now())
	if err == nil {
		a.charged += usd
	}
	return err
}

// settle charges what the agent reports beyond what was metered.
func (a *account) settle(ctx context.Context, totalUSD float64) error {
	if totalUSD <= a.charged {
		return nil
	}
	return a.Charge(context.WithoutCancel(ctx), totalUSD-a.charged)
}

func (s *Session) readSpend(ctx context.Context) (err error) {
	s.Run.Spent, err = s.Store.Spent(ctx, s.Key, s.Run.ID, time.Now())
	return err
}

func excuseFor(err error) run.Excuse {
	switch {
	case errors.As(err, new(*agent.Unavailable)):
		return run.ModelDown
	case errors.As(err, new(*agent.Refused)):
		return run.KeyRefused
	case errors.As(err, new(*agent.OverBudget)):
		return run.CallSpent
	case errors.Is(err, errCapSpent):
		return run.CapSpent
	}
	return ""
}
