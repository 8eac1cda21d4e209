package store

import (
	"context"
	"database/sql"
	"slices"

	"wavestack/pipeline/run"
)

func scanRun(rows *sql.Rows, r **run.Run) error { return rows.Scan(asJSON(r)) }

// LiveRuns lists a repository's runs that are under way. The sweep watches each of them.
func (s *Store) LiveRuns(ctx context.Context, repo run.RepoKey) ([]*run.Run, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT state FROM watches JOIN runs USING (repository, number)
		WHERE repository = $1 AND subject = $2
		AND ordinal = (SELECT max(ordinal) FROM runs AS later WHERE later.repository = $1 AND later.number = runs.number)
		ORDER BY number`, repo, EverySweep)
	runs, err := collect(rows, err, scanRun)
	return slices.DeleteFunc(runs, func(r *run.Run) bool { return !r.Live() }), err
}

// ListedRun is a run, and the issue that it belongs to.
type ListedRun struct {
	Thread run.ThreadKey
	Run    *run.Run
}

// ListRuns lists the runs of all repositories: those that can go on, and then those that ended last.
func (s *Store) ListRuns(ctx context.Context, limit int) ([]ListedRun, error) {
	rows, err := s.db.QueryContext(ctx, selectListed+`ORDER BY ended_at IS NOT NULL, ended_at DESC, repository, number, ordinal DESC LIMIT $1`, limit)
	return collect(rows, err, scanListed)
}

// Runs lists the runs of an issue, oldest first.
func (s *Store) Runs(ctx context.Context, thread run.ThreadKey) ([]*run.Run, error) {
	rows, err := s.db.QueryContext(ctx, selectListed+`WHERE repository = $1 AND number = $2 ORDER BY ordinal`, thread.Repo, thread.Number)
	return collect(rows, err, func(rows *sql.Rows, r **run.Run) error {
		var listed ListedRun
		err := scanListed(rows, &listed)
		*r = listed.Run
		return err
	})
}
