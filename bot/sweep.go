package bot

import (
	"context"
	"errors"
	"time"
)

// keepSweeping finds what no webhook brought. Each server sweeps at its start, and later only if no other has just done so.
func (r *repository) keepSweeping(ctx context.Context) {
	var pause time.Duration
	for range every(ctx, r.Settings.SweepInterval) {
		if err := r.sweep(ctx, pause); err != nil && ctx.Err() == nil {
			r.Log.Warn("sweep", "repository", r.Key, "error", err)
		}
		pause = r.Settings.SweepInterval * 3 / 4
	}
}

// sweep lists only the issues that changed lately, so old ones cost nothing.
func (r *repository) sweep(ctx context.Context, pause time.Duration) error {
	from, due, err := r.Store.BeginSweep(ctx, r.Key, pause)
	if !due {
		return err
	}
	issues, err := r.Updated(ctx, from.Truncate(time.Second), "")
	if err == nil {
		err = errors.Join(r.Store.Sweep(ctx, r.Key, issues), r.closeDoubledTickets(ctx, issues))
	}
	if !r.checked {
		err = errors.Join(err, r.check(ctx))
	}
	if err == nil && r.unlisted {
		err = r.listBacklog(ctx)
	}
	return err
}
