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
	// leaseTime is how long the work of a dead server lies still.
	leaseTime = 8 * time.Second
	heartbeat = time.Second
	// writeTime is how long after its last renewal a holder may still write to the forge, which cannot be fenced.
	writeTime = leaseTime - 2*time.Second
)

// ErrLeaseLost means that the work is no longer wanted from this worker.
var ErrLeaseLost = errors.New("the lease was lost")

// ErrOutage marks an error that is not the work's own fault. It counts as no failure, as with forge.ErrUnavailable.
var ErrOutage = errors.New("outage")

var errLapsed = fmt.Errorf("%w: the lease could not be renewed in time", ErrOutage)

// piece names a piece of work: one step of a thread's run, or with no Step the thread itself.
type piece struct {
	Repo   run.RepoKey
	Number forge.Number
	Step   int64
}

func (p piece) queue() string {
	if p.Step == 0 {
		return threadQueue
	}
	return stepQueue
}

// Lease is the right to do one piece of work.
type Lease struct {
	piece
	// Failures counts the errors in a row that were no outage.
	Failures int

	outages       int
	epoch, wanted int64
}

// Thread names the thread that the work belongs to.
func (l Lease) Thread() run.ThreadKey { return run.ThreadKey{Repo: l.Repo, Number: l.Number} }

const (
	thisLease = `repository = $1 AND number = $2 AND step = $3`
	stillHeld = thisLease + ` AND epoch = $4 AND held`
	reopen    = `UPDATE leases SET held = FALSE, closed_until = 0 WHERE wanted > done AND closed_until > 0`
)

// Shield turns a panic into an error, so that one run's bug does not end the others.
func (s *Store) Shield(l Lease, do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("panic", "issue", l.Thread().String(), "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("a bug in wavestack: %v", cause)
		}
	}()
	return do()
}

// hold runs a handler, and keeps its lease alive meanwhile.
func (s *Store) hold(ctx context.Context, l Lease, handle func(context.Context, Lease) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go s.keepAlive(ctx, l, stop)
	err := s.Shield(l, func() error { return handle(ctx, l) })
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// keepAlive stops a thread's work before another server can take it. A step
// writes only to the database, so it goes on until it hears that it was replaced.
func (s *Store) keepAlive(ctx context.Context, l Lease, stop context.CancelCauseFunc) {
	lapse := time.AfterFunc(writeTime, func() {
		if s.shared && l.Step == 0 {
			stop(errLapsed)
		}
	})
	defer lapse.Stop()
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		asked := time.Now()
		if err := s.Renew(ctx, l); err == nil {
			lapse.Reset(writeTime - time.Since(asked))
		} else if errors.Is(err, ErrLeaseLost) {
			stop(err)
		}
	}
}

// Renew extends a lease, or gives ErrLeaseLost. It is one statement on one row, so it need not wait its turn.
func (s *Store) Renew(ctx context.Context, l Lease) error { return renew(ctx, s.db, l) }

func renew(ctx context.Context, db executor, l Lease) error {
	held, err := changed(db.ExecContext(ctx, `UPDATE leases SET closed_until = `+now+` + $5 WHERE `+stillHeld,
		l.Repo, l.Number, l.Step, l.epoch, leaseTime.Milliseconds()))
	if err == nil && !held {
		return ErrLeaseLost
	}
	return err
}

// asHolder runs a transaction if the lease is still l's, and renews it.
func (s *Store) asHolder(ctx context.Context, l Lease, do func(*sql.Tx) error) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := renew(ctx, tx, l); err != nil {
			return err
		}
		return do(tx)
	})
}

// release ends a claim. Work that was wanted again meanwhile goes to the back of the queue, and work that failed rests.
func (s *Store) release(ctx context.Context, l Lease, failure error) error {
	return s.asHolder(ctx, l, func(tx *sql.Tx) (err error) {
		if failure == nil {
			_, err = tx.ExecContext(ctx, `UPDATE leases SET held = FALSE, closed_until = 0, failures = 0, outages = 0, done = $4, queued_at = `+now+`
				WHERE `+thisLease, l.Repo, l.Number, l.Step, l.wanted)
			return err
		}
		failures, outages, rest := l.backOff(failure)
		_, err = tx.ExecContext(ctx, `UPDATE leases SET held = FALSE, closed_until = `+now+` + $4, failures = $5, outages = $6
			WHERE `+thisLease, l.Repo, l.Number, l.Step, rest.Milliseconds(), failures, outages)
		return err
	})
}

// backOff counts a failure. The second try comes soon, as the first may only have raced with a person.
func (l Lease) backOff(failure error) (failures, outages int, rest time.Duration) {
	const longest = 30 * time.Second
	switch {
	case errors.Is(failure, ErrOutage) || errors.Is(failure, forge.ErrUnavailable):
		return l.Failures, l.outages + 1, min(time.Second<<min(l.outages, 10), longest)
	case l.Failures == 0:
		return 1, 0, time.Second
	}
	return l.Failures + 1, 0, longest
}

// handBack lets another server go on at once with work that this one had to stop.
func (s *Store) handBack(ctx context.Context, l Lease) error {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	_, err := s.db.ExecContext(ctx, reopen+` AND `+stillHeld, l.Repo, l.Number, l.Step, l.epoch)
	return err
}
