package store

import (
	"database/sql"
	"fmt"
	"os"
	"time"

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
