package store

import (
	"context"
	"database/sql"
	"errors"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

// KeepBundle stores the history of an unpublished commit. It needs no lease, since a commit never changes.
func (s *Store) KeepBundle(ctx context.Context, id run.ID, tip git.ID, bundle []byte) error {
	return s.patiently(ctx, func() error {
		_, err := s.db.ExecContext(ctx, `INSERT INTO bundles (run, tip, bundle) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, id, tip, bundle)
		return err
	})
}

// BundleTips lists the commits that are stored for a run, oldest first.
func (s *Store) BundleTips(ctx context.Context, id run.ID) ([]git.ID, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT tip FROM bundles WHERE run = $1 ORDER BY id`, id)
	return collect(rows, err, func(rows *sql.Rows, tip *git.ID) error { return rows.Scan(tip) })
}

// Bundle returns what KeepBundle stored.
func (s *Store) Bundle(ctx context.Context, id run.ID, tip git.ID) ([]byte, error) {
	var bundle []byte
	err := s.db.QueryRowContext(ctx, `SELECT bundle FROM bundles WHERE run = $1 AND tip = $2`, id, tip).Scan(&bundle)
	return bundle, err
}

// TrunkTip returns the commit of the trunk that a run was last saved with, if any.
func (s *Store) TrunkTip(ctx context.Context, id run.ID) (tip git.ID, err error) {
	if err = s.db.QueryRowContext(ctx, `SELECT trunk_tip FROM runs WHERE id = $1`, id).Scan(&tip); errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return tip, err
}
