package store

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
)

// Inspect opens a database to read it, also while a server is using it.
func Inspect(file string) (*Store, error) {
	if _, err := os.Stat(file); err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: file}).EscapedPath()+"?mode=ro&_pragma=busy_timeout(10000)")
	return &Store{db: db}, err
}
