package store

import (
	"context"
	"database/sql"
	"time"

	"wavestack/pipeline/run"
)

func dayOf(now time.Time) string { return now.UTC().Format(time.DateOnly) }

// Charge adds to what a run has spent. It needs no lease: the money is gone, whoever holds that now.
func (s *Store) Charge(ctx context.Context, repo run.RepoKey, id run.ID, usd float64, now time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO spend (repository, day, run, usd) VALUES ($1, $2, $3, $4)
			ON CONFLICT (repository, day, run) DO UPDATE SET usd = spend.usd + excluded.usd`, repo, dayOf(now), id, usd)
		return err
	})
}

// Spent returns what a run has spent in all, and its repository on this day.
func (s *Store) Spent(ctx context.Context, repo run.RepoKey, id run.ID, now time.Time) (spent run.Spent, err error) {
	err = s.patiently(ctx, func() error { // an agent waits on the answer
		return s.db.QueryRowContext(ctx, `SELECT
		(SELECT coalesce(sum(usd), 0) FROM spend WHERE run = $1),
		(SELECT coalesce(sum(usd), 0) FROM spend WHERE repository = $2 AND day = $3)`, id, repo, dayOf(now)).Scan(&spent.CostUSD, &spent.DayUSD)
	})
	return spent, err
}
