package store

import (
	"context"
	"database/sql"
	"time"

	"wavestack/pipeline/run"
)

// Ready checks that a transaction gets its turn, as each write must.
func (s *Store) Ready(ctx context.Context) error {
	return s.transactOnce(ctx, func(*sql.Tx) error { return nil })
}

// RunsByPhase counts all runs.
func (s *Store) RunsByPhase(ctx context.Context) (map[run.Phase]int, error) {
	return s.totals[run.Phase, int](ctx, `SELECT phase, count(*) FROM runs GROUP BY phase`)
}

// SpendByRepository sums the dollars that have ever been spent.
func (s *Store) SpendByRepository(ctx context.Context) (map[run.RepoKey]float64, error) {
	return s.totals[run.RepoKey, float64](ctx, `SELECT repository, sum(usd) FROM spend GROUP BY repository`)
}

func (s *Store) totals[Key comparable, Total any](ctx context.Context, query string) (map[Key]Total, error) {
	all := map[Key]Total{}
	rows, err := s.db.QueryContext(ctx, query)
	_, err = collect(rows, err, func(rows *sql.Rows, key *Key) error {
		var total Total
		err := rows.Scan(key, &total)
		all[*key] = total
		return err
	})
	return all, err
}

// Backlog is the work in one queue, on all servers.
type Backlog struct {
	Queue string
	// Resting work has failed, and waits for its next try.
	Running, Waiting, Resting int
	// LongestWait is that of the work that is Waiting.
	LongestWait time.Duration
}

// Backlogs describes each queue.
func (s *Store) Backlogs(ctx context.Context) ([]Backlog, error) {
	backlogs := []Backlog{{Queue: threadQueue}, {Queue: stepQueue}}
	for i := range backlogs {
		b, wait := &backlogs[i], int64(0)
		err := s.db.QueryRowContext(ctx, `SELECT count(*) FILTER (WHERE held), count(*) FILTER (WHERE closed_until = 0),
			count(*) FILTER (WHERE closed_until > 0 AND NOT held), coalesce(`+now+` - min(queued_at) FILTER (WHERE closed_until = 0), 0)
			FROM leases WHERE wanted > done AND (step > 0) = $1`, b.Queue == stepQueue).Scan(&b.Running, &b.Waiting, &b.Resting, &wait)
		if err != nil {
			return nil, err
		}
		b.LongestWait = time.Duration(wait) * time.Millisecond
	}
	return backlogs, nil
}
