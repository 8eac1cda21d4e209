// Package bot turns what people do on a forge into changes to runs.
//
// A webhook and the sweep both only say that a thread may have news. The bot
// then looks at the thread on the forge, acts on each comment, label and review
// that it has not acted on before, and has the pipeline advance the run.
package bot

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"wavestack/forge"
	"wavestack/pipeline"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// Bot serves the repositories in the settings.
type Bot struct {
	*pipeline.Pipeline
	forges map[string]forge.Forge
	served []*repository
	// repos finds a repository by its name, and by the one that it had first.
	repos   map[run.RepoKey]*repository
	refused refusals
}

type repository struct {
	*pipeline.Repository
	name    string
	host    forge.Forge
	trusted []forge.Login
	// firstSeen is the time before which no comment or label counts.
	firstSeen time.Time
	// Only the sweep touches these, once the bot runs.
	checked, unlisted bool
}

// New returns a bot for the forges, by their names in the settings. It fails if a repository
// that is new in the settings cannot be served, but not if its forge is merely down.
func New(ctx context.Context, p *pipeline.Pipeline, forges map[string]forge.Forge) (*Bot, error) {
	b := &Bot{Pipeline: p, forges: forges, repos: map[run.RepoKey]*repository{}}
	for forgeName, host := range forges {
		settings := p.Settings.Forges[forgeName]
		var trusted []forge.Login
		for _, user := range slices.Concat(p.Settings.TrustedUsers, settings.TrustedUsers) {
			trusted = append(trusted, forge.Login(user))
		}
		for _, name := range settings.Repositories {
			key := run.KeyOf(forgeName, settings.FirstName(name))
			r := &repository{Repository: p.Repository(key, host.Repo(name)), name: name, host: host, trusted: trusted}
			r.WriteInterval = settings.WriteInterval
			if err := r.register(ctx); err != nil {
				return nil, fmt.Errorf("forges.%s: %w", forgeName, err)
			}
			b.served, b.repos[key], b.repos[run.KeyOf(forgeName, name)] = append(b.served, r), r, r
		}
	}
	return b, nil
}

// Run works until ctx is done.
func (b *Bot) Run(ctx context.Context) error {
	for _, r := range b.served {
		// Whatever happened while the bot was down is read before any run moves on.
		if err := b.Store.HintLiveRuns(ctx, r.Key); err != nil {
			return err
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, r := range b.served {
		group.Go(func() error { r.keepSweeping(ctx); return nil })
		group.Go(func() error { r.Spares.Keep(ctx); return nil })
	}
	group.Go(func() error { b.keepPruning(ctx); return nil })
	group.Go(func() error {
		return b.Store.Work(ctx, store.Worker{
			Thread: b.handler((*repository).look), Step: b.handler((*repository).DoStep),
			Slots: b.Settings.Workers, Caps: b.Settings.Concurrency, Grace: b.Settings.ShutdownGrace,
		})
	})
	return group.Wait()
}

func (b *Bot) handler(do func(*repository, context.Context, store.Lease) error) func(context.Context, store.Lease) error {
	return func(ctx context.Context, lease store.Lease) error {
		r := b.repos[lease.Repo]
		if r == nil {
			return fmt.Errorf("%w: %s has work to do, but is not in this server's settings", store.ErrOutage, lease.Repo)
		}
		return r.Excuse(ctx, do(r, ctx, lease))
	}
}

func (b *Bot) keepPruning(ctx context.Context) {
	for range every(ctx, time.Hour) {
		if err := b.Prune(ctx); err != nil && ctx.Err() == nil {
			b.Log.Warn("prune", "error", err)
		}
	}
}

// every yields at once, and then at each interval until ctx is done.
func every(ctx context.Context, interval time.Duration) func(yield func() bool) {
	return func(yield func() bool) {
		for tick := time.Tick(interval); yield(); {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
		}
	}
}
