package store

import (
	"context"
	"database/sql"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// KeepAct records what a webhook showed of an issue or a pull request.
func (s *Store) KeepAct(ctx context.Context, on run.ThreadKey, act forge.Act) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO acts (repository, number, act) VALUES ($1, $2, $3)`, on.Repo, on.Number, asJSON(&act))
	return err
}

// Acts lists what was recorded, in no order.
func (s *Store) Acts(ctx context.Context, on run.ThreadKey) ([]forge.Act, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT act FROM acts WHERE repository = $1 AND number = $2`, on.Repo, on.Number)
	return collect(rows, err, func(rows *sql.Rows, act *forge.Act) error { return rows.Scan(asJSON(act)) })
}
