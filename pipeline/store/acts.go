package store

import (
	"context"
	"database/sql"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// Acts lists what webhooks showed of an issue or a pull request, in no order.
func (s *Store) Acts(ctx context.Context, on run.ThreadKey) ([]forge.Act, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT act FROM acts WHERE repository = $1 AND number = $2`, on.Repo, on.Number)
	return collect(rows, err, func(rows *sql.Rows, act *forge.Act) error { return rows.Scan(asJSON(act)) })
}
