package store

import (
	"database/sql"
	"fmt"
	"os"

	"wavestack/config"
)

// Inspect opens a database to read it, also while a server is using it.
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
	return s, nil
}
