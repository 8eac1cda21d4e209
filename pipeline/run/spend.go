package run

import (
	"cmp"
	"fmt"
	"slices"

	"wavestack/pipeline/flow"
)

// Spent is what a run has cost, and what its repository has spent today.
type Spent struct {
	CostUSD float64 `json:"cost_usd,omitempty"`
	DayUSD  float64 `json:"day_usd,omitempty"`
}

// Budget is the most that the run may spend.
func (r *Run) Budget() float64 { return cmp.Or(r.BudgetUSD, r.Settings.Limits.RunUSD) }

// CapReached returns the park that these sums lead to, or nil.
func (r *Run) CapReached(spent Spent) *Park {
	const share = "$%.2f of its $%.2f"
	switch daily := r.Settings.Limits.DayUSD; {
	case spent.CostUSD >= r.Budget():
		return &Park{Cause: OverBudget, Subject: fmt.Sprintf(share, spent.CostUSD, r.Budget())}
	case spent.DayUSD >= daily && !r.PastDailyCap:
		return &Park{Cause: OverDailyCap, Subject: fmt.Sprintf(share, spent.DayUSD, daily)}
	}
	return nil
}

// RaiseBudget gives the run a cap of its own. One that waits for the next day goes on under that alone.
func (r *Run) RaiseBudget(usd float64) {
	r.BudgetUSD = usd
	r.PastDailyCap = r.PastDailyCap || slices.ContainsFunc(r.Parks, func(p Park) bool { return p.Cause == OverDailyCap })
}

// CallsToCome counts the agent calls that the plan's unfinished parts need if nothing fails.
func (r *Run) CallsToCome() (calls int) {
	for _, t := range r.Tasks {
		if !t.Done() {
			calls += r.Flow.Calls(flow.EachTask)
		}
	}
	if next := r.NextWave(); next > 0 {
		calls += (r.LastWave()-next+1)*r.Flow.Calls(flow.EachWave) + r.Flow.Calls(flow.FinishedStack)
	}
	return calls
}
