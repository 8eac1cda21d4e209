package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

const (
	leaseTime = 30 * time.Second
	heartbeat = 5 * time.Second
)

// ErrLeaseLost means that the work is no longer wanted from this worker.
var ErrLeaseLost = errors.New("the lease was lost")

// Lease is the right to do one piece of work.
type Lease struct {
	job
	// Failures counts the errors in a row that were not the forge's being unavailable.
	Failures int

	epoch, wanted int64
}

// Thread names the thread that the work belongs to.
func (l Lease) Thread() run.ThreadKey { return run.ThreadKey{Repo: l.Repo, Number: l.Number} }

const thisLease = "repository = $1 AND number = $2 AND step = $3"

func (s *Store) work(ctx context.Context, j job) error {
	l := Lease{job: j}
	err := s.db.QueryRowContext(ctx, `UPDATE leases SET epoch = epoch + 1, closed_until = $4
		WHERE `+thisLease+` AND wanted > done AND closed_until = 0 RETURNING epoch, wanted, failures`,
		j.Repo, j.Number, j.Step, time.Now().Add(leaseTime).UnixMilli()).Scan(&l.epoch, &l.wanted, &l.Failures)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	err = s.hold(ctx, l)
	if ctx.Err() != nil { // the server is stopping
		return nil
	}
	if err != nil && !errors.Is(err, ErrLeaseLost) {
		s.log.Warn("will try again", "issue", l.Thread().String(), "error", err)
	}
	if err := s.release(ctx, l, err); !errors.Is(err, ErrLeaseLost) {
		return err
	}
	return nil
}

// hold runs the lease's handler, and keeps the lease alive meanwhile.
func (s *Store) hold(ctx context.Context, l Lease) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // one run's bug must not end the others
			s.log.Error("panic", "issue", l.Thread().String(), "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in wavestack: %v", cause)
		}
	}()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() {
		for tick := time.Tick(heartbeat); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				if err := s.asHolder(ctx, l, func(*sql.Tx) error { return nil }); errors.Is(err, ErrLeaseLost) {
					stop(err)
				}
			}
		}
	}()
	if l.Step == 0 {
		return s.handlers.Thread(ctx, l)
	}
	s.mu.Lock()
	s.stops[l.Step] = stop
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.stops, l.Step)
	}()
	return s.handlers.Step(ctx, l)
}

// asHolder runs a transaction if the lease is still l's, and renews it.
func (s *Store) asHolder(ctx context.Context, l Lease, do func(*sql.Tx) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, `UPDATE leases SET closed_until = $4
			WHERE `+thisLease+` AND epoch = $5 AND closed_until > 0 RETURNING epoch`,
			l.Repo, l.Number, l.Step, time.Now().Add(leaseTime).UnixMilli(), l.epoch).Scan(new(int64))
		if errors.Is(err, sql.ErrNoRows) {
			return ErrLeaseLost
		}
		if err != nil {
			return err
		}
		return do(tx)
	})
}

// release ends a claim. After a failure the lease rests, for longer each time.
func (s *Store) release(ctx context.Context, l Lease, failure error) error {
	return s.asHolder(ctx, l, func(tx *sql.Tx) error {
		if failure != nil {
			failures, rest := l.Failures+1, min(time.Second<<min(l.Failures, 10), time.Minute)
			if errors.Is(failure, forge.ErrUnavailable) {
				failures, rest = l.Failures, 5*time.Second
			}
			// A resting lease is closed like a held one, so only a new epoch ends this holder's right to write.
			_, err := tx.ExecContext(ctx, `UPDATE leases SET epoch = epoch + 1, closed_until = $4, failures = $5 WHERE `+thisLease,
				l.Repo, l.Number, l.Step, time.Now().Add(rest).UnixMilli(), failures)
			return err
		}
		var again bool
		var priority int
		err := tx.QueryRowContext(ctx, `UPDATE leases SET done = $4, closed_until = 0, failures = 0
			WHERE `+thisLease+` RETURNING wanted > done, priority`, l.Repo, l.Number, l.Step, l.wanted).Scan(&again, &priority)
		if err != nil || !again {
			return err
		}
		return s.enqueue(ctx, tx, l.job, priority)
	})
}
