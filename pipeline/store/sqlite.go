package store

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	modernc "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"wavestack/internal/lockfile"
)

// sqlite is a file that one server has to itself, and on which every transaction takes the write lock.
type sqlite struct {
	db   *sql.DB
	lock io.Closer
	bell bell
}

func openSQLite(file string) (*sql.DB, engine, error) {
	file, err := create(file)
	if err != nil {
		return nil, nil, err
	}
	lock, err := lockfile.Take(file + ".lock")
	if err != nil {
		return nil, nil, err
	}
	const options = "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=foreign_keys(1)"
	db, err := sql.Open("sqlite", fileURL(file)+options)
	if err != nil {
		return nil, nil, errors.Join(err, lock.Close())
	}
	// SQLite has one writer, so more connections would only wait for each other.
	db.SetMaxOpenConns(1)
	return db, sqlite{db, lock, make(bell, 64)}, nil
}

func fileURL(file string) string { return "file:" + (&url.URL{Path: file}).EscapedPath() }

// create makes the file unless it exists, and returns its true path, so that a link leads to the same lock.
func create(file string) (string, error) {
	file, err := filepath.Abs(file) // in a URL, two leading slashes would name a host
	if err != nil {
		return "", err
	}
	if _, err := os.Stat(file); errors.Is(err, os.ErrNotExist) {
		// It holds specs and unpublished code, and SQLite would let every user read it.
		if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
			return "", err
		}
		created, err := os.OpenFile(file, os.O_CREATE|os.O_RDWR, 0o600)
		if err != nil {
			return "", err
		}
		_ = created.Close() // nothing was written
	}
	return filepath.EvalSymlinks(file)
}

func (e sqlite) Close() error { return e.lock.Close() }

func (e sqlite) driver() riverdriver.Driver[*sql.Tx] {
	return belledDriver{riversqlite.New(e.db), e.bell}
}

func (e sqlite) announce(queue string) { e.bell.ring(queue) }

func (sqlite) translate(migration string) string { return migration }

func (sqlite) serialize(context.Context, *sql.Tx) error { return nil }

func (sqlite) exclusively(_ context.Context, do func() error) error { return do() }

func (sqlite) passing(err error) bool {
	failure, ok := errors.AsType[*modernc.Error](err)
	const primary = 0xff // the higher bits give details
	return ok && slices.Contains([]int{codes.SQLITE_BUSY, codes.SQLITE_FULL, codes.SQLITE_IOERR}, failure.Code()&primary)
}
