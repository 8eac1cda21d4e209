package pipeline

import (
	"context"
	"time"

	"wavestack/pipeline/steplog"
	"wavestack/pipeline/store"
)

// openLog starts the log of a lease's step. A piece that the database does not take in time is lost.
func (r *Repository) openLog(ctx context.Context, lease store.Lease) *steplog.Log {
	started := time.Now()
	return steplog.Open(r.Leaks, func(piece string) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second) // the end of a step that was stopped is wanted too
		defer cancel()
		if err := r.Store.AppendLog(ctx, lease.Step, started, piece); err != nil {
			r.Log.Debug("store a log", "issue", lease.Thread().String(), "step", lease.Step, "error", err)
		}
	})
}
