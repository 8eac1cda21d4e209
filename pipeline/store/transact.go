package store

import (
	"context"
	"database/sql"
	"time"
)

// now is the database's time, in SQL.
const now = "(SELECT now FROM clock)"

// executor is a transaction, or the database outside of any.
type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// transact runs do in a transaction, and again if the database was out of order.
//
// With one connection, do must not use s.db. It must also stop at its first error: on
// a full disk SQLite rolls back by itself, and would commit each later statement alone.
func (s *Store) transact(ctx context.Context, do func(*sql.Tx) error) error {
	return s.patiently(ctx, func() error { return s.transactOnce(ctx, do) })
}

func (s *Store) transactOnce(ctx context.Context, do func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // it does nothing after a commit
	if err := s.engine.serialize(ctx, tx); err != nil {
		return err
	}
	if err := s.checkFormat(ctx, tx); err != nil {
		return err
	}
	if err := do(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// patiently waits out the database's trouble, so that work that is paid for is not thrown away.
func (s *Store) patiently(ctx context.Context, do func() error) error {
	for pause := 50 * time.Millisecond; ; pause = min(2*pause, heartbeat) {
		err := do()
		if err == nil || !s.engine.passing(err) {
			return err
		}
		if pause >= heartbeat/2 && pause < heartbeat { // once, and not for a mere dropped connection
			s.log.Warn("waiting for the database", "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// changed reports whether a statement touched any row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
