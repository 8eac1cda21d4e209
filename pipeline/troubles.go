package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

// endure returns an error with which the session should be tried again. One that has had
// its tries goes to giveUp instead, so that it does not hold up all that comes after it.
func (s *Session) endure(ctx context.Context, do func() error, giveUp func(error)) error {
	err := s.Store.Shield(s.lease, do)
	if err == nil {
		return nil
	}
	if again := s.passing(ctx, s.lease, err); again != nil {
		return again
	}
	giveUp(err)
	return nil
}

// Try makes a change to the run. If an error will not pass, the change and its replies are taken back, and giveUp is told why.
func (s *Session) Try(ctx context.Context, change func() error, giveUp func(cause string)) error {
	r, outbox, told := s.Run, s.Thread.Outbox, s.Thread.Told
	before, err := json.Marshal(r)
	if err != nil {
		return err
	}
	var restored error
	err = s.endure(ctx, change, func(cause error) {
		s.Log.Error("giving up", "issue", s.lease.Thread().String(), "error", cause)
		if s.Run, s.Thread.Outbox, s.Thread.Told = r, outbox, told; r != nil {
			*r = run.Run{}
			restored = json.Unmarshal(before, r)
		}
		giveUp(s.Leaks.Redact(cause.Error()))
	})
	return cmp.Or(err, restored)
}

// attempt does a chore. An error that will not pass parks the run, as it was before the chore.
func (s *Session) attempt(ctx context.Context, what chore, do action) error {
	return s.Try(ctx, func() error {
		err := do(s, ctx)
		if errors.Is(err, git.ErrStale) {
			what, err = observeStack, s.observe(ctx)
		}
		if err == nil {
			return nil
		}
		err = fmt.Errorf("%s: %w", what, err)
		if s.Run.Fault != "" { // it has had its tries, and more would keep each command waiting
			err = fault{s.Excuse(ctx, err)}
		}
		return err
	}, func(cause string) { s.Run.Fault = cause })
}

// Read takes in what the forge has. While a part cannot be read the run is parked, since a person's word may be in it.
// What was read before that part counts.
func (s *Session) Read(ctx context.Context, read func() error) error {
	var unread string
	err := s.endure(ctx, read, func(err error) { s.Unfinished, unread = cmp.Or(s.Unfinished, err), s.Leaks.Redact(err.Error()) })
	if s.Run.Live() {
		s.Run.Unread = unread
	}
	return err
}

// display writes something that only informs people. The run goes on while the forge refuses it.
func (s *Session) display(ctx context.Context, write func() error) error {
	return s.endure(ctx, func() error { return unlessGone(write()) }, func(err error) { s.Unfinished = cmp.Or(s.Unfinished, err) })
}
