package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"wavestack/config"
)

// Threads have a queue of their own, so that a command is never behind an agent.
const (
	threadQueue = "threads"
	stepQueue   = "steps"
)

// wakeUp is the River job. It names no work, so one that is lost or doubled does no harm.
type wakeUp struct{}

func (wakeUp) Kind() string { return "wake-up" }

func wakeUpIn(queue string) *river.InsertOpts { return &river.InsertOpts{Queue: queue, MaxAttempts: 1} }

// want asks for a piece of work to be done.
func (s *Store) want(ctx context.Context, tx *sql.Tx, p piece, priority int) error {
	return s.wantAll(ctx, tx, []piece{p}, priority)
}

// wantAll takes up to maxRows different pieces, of one queue.
func (s *Store) wantAll(ctx context.Context, tx *sql.Tx, pieces []piece, priority int) error {
	leases, args := values(pieces, `(?, ?, ?, ?, `+now+`)`, func(p piece) []any { return []any{p.Repo, p.Number, p.Step, priority} })
	rows, err := tx.QueryContext(ctx, `INSERT INTO leases (repository, number, step, priority, queued_at)`+leases+`
		ON CONFLICT (repository, number, step) DO UPDATE SET wanted = leases.wanted + 1,
			queued_at = CASE WHEN leases.wanted > leases.done THEN leases.queued_at ELSE excluded.queued_at END
		RETURNING wanted = done + 1`, args...)
	firsts, err := collect(rows, err, func(rows *sql.Rows, first *bool) error { return rows.Scan(first) })
	var jobs []river.InsertManyParams
	for _, first := range firsts {
		if first { // whoever comes for an earlier wish will see the counter
			jobs = append(jobs, river.InsertManyParams{Args: wakeUp{}, InsertOpts: wakeUpIn(pieces[0].queue())})
		}
	}
	if len(jobs) > 0 {
		_, err = s.jobs.InsertManyTx(ctx, tx, jobs)
		s.engine.announce(pieces[0].queue())
	}
	return err
}

// WakeAfter has a lease's work done again later. A server that stops meanwhile leaves that to the sweep, and so does an error.
func (s *Store) WakeAfter(ctx context.Context, l Lease, wait time.Duration) {
	ctx = context.WithoutCancel(ctx)
	time.AfterFunc(wait, func() {
		_ = s.transactOnce(ctx, func(tx *sql.Tx) error { return s.want(ctx, tx, l.piece, 1) })
	})
}

// queue is one server's part in one kind of work.
type queue struct {
	*Store
	name    string
	handle  func(context.Context, Lease) error
	caps    config.Concurrency
	workers int
	busy    atomic.Int64
}

// nextInLine finds the most urgent work that the caps allow. Among equals it
// favours the run, and then the repository, that has the least under way.
const nextInLine = `
	WITH queue AS (SELECT * FROM leases WHERE wanted > done AND (step > 0) = $1),
	by_run AS (SELECT repository, number, count(*) AS in_run FROM queue WHERE held GROUP BY repository, number),
	by_repository AS (SELECT repository, count(*) AS in_repository FROM queue WHERE held GROUP BY repository)
	SELECT repository, number, step FROM queue LEFT JOIN by_run USING (repository, number) LEFT JOIN by_repository USING (repository)
	WHERE closed_until = 0 AND (SELECT count(*) FROM queue WHERE held) < $2 AND coalesce(in_repository, 0) < $3 AND coalesce(in_run, 0) < $4
	ORDER BY priority, coalesce(in_run, 0), coalesce(in_repository, 0), queued_at, step, number LIMIT 1`

func (q *queue) lineUp() []any {
	const noCap = math.MaxInt32
	return []any{q.name == stepQueue, cmp.Or(q.caps.Overall, noCap), cmp.Or(q.caps.PerRepository, noCap), cmp.Or(q.caps.PerRun, noCap)}
}

// claim takes the lease that is next in line. It gives sql.ErrNoRows if there is none.
func (q *queue) claim(ctx context.Context) (l Lease, err error) {
	err = q.transactOnce(ctx, func(tx *sql.Tx) error {
		if err := tx.QueryRowContext(ctx, nextInLine, q.lineUp()...).Scan(&l.Repo, &l.Number, &l.Step); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `UPDATE leases SET held = TRUE, epoch = epoch + 1, closed_until = `+now+` + $4
			WHERE `+thisLease+` RETURNING epoch, wanted, failures, outages`,
			l.Repo, l.Number, l.Step, leaseTime.Milliseconds()).Scan(&l.epoch, &l.wanted, &l.Failures, &l.outages)
	})
	return l, err
}

// nudge wakes a server if there is work that could start.
func (q *queue) nudge(ctx context.Context) error {
	var p piece
	err := q.db.QueryRowContext(ctx, nextInLine, q.lineUp()...).Scan(&p.Repo, &p.Number, &p.Step)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err == nil {
		_, err = q.jobs.Insert(ctx, wakeUp{}, wakeUpIn(q.name))
		q.engine.announce(q.name)
	}
	return err
}

// work answers a wake-up. What it leaves undone by an error is found by tend.
func (q *queue) work(ctx context.Context) error {
	q.busy.Add(1)
	defer q.busy.Add(-1)
	l, err := q.claim(ctx)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	err = q.hold(ctx, l, q.handle)
	if ctx.Err() != nil {
		return q.handBack(context.WithoutCancel(ctx), l)
	}
	if err != nil && !errors.Is(err, ErrLeaseLost) {
		q.log.Warn("will try again", "issue", l.Thread().String(), "error", err)
	}
	if err := q.release(ctx, l, err); err != nil && !errors.Is(err, ErrLeaseLost) {
		return err
	}
	return q.nudge(ctx) // a cap may have held back other work
}
