package pipeline

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

func (r *Repository) runDir(id run.ID) string { return filepath.Join(r.dir, "runs", string(id)) }

// runCache is a run's repository on this server, and what that has caught up with.
type runCache struct {
	sync.Mutex
	repo  *git.Repo
	trunk git.ID
	tips  []git.ID
}

// lockCache opens a run's repository, anew if its folder has been deleted. The caller must unlock it.
func (r *Repository) lockCache(ctx context.Context, id run.ID) (_ *runCache, err error) {
	r.caching.Lock()
	if r.caches[id] == nil {
		r.caches[id] = &runCache{}
	}
	cache := r.caches[id]
	r.caching.Unlock()

	if cache.Lock(); !cache.repo.Exists() {
		cache.trunk, cache.tips = "", nil
		cache.repo, err = r.mirror.Borrow(ctx, r.runDir(id))
	}
	return cache, err
}

func (r *Repository) dropCache(id run.ID) error {
	r.caching.Lock()
	delete(r.caches, id)
	r.caching.Unlock()
	return os.RemoveAll(r.runDir(id))
}

// commits returns the repository that holds a run's commits. It is only a cache, and other
// servers work on the run too, so what it lacks is first brought from the forge and the store.
func (r *Repository) commits(ctx context.Context, id run.ID) (*git.Repo, error) {
	have, err := r.lockCache(ctx, id)
	defer have.Unlock()
	if err != nil {
		return nil, err
	}
	trunk, err := r.Store.TrunkTip(ctx, id)
	if err != nil {
		return nil, err
	}
	tips, err := r.Store.BundleTips(ctx, id)
	if err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(tips), func(tip git.ID) bool {
		return tip == trunk || slices.Contains(have.tips, tip) || have.repo.Has(ctx, tip)
	})
	mirrored := trunk == have.trunk || slices.Contains(slices.Collect(maps.Values(r.mirror.Tips())), trunk)
	if len(missing) > 0 || !mirrored {
		if err := r.restore(ctx, id, have.repo, missing); err != nil {
			return nil, err
		}
	}
	have.trunk, have.tips = trunk, tips
	return have.repo, nil
}

// restore fetches first, because a bundle leaves out what the trunk had.
func (r *Repository) restore(ctx context.Context, id run.ID, repo *git.Repo, tips []git.ID) error {
	if _, err := fetch(ctx, r.Repo, r.mirror); err != nil {
		return err
	}
	for _, tip := range tips {
		if repo.Has(ctx, tip) {
			continue
		}
		bundle, err := r.Store.Bundle(ctx, id, tip)
		if err == nil && len(bundle) > 0 {
			_, err = repo.Unbundle(ctx, bundle)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keep stores a commit that this server has, with as much of its history as the
// trunk lacks. It needs no forge, so that an outage costs no agent's work.
func (r *Repository) keep(ctx context.Context, repo *git.Repo, of *run.Run, commit git.ID) error {
	bundle, err := repo.Bundle(ctx, commit, of.Stack.TrunkTip)
	if err != nil {
		return err
	}
	return r.Store.KeepBundle(ctx, of.ID, commit, bundle)
}
