package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"wavestack/config"
)

// Worker says what a server does with the work, and how much of it at once.
type Worker struct {
	// Thread and Step do the work. An error has it tried again, later.
	Thread, Step func(context.Context, Lease) error
	// Slots caps this server's steps, and Caps those of all servers together.
	Slots int
	Caps  config.Concurrency
	// Grace is how long the work in hand may go on once the server is to stop.
	Grace time.Duration
}

const (
	// A repository whose forge hangs can tie up only a part of the workers on threads.
	threadWorkers, threadsPerRepository = 32, 8

	fetchCooldown = time.Millisecond
	// River hears of each job at once, and tend makes up for one that it misses.
	fetchInterval = 10 * time.Second
	tendInterval  = 250 * time.Millisecond
)

// Work does what is wanted until ctx is done. Work that is cut short goes to another server, or waits for the next start.
func (s *Store) Work(ctx context.Context, w Worker) error {
	if !s.shared { // the lock on the file shows that every earlier holder is gone
		if _, err := s.db.ExecContext(ctx, reopen); err != nil {
			return err
		}
	}
	queues := map[string]*queue{
		threadQueue: {Store: s, name: threadQueue, handle: w.Thread, workers: threadWorkers, caps: config.Concurrency{PerRepository: threadsPerRepository}},
		stepQueue:   {Store: s, name: stepQueue, handle: w.Step, workers: w.Slots, caps: w.Caps},
	}
	client, err := s.newClient(queues, w.Grace)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := client.Start(ctx); err != nil {
		return err
	}
	err = s.tend(ctx, queues)
	stop()
	<-client.Stopped()
	return err
}

func (s *Store) newClient(queues map[string]*queue, grace time.Duration) (*river.Client[*sql.Tx], error) {
	const longest = 7 * 24 * time.Hour // steps have time limits of their own, and leases notice a crash
	settings := &river.Config{
		Workers:              river.NewWorkers(),
		Queues:               map[string]river.QueueConfig{},
		FetchCooldown:        fetchCooldown,
		FetchPollInterval:    fetchInterval,
		JobTimeout:           longest,
		RescueStuckJobsAfter: longest,
		SoftStopTimeout:      grace,
		Logger:               silent,
	}
	for name, q := range queues {
		settings.Queues[name] = river.QueueConfig{MaxWorkers: q.workers}
	}
	river.AddWorker(settings.Workers, river.WorkFunc(func(ctx context.Context, job *river.Job[wakeUp]) error { return queues[job.Queue].work(ctx) }))
	return river.NewClient(s.engine.driver(), settings)
}

// tend opens the leases whose time is up, and makes up for wake-ups that died with their servers.
func (s *Store) tend(ctx context.Context, queues map[string]*queue) error {
	var failing bool
	var interrupted time.Time
	for last, tick := time.Now(), time.Tick(tendInterval); ; {
		// What kept this server from the database may have kept the holders away too. They get time to come back.
		recovering := func() bool {
			if failing || time.Since(last) > leaseTime/2 {
				interrupted = time.Now()
			}
			last = time.Now()
			return time.Since(interrupted) <= 3*heartbeat
		}
		err := s.tendOnce(ctx, queues, recovering)
		if _, outdated := errors.AsType[newerFormat](err); outdated {
			return err
		}
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Error("no work can start until the database is back", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}

func (s *Store) tendOnce(ctx context.Context, queues map[string]*queue, recovering func() bool) error {
	var unattended bool
	err := s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM leases WHERE wanted > done AND closed_until <= `+now+`)`).Scan(&unattended)
	if recovering(); err != nil || !unattended {
		return cmp.Or(err, s.Ping(ctx))
	}
	err = s.transactOnce(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, reopen+` AND closed_until <= `+now+` AND NOT (held AND $1)`, recovering())
		return err
	})
	for _, q := range queues {
		if err == nil && int(q.busy.Load()) < q.workers {
			err = q.nudge(ctx)
		}
	}
	return err
}
