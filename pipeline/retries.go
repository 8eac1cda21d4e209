package pipeline

import (
	"context"
	"errors"
	"fmt"

	"wavestack/forge"
	"wavestack/pipeline/store"
)

// errorTries is how often work that ends in an error is tried before a person is called. The store spreads them over half a minute.
const errorTries = 3

// fault is an error that trying again will not mend.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// passing returns the error with which the work should be tried again, or nil if a person is needed.
func (r *Repository) passing(ctx context.Context, lease store.Lease, err error) error {
	if _, final := errors.AsType[fault](err); final && !blameless(ctx, err) {
		return nil
	}
	if err = r.Excuse(ctx, err); blameless(ctx, err) || lease.Failures+1 < errorTries {
		return err
	}
	return nil
}

// Excuse marks an error as an outage if the database or the whole repository is out of reach, as with an
// expired token. No person could be called then, so the work waits, and goes on by itself afterwards.
func (r *Repository) Excuse(ctx context.Context, err error) error {
	if err == nil || blameless(ctx, err) {
		return err
	}
	cause := r.Store.Ping(ctx)
	if cause == nil {
		_, cause = r.Describe(ctx)
	}
	if cause != nil {
		return fmt.Errorf("%w: %s", store.ErrOutage, cause.Error()) // its kind is dropped, so that nothing is taken for deleted
	}
	return err
}

// unlessDeleted is unlessGone, but for a forge that finds nothing because it hides the whole repository.
func (r *Repository) unlessDeleted(ctx context.Context, err error) error {
	if errors.Is(err, forge.ErrNotFound) {
		return unlessGone(r.Excuse(ctx, err))
	}
	return err
}

func blameless(ctx context.Context, err error) bool {
	return ctx.Err() != nil || errors.Is(err, forge.ErrUnavailable) || errors.Is(err, store.ErrOutage) || errors.Is(err, store.ErrLeaseLost)
}
