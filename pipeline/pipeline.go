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
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/agent"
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
}

// Repository is one repository that the bot serves.
type Repository struct {
	forge.Repo
	*Pipeline
	Key    run.RepoKey
	dir    string
	mirror *git.Mirror

	restoring sync.Mutex
	restored  map[run.ID]bool
}

// Repository returns the pipeline's handle on a repository. There must be only one for each.
func (p *Pipeline) Repository(key run.RepoKey, repo forge.Repo) *Repository {
	dir := filepath.Join(p.Settings.WorkDir(), "repositories", string(key))
	return &Repository{
		Repo: repo, Pipeline: p, Key: key, dir: dir, mirror: git.NewMirror(filepath.Join(dir, "mirror")), restored: map[run.ID]bool{},
	}
}

func (r *Repository) fetch(ctx context.Context) (map[string]git.ID, error) {
	remote, err := r.Remote(ctx)
	if err != nil {
		return nil, err
	}
	return r.mirror.Fetch(ctx, remote)
}

func (r *Repository) runDir(id run.ID) string { return filepath.Join(r.dir, "runs", string(id)) }

// commits returns the repository that holds a run's commits. It is only a
// cache, so what it lacks is first brought back from the forge and the store.
func (r *Repository) commits(ctx context.Context, id run.ID) (*git.Repo, error) {
	r.restoring.Lock()
	defer r.restoring.Unlock()
	if _, err := os.Stat(r.runDir(id)); err != nil {
		delete(r.restored, id)
	}
	repo, err := r.mirror.Borrow(ctx, r.runDir(id))
	if err != nil || r.restored[id] {
		return repo, err
	}
	tips, err := r.Store.BundleTips(ctx, id)
	if err == nil && len(tips) > 0 {
		_, err = r.fetch(ctx)
	}
	for _, tip := range tips {
		if err != nil || repo.Has(ctx, tip) {
			continue
		}
		var bundle []byte
		if bundle, err = r.Store.Bundle(ctx, id, tip); err == nil && len(bundle) > 0 {
			_, err = repo.Unbundle(ctx, bundle)
		}
	}
	r.restored[id] = err == nil
	return repo, err
}

// keep stores a commit, with as much of its history as the trunk lacks.
func (r *Repository) keep(ctx context.Context, of *run.Run, commit git.ID) error {
	repo, err := r.commits(ctx, of.ID)
	if err != nil {
		return err
	}
	bundle, err := repo.Bundle(ctx, commit, of.Stack.TrunkTip)
	if err != nil {
		return err
	}
	return r.Store.KeepBundle(ctx, of.ID, commit, bundle)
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

// errorTries is how often work that ends in an error is tried before a person is called.
const errorTries = 3

// passing returns the error with which the work should be tried again, or nil if a person is needed.
func (r *Repository) passing(ctx context.Context, lease store.Lease, err error) error {
	if _, fromGit := errors.AsType[*git.Error](err); fromGit {
		// git cannot say that the forge is down, but the forge's API can.
		if _, asked := r.Describe(ctx); errors.Is(asked, forge.ErrUnavailable) {
			return asked
		}
	}
	if ctx.Err() != nil || errors.Is(err, forge.ErrUnavailable) || errors.Is(err, store.ErrLeaseLost) {
		return err
	}
	if _, final := errors.AsType[fault](err); final || lease.Failures+1 >= errorTries {
		return nil
	}
	return err
}

// fault is an error that trying again will not mend.
type fault struct{ error }

func (f fault) Unwrap() error { return f.error }
