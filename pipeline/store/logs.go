package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// maxLog is how many bytes of a step's log are kept. They are the last, since the cause of a failure is there.
const maxLog = 1 << 20

// AppendLog adds to the log of a step, whose present try began at started. It needs no lease, since nothing is decided by a log.
func (s *Store) AppendLog(ctx context.Context, step int64, started time.Time, piece string) error {
	return s.transactOnce(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO logs (step, started_at, piece) VALUES ($1, $2, $3)`, step, started.UnixMilli(), []byte(piece))
		if err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `DELETE FROM logs WHERE id IN (SELECT id FROM
			(SELECT id, sum(length(piece)) OVER (ORDER BY id DESC) AS size FROM logs WHERE step = $1) AS newest WHERE size > $2)`, step, maxLog)
		return err
	})
}

// LogPart is a stretch of a step's log. Asking for what comes after its End gives the rest.
type LogPart struct {
	Text string
	End  int64
}

// LogAfter returns what a step has printed since an earlier part's End, or all of it after 0.
func (s *Store) LogAfter(ctx context.Context, step, end int64) (LogPart, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT id, piece FROM logs WHERE step = $1 AND id > $2 ORDER BY id`, step, end)
	pieces, err := collect(rows, err, func(rows *sql.Rows, piece *string) error { return rows.Scan(&end, piece) })
	return LogPart{strings.Join(pieces, ""), end}, err
}
