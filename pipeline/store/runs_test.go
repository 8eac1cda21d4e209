package store

import (
	"testing"
	"time"

	"wavestack/config"
	"wavestack/pipeline/run"
)

func TestEachListOfRunsCountsTheCallsThatAreUnderWay(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx, thread := openAt(t, db), t.Context(), run.ThreadKey{Repo: repo, Number: 1}
		wantSteps(t, s, repo, thread.Number, 0, 1)
		must(t, s.Charge(ctx, repo, run.ID(thread.String()), 0.25, time.Now()))
		listed, err := s.ListRuns(ctx, 1)
		must(t, err)
		runs, err := s.Runs(ctx, thread)
		must(t, err)
		if listed[0].Run.CostUSD != 0.25 || runs[0].CostUSD != 0.25 {
			t.Errorf("the run has cost %v and %v, want 0.25", listed[0].Run.CostUSD, runs[0].CostUSD)
		}
	})
}
