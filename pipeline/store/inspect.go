package store

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"wavestack/config"
)

// Inspect opens a database to read it, also while a server is using it.
// It has connections of its own, so its reads hold up no write.
func Inspect(database config.Database) (*Store, error) {
	s := &Store{}
	var err error
	if database.Shared() {
		s.db, s.engine, err = openPostgres(database.URL.Value())
	} else if _, err = os.Stat(database.File); err == nil {
		s.db, err = sql.Open("sqlite", fileURL(database.File)+"?mode=ro&_pragma=busy_timeout(10000)")
	}
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	s.db.SetMaxOpenConns(2)
	s.db.SetConnMaxIdleTime(time.Minute) // each of SQLite's keeps a cache
	return s, nil
}

// IsNew reports whether a read failed because no server has opened the database yet.
func IsNew(err error) bool {
	const undefinedTable = "42P01"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return errors.Is(err, os.ErrNotExist) || (refused && refusal.Code == undefinedTable)
}
