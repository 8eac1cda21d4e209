package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"wavestack/pipeline/run"
)

func (p *Pipeline) repositoriesDir() string {
	return filepath.Join(p.Settings.WorkDir(), "repositories")
}

// Prune deletes what is past the retention in the database, and in this server's work folder.
// A run's folder is removed at its end, but only by the server that ends it.
func (p *Pipeline) Prune(ctx context.Context) error {
	work := os.DirFS(p.repositoriesDir())
	dirs, err := fs.Glob(work, "*/*/*/runs/*") // below forge/owner/name
	for _, dir := range dirs {
		if info, missing := fs.Stat(work, dir); missing == nil && time.Since(info.ModTime()) > p.Settings.Retention {
			err = errors.Join(err, p.pruneRunDir(ctx, dir))
		}
	}
	return errors.Join(err, p.Store.Prune(ctx, p.Settings.Retention))
}

func (p *Pipeline) pruneRunDir(ctx context.Context, dir string) error {
	repo, id := run.RepoKey(filepath.Dir(filepath.Dir(dir))), run.ID(filepath.Base(dir))
	live, err := p.Store.LiveRuns(ctx, repo)
	if err != nil || slices.ContainsFunc(live, func(r *run.Run) bool { return r.ID == id }) {
		return err
	}
	return os.RemoveAll(filepath.Join(p.repositoriesDir(), dir))
}
