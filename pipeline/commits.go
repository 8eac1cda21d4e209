package pipeline

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

func (r *Repository) runDir(id run.ID) string { return filepath.Join(r.dir, "runs", string(id)) }

// restored is what a run's folder on this server has caught up with.
type restored struct {
	trunk git.ID
	tips  []git.ID
}

// commits returns the repository that holds a run's commits. It is only a cache, and other
// servers work on the run too, so what it lacks is first brought from the forge and the store.
func (r *Repository) commits(ctx context.Context, id run.ID) (*git.Repo, error) {
	r.restoring.Lock()
	defer r.restoring.Unlock()
	if _, err := os.Stat(r.runDir(id)); err != nil || r.restored[id] == nil {
		r.restored[id] = &restored{}
	}
	have := r.restored[id]
	repo, err := r.mirror.Borrow(ctx, r.runDir(id))
	if err != nil {
		return nil, err
	}
	var want restored
	if want.trunk, err = r.Store.TrunkTip(ctx, id); err != nil {
		return nil, err
	}
	if want.tips, err = r.Store.BundleTips(ctx, id); err != nil {
		return nil, err
	}
	missing := slices.DeleteFunc(slices.Clone(want.tips), func(tip git.ID) bool { return slices.Contains(have.tips, tip) || repo.Has(ctx, tip) })
	if len(missing) > 0 || want.trunk != have.trunk {
		if err := r.restore(ctx, id, repo, missing); err != nil {
			return nil, err
		}
	}
	*have = want
	return repo, nil
}

// restore fetches first, because a bundle leaves out what the trunk had.
func (r *Repository) restore(ctx context.Context, id run.ID, repo *git.Repo, tips []git.ID) error {
	if _, err := r.fetch(ctx); err != nil {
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
func (r *Repository) keep(ctx context.Context, of *run.Run, commit git.ID) error {
	repo, err := r.mirror.Borrow(ctx, r.runDir(of.ID))
	if err != nil {
		return err
	}
	bundle, err := repo.Bundle(ctx, commit, of.Stack.TrunkTip)
	if err != nil {
		return err
	}
	return r.Store.KeepBundle(ctx, of.ID, commit, bundle)
}
