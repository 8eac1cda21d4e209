// Package bot turns what people do on a forge into changes to runs.
//
// A webhook and the sweep both only say that a thread may have news. The bot
// then looks at the thread on the forge, acts on each comment, label and review
// that it has not acted on before, and has the pipeline advance the run.
package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	repos  map[run.RepoKey]*repository
}

type repository struct {
	*pipeline.Repository
	name    string
	host    forge.Forge
	trusted []forge.Login
	// progress.FirstSeen never changes, and only the sweep touches the rest.
	progress store.Progress
}

// lookBack is how old a trigger may be when the bot first meets a repository.
// Older ones are left alone, so that a first start does not build a whole backlog.
const lookBack = time.Minute

func repoKey(forgeName, repo string) run.RepoKey {
	return run.RepoKey(strings.ToLower(forgeName + "/" + repo))
}

// New returns a bot for the forges, by their names in the settings. It fails if
// one refuses the token or lacks a repository, but not if one is merely down.
func New(ctx context.Context, p *pipeline.Pipeline, forges map[string]forge.Forge) (*Bot, error) {
	b := &Bot{p, forges, map[run.RepoKey]*repository{}}
	for forgeName, host := range forges {
		settings := p.Settings.Forges[forgeName]
		var trusted []forge.Login
		for _, user := range slices.Concat(p.Settings.TrustedUsers, settings.TrustedUsers) {
			trusted = append(trusted, forge.Login(strings.TrimPrefix(user, "@")))
		}
		for _, name := range settings.Repositories {
			key := repoKey(forgeName, name)
			r := &repository{Repository: p.Repository(key, host.Repo(name)), name: name, host: host, trusted: trusted}
			err := r.check(ctx)
			if errors.Is(err, forge.ErrUnavailable) {
				p.Log.Warn("the forge does not answer, and will be tried again", "repository", key, "error", err)
			} else if err != nil {
				return nil, fmt.Errorf("forges.%s: %w", forgeName, err)
			}
			if r.progress, err = p.Store.Register(ctx, key, time.Now().Add(-lookBack)); err != nil {
				return nil, err
			}
			b.repos[key] = r
		}
	}
	return b, nil
}

// check makes sure that the bot can work in the repository, and creates its labels.
func (r *repository) check(ctx context.Context) error {
	if _, err := r.Self(ctx); err != nil {
		return fmt.Errorf("%w: check the url and the login. A Gitea token needs the scopes read:user, read:organization, write:issue and write:repository", err)
	}
	if _, err := r.Describe(ctx); err != nil {
		return fmt.Errorf("%w: check its name, and that the bot's account has write access", err)
	}
	settings, err := r.settings(ctx)
	if err != nil {
		return err
	}
	if err := r.EnsureLabels(ctx, pipeline.OwnLabels(settings.Labels)...); err != nil {
		return fmt.Errorf("%w: give the bot's account write access to %s", err, r.name)
	}
	return nil
}

// Run works until ctx is done.
func (b *Bot) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, r := range b.repos {
		// Whatever happened while the bot was down is read before any run moves on.
		if err := b.Store.Sweep(ctx, r.Key, nil, r.progress.SweptTo); err != nil {
			return err
		}
	}
	for _, r := range b.repos {
		group.Go(func() error { r.keepSweeping(ctx); return nil })
	}
	group.Go(func() error {
		return b.Store.Work(ctx, store.Handlers{Thread: b.handler((*repository).look), Step: b.handler((*repository).DoStep)})
	})
	return group.Wait()
}

func (b *Bot) handler(do func(*repository, context.Context, store.Lease) error) func(context.Context, store.Lease) error {
	return func(ctx context.Context, lease store.Lease) error {
		r := b.repos[lease.Repo]
		if r == nil {
			return fmt.Errorf("%s has work to do, but is no longer in the settings", lease.Repo)
		}
		return do(r, ctx, lease)
	}
}
