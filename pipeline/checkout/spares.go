package checkout

import (
	"context"
	"sync"
	"time"

	"wavestack/internal/git"
)

const (
	// lull lets the steps that start together have the machine first.
	lull = time.Second
	// idleTime is how long a repository keeps more than one spare after its last step.
	idleTime = time.Hour
	// A repository with fewer files is cloned about as fast as a spare is moved to another commit.
	manyFiles = 200
	// gateClones is how many a wave needs beside those of its tasks.
	gateClones = 2
)

// Spares takes the slow parts of one repository's checkouts out of the steps' way. It clones the
// trunk ahead, and deletes used clones afterwards. A clone is handed out once, and never comes back.
type Spares struct {
	wanted chan Source
	used   chan *Checkout

	mu    sync.Mutex
	ready []*Checkout
}

// NewSpares returns an empty stock.
func NewSpares() *Spares {
	return &Spares{wanted: make(chan Source, 1), used: make(chan *Checkout, 16)}
}

// Keep does the work until ctx is done. It leaves its clones for the sandbox's Clear.
func (s *Spares) Keep(ctx context.Context) {
	for {
		var source Source
		var used *Checkout
		select {
		case <-ctx.Done():
			return
		case <-time.After(idleTime):
			s.trim()
			continue
		case source = <-s.wanted:
		case used = <-s.used:
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(lull):
		}
		if len(s.wanted) > 0 {
			source = <-s.wanted
		}
		if source.Git != nil { // first, since a file system makes files slowly just after it has deleted many
			s.stock(ctx, source)
		}
		if used != nil {
			used.Box.Remove()
		}
		for len(s.used) > 0 && ctx.Err() == nil {
			(<-s.used).Box.Remove()
		}
	}
}

// stock gives up at an error, which the step that needs the clone will meet and report.
func (s *Spares) stock(ctx context.Context, source Source) {
	trunk, err := source.Git.Snapshot(ctx, source.Published)
	if err != nil {
		return
	}
	wanted := 1
	if trunk.Len() >= manyFiles {
		wanted = source.AtOnce + gateClones
	}
	var settling sync.WaitGroup
	defer settling.Wait()
	for range wanted - s.count() {
		clone, err := source.clone(ctx, source.Published, nil)
		if err != nil {
			return
		}
		settling.Go(func() {
			if wanted > 1 && clone.git(ctx, nil, "settle") != nil {
				clone.Box.Remove()
				return
			}
			s.mu.Lock()
			defer s.mu.Unlock()
			s.ready = append(s.ready, clone)
		})
	}
}

func (s *Spares) count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.ready)
}

func (s *Spares) trim() {
	for s.count() > 1 {
		if spare := s.pop(); spare != nil {
			spare.Box.Remove()
		}
	}
}

func (s *Spares) pop() (spare *Checkout) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.ready) > 0 {
		spare, s.ready = s.ready[0], s.ready[1:]
	}
	return spare
}

// take returns a spare that has been moved to the commit, or nil. Either way it asks for more.
func (s *Spares) take(ctx context.Context, source Source, commit git.ID, bundle []byte) *Checkout {
	if s == nil {
		return nil
	}
	select {
	case s.wanted <- source:
	default: // they have been asked for
	}
	spare := s.pop()
	if spare == nil {
		return nil
	}
	moved := spare.commit != commit
	spare.source, spare.commit = source, commit
	if !spare.Exists() || (moved && spare.receive(ctx, "move", bundle) != nil) {
		spare.Remove()
		return nil
	}
	return spare
}

// Remove deletes the clone, now or soon.
func (c *Checkout) Remove() {
	var later chan<- *Checkout
	if c.source.Spares != nil {
		later = c.source.Spares.used
	}
	select {
	case later <- c:
	default:
		c.Box.Remove()
	}
}
