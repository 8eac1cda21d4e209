package store

import (
	"testing"
	"time"

	"wavestack/config"
	"wavestack/pipeline/run"
)

func TestSpendAddsUpByRunAndByARepositorysDay(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx, today := openAt(t, db), t.Context(), time.Now()
		must(t, s.Charge(ctx, repo, "run", 1, today.Add(-24*time.Hour)))
		must(t, s.Charge(ctx, repo, "run", 0.25, today))
		must(t, s.Charge(ctx, repo, "run", 0.5, today))
		must(t, s.Charge(ctx, repo, "sibling", 2, today))
		must(t, s.Charge(ctx, "other", "stranger", 4, today))
		for id, want := range map[run.ID]run.Spent{"run": {CostUSD: 1.75, DayUSD: 2.75}, "new": {DayUSD: 2.75}} {
			if got, err := s.Spent(ctx, repo, id, today); err != nil || got != want {
				t.Errorf("%s has spent %+v, %v", id, got, err)
			}
		}
	})
}
