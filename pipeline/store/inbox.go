package store

import (
	"context"
	"database/sql"
	"slices"
	"sync"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// groupTime is how long a group waits for a database that is down. No forge waits longer for its answer.
const groupTime = 30 * time.Second

// inbox commits deliveries in groups. One that finds the inbox idle is written at once,
// and those that arrive meanwhile share the next transaction, and so its wait for the disk.
type inbox struct {
	mu      sync.Mutex
	waiting []*arrival
	busy    bool
}

// arrival is a delivery on its way into the database.
type arrival struct {
	repo     run.RepoKey
	hint     forge.Hint
	body     []byte
	unserved bool
	stored   chan error
}

// Deliver stores a webhook with its act, and has the threads that it concerns read. It returns once that is durable.
func (s *Store) Deliver(ctx context.Context, repo run.RepoKey, hint forge.Hint, body []byte) error {
	return s.arrive(ctx, &arrival{repo: repo, hint: hint, body: body})
}

// PassOver records a webhook from a repository that is not served, and keeps nothing of what it says.
func (s *Store) PassOver(ctx context.Context, repo run.RepoKey, hint forge.Hint) error {
	return s.arrive(ctx, &arrival{repo: repo, hint: forge.Hint{Delivery: hint.Delivery, Event: hint.Event}, body: []byte{}, unserved: true})
}

func (s *Store) arrive(ctx context.Context, a *arrival) error {
	a.stored = make(chan error, 1)
	if idle := s.inbox.add(a); idle {
		go s.emptyInbox(context.WithoutCancel(ctx)) // a sender who hangs up must not fail the others
	}
	select {
	case err := <-a.stored:
		return err
	case <-ctx.Done():
		s.inbox.remove(a)
		return ctx.Err()
	}
}

func (s *Store) emptyInbox(ctx context.Context) {
	for group := s.inbox.take(); len(group) > 0; group = s.inbox.take() {
		ctx, cancel := context.WithTimeout(ctx, groupTime)
		s.commitGroup(ctx, group)
		cancel()
	}
}

func (s *Store) commitGroup(ctx context.Context, group []*arrival) {
	err := s.transact(ctx, func(tx *sql.Tx) error { return s.keepDeliveries(ctx, tx, group) })
	for _, a := range group {
		if err != nil && len(group) > 1 { // the fault may be that of one alone
			s.commitGroup(ctx, []*arrival{a})
		} else {
			a.stored <- err
		}
	}
}

// add reports whether the inbox was idle. If so, the caller must have it emptied.
func (in *inbox) add(a *arrival) (idle bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	idle, in.busy, in.waiting = !in.busy, true, append(in.waiting, a)
	return idle
}

func (in *inbox) remove(a *arrival) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.waiting = slices.DeleteFunc(in.waiting, func(other *arrival) bool { return other == a })
}

// take returns the next group. If there is none, the inbox is idle.
func (in *inbox) take() []*arrival {
	in.mu.Lock()
	defer in.mu.Unlock()
	group := slices.Clone(in.waiting[:min(len(in.waiting), maxRows)])
	in.waiting, in.busy = slices.Delete(in.waiting, 0, len(group)), len(group) > 0
	return group
}
