// Package pipeline takes a run from its spec to its resolution.
//
// The conductor is a pure function from a run's state to an agenda: the steps
// that should be running, the chores that are due, and the reasons to wait for
// a person. A step is an agent call or a gate. It runs on a worker and leaves
// an outcome. A chore is a short piece of git or forge work. A Session folds
// outcomes into the state and does chores until the agenda holds nothing more
// for it. Nothing else remembers where a run is, so a restart needs no recovery.
package pipeline

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/gate/leak"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// Pipeline holds what all runs share.
type Pipeline struct {
	Settings *config.Server
	Store    *store.Store
	Sandbox  *sandbox.Sandbox
	Agents   map[string]*agent.Agent
	Leaks    *leak.Scanner
	Log      *slog.Logger
	// OnStep hears of each step that this server finishes.
	OnStep func(run.Span)
}

// Repository is one repository that the bot serves.
type Repository struct {
	forge.Repo
	*Pipeline
	Key    run.RepoKey
	dir    string
	mirror *git.Mirror

	// WriteInterval is how far apart the forge wants its writes, if at all.
	WriteInterval time.Duration
	// Spares must be kept by whoever has the repository do steps.
	Spares *checkout.Spares

	caching sync.Mutex
	caches  map[run.ID]*runCache
}

// Repository returns the pipeline's handle on a repository. There must be only one for each.
func (p *Pipeline) Repository(key run.RepoKey, repo forge.Repo) *Repository {
	dir := filepath.Join(p.repositoriesDir(), string(key))
	return &Repository{
		Repo: repo, Pipeline: p, Key: key, dir: dir, mirror: git.NewMirror(filepath.Join(dir, "mirror")),
		Spares: checkout.NewSpares(), caches: map[run.ID]*runCache{},
	}
}

// signature is the bot's own, now.
func (r *Repository) signature(ctx context.Context) (git.Signature, error) {
	self, err := r.Self(ctx)
	return git.Signature{Name: string(self.Login), Email: self.Email, When: time.Now().UTC().Truncate(time.Second)}, err
}

// commit writes a commit by the bot.
func (r *Repository) commit(ctx context.Context, repo *git.Repo, tree, parent git.ID, message string) (git.ID, error) {
	bot, err := r.signature(ctx)
	if err != nil {
		return "", err
	}
	return repo.Write(ctx, git.Commit{Tree: tree, Parents: []git.ID{parent}, Author: bot, Committer: bot, Message: message})
}
