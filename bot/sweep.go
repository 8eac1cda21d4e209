package bot

import (
	"context"
	"time"

	"wavestack/forge"
)

// keepSweeping finds what no webhook brought.
func (r *repository) keepSweeping(ctx context.Context) {
	for tick := time.Tick(r.Settings.SweepInterval); ; {
		if err := r.sweep(ctx); err != nil && ctx.Err() == nil {
			r.Log.Warn("sweep", "repository", r.Key, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
	}
}

// sweep goes by the forge's clock. Its times are whole seconds, so the newest
// second is read twice: once more after it is certainly over.
func (r *repository) sweep(ctx context.Context) error {
	from := r.progress.SweptTo.Truncate(time.Second)
	issues, err := r.Updated(ctx, from, "")
	if err != nil {
		return err
	}
	to := from
	var changed []forge.Number
	for _, issue := range issues {
		changed = append(changed, issue.Number)
		if issue.Updated.After(to) {
			to = issue.Updated
		}
	}
	if len(issues) > 0 && to.Equal(from) {
		to = to.Add(time.Second)
	}
	if err := r.Store.Sweep(ctx, r.Key, changed, to); err != nil {
		return err
	}
	r.progress.SweptTo = to
	return nil
}
