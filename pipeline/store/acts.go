package store

import (
	"context"
	"database/sql"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

func insertActs(ctx context.Context, tx *sql.Tx, group []*arrival) error {
	group = slices.DeleteFunc(slices.Clone(group), func(a *arrival) bool { return a.hint.Act == nil })
	if len(group) == 0 {
		return nil
	}
	rows, args := values(group, `(?, ?, ?)`, func(a *arrival) []any { return []any{a.repo, a.hint.Number, asJSON(a.hint.Act)} })
	_, err := tx.ExecContext(ctx, `INSERT INTO acts (repository, number, act)`+rows, args...)
	return err
}

// Acts lists what webhooks showed of an issue or a pull request, in no order.
func (s *Store) Acts(ctx context.Context, on run.ThreadKey) ([]forge.Act, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT act FROM acts WHERE repository = $1 AND number = $2`, on.Repo, on.Number)
	return collect(rows, err, func(rows *sql.Rows, act *forge.Act) error { return rows.Scan(asJSON(act)) })
}
