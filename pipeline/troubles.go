package pipeline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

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
	var failure error
	return s.Try(ctx, func() error {
		if failure = do(s, ctx); errors.Is(failure, git.ErrStale) {
			what, failure = observeStack, s.observe(ctx)
		}
		if failure == nil {
			return nil
		}
		failure = fmt.Errorf("%s: %w", what, failure)
		if s.Run.Fault != "" { // it has had its tries, and more would keep each command waiting
			return fault{s.Excuse(ctx, failure)}
		}
		return failure
	}, func(cause string) {
		if errors.Is(failure, git.ErrUnreachable) && !s.Run.CalledOff() {
			s.await(failure)
		} else {
			s.Run.Fault = cause
		}
	})
}

// Read takes in a part of what the forge has. While it cannot, the run is parked, since a person's word may be in that part.
func (s *Session) Read(ctx context.Context, read func(context.Context) error) error {
	return s.endure(ctx, func() error { return read(ctx) }, s.await)
}

// await parks the run until a look at the forge no longer meets the error.
func (s *Session) await(err error) {
	if s.Unfinished = cmp.Or(s.Unfinished, err); s.Run.Live() {
		s.Run.Unreached = s.Leaks.Redact(s.Unfinished.Error())
	}
}

// Display writes something that only informs people. If the forge refuses it, the run goes on, and it is tried again later.
func (s *Session) Display(ctx context.Context, write func() error) error {
	err := unlessGone(s.Excuse(ctx, s.Store.Shield(s.lease, write)))
	if err == nil || blameless(ctx, err) {
		return err
	}
	s.Log.Warn("a write was refused, and waits", "issue", s.lease.Thread().String(), "error", err)
	s.refused = true
	return nil
}

// planRetry wakes the thread for what was refused, ever less often.
func (s *Session) planRetry(ctx context.Context) error {
	switch retry := &s.Thread.Retry; {
	case s.refused && time.Now().After(retry.At):
		retry.Since = cmp.Or(retry.Since, time.Now().UTC())
		wait := min(time.Second+time.Since(retry.Since)/2, time.Hour)
		retry.At = time.Now().UTC().Add(wait)
		s.Store.WakeAfter(ctx, s.lease, wait)
	case !s.refused && !retry.At.IsZero():
		*retry = run.Retry{}
	default:
		return nil
	}
	return s.save(ctx)
}
