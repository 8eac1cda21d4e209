package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riversqlite"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// Threads have a queue of their own, so that a command is never behind an agent.
const (
	threadQueue   = "threads"
	stepQueue     = "steps"
	threadWorkers = 16
)

// job points to a lease. It is only a wake-up: one that finds nothing to claim ends at once.
type job struct {
	Repo   run.RepoKey  `json:"repository"`
	Number forge.Number `json:"number"`
	Step   int64        `json:"step"`
}

func (job) Kind() string { return "lease" }

// Handlers do the work. An error has it tried again, later.
type Handlers struct {
	Thread, Step func(context.Context, Lease) error
}

func (s *Store) newQueue(workers int) (*river.Client[*sql.Tx], error) {
	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(func(ctx context.Context, j *river.Job[job]) error { return s.work(ctx, j.Args) }))
	const longest = 7 * 24 * time.Hour // steps have time limits of their own, and leases notice a crash
	return river.NewClient(riversqlite.New(s.db), &river.Config{
		Workers:              kinds,
		Queues:               map[string]river.QueueConfig{threadQueue: {MaxWorkers: threadWorkers}, stepQueue: {MaxWorkers: workers}},
		FetchCooldown:        time.Millisecond,
		FetchPollInterval:    250 * time.Millisecond,
		JobTimeout:           longest,
		RescueStuckJobsAfter: longest,
		Logger:               slog.New(slog.DiscardHandler),
	})
}

// Work does what is wanted until ctx is done. Work that is cut short is done again after the next start.
func (s *Store) Work(ctx context.Context, handlers Handlers) error {
	s.handlers = handlers
	// The lock on the database shows that every earlier holder is gone.
	if err := s.requeue(ctx, 0, time.Now().Add(time.Hour)); err != nil {
		return err
	}
	if err := s.queue.Start(ctx); err != nil {
		return err
	}
	for tick := time.Tick(250 * time.Millisecond); ; {
		select {
		case <-s.queue.Stopped():
			return nil
		case now := <-tick:
			if err := s.requeue(ctx, 1, now); err != nil && ctx.Err() == nil {
				s.log.Error("requeue expired leases", "error", err)
			}
		}
	}
}

// requeue opens the leases that have work to do and are closed until some time in a range.
func (s *Store) requeue(ctx context.Context, from int64, to time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		type expired struct {
			job
			priority int
		}
		rows, err := tx.QueryContext(ctx, `UPDATE leases SET closed_until = 0
			WHERE wanted > done AND closed_until BETWEEN $1 AND $2
			RETURNING repository, number, step, priority`, from, to.UnixMilli())
		leases, err := collect(rows, err, func(rows *sql.Rows, e *expired) error {
			return rows.Scan(&e.Repo, &e.Number, &e.Step, &e.priority)
		})
		for _, e := range leases {
			err = errors.Join(err, s.enqueue(ctx, tx, e.job, e.priority))
		}
		return err
	})
}

// want asks for a lease's work to be done.
func (s *Store) want(ctx context.Context, tx *sql.Tx, j job, priority int) error {
	var open bool
	err := tx.QueryRowContext(ctx, `INSERT INTO leases (repository, number, step, priority) VALUES ($1, $2, $3, $4)
		ON CONFLICT (repository, number, step) DO UPDATE SET wanted = leases.wanted + 1
		RETURNING closed_until = 0`, j.Repo, j.Number, j.Step, priority).Scan(&open)
	if err != nil || !open { // its holder, or requeue, will see the counter
		return err
	}
	return s.enqueue(ctx, tx, j, priority)
}

func (s *Store) enqueue(ctx context.Context, tx *sql.Tx, j job, priority int) error {
	queue := stepQueue
	if j.Step == 0 {
		queue = threadQueue
	}
	_, err := s.queue.InsertTx(ctx, tx, j, &river.InsertOpts{Queue: queue, Priority: priority})
	return err
}
