package store

import (
	"context"
	"errors"
	"time"
)

// Prune deletes the webhooks and logs that are older than age, and the commits of the runs
// that have been over for so long. Runs, briefs and outcomes are evidence, and stay.
func (s *Store) Prune(ctx context.Context, age time.Duration) error {
	_, deliveries := s.db.ExecContext(ctx, `DELETE FROM deliveries WHERE received_at < `+now+` - $1`, age.Milliseconds())
	_, bundles := s.db.ExecContext(ctx, `DELETE FROM bundles WHERE run IN (SELECT id FROM runs WHERE ended_at < `+now+` - $1)`, age.Milliseconds())
	_, logs := s.db.ExecContext(ctx, `DELETE FROM logs WHERE started_at < `+now+` - $1`, age.Milliseconds())
	_, refusals := s.db.ExecContext(ctx, `DELETE FROM refusals WHERE last_at < `+now+` - $1`, age.Milliseconds())
	return errors.Join(deliveries, bundles, logs, refusals)
}
