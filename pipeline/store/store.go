// Package store keeps the bot's state in SQLite or PostgreSQL, and hands out its work.
//
// There are two kinds of work: looking at a thread, and doing one step of its
// run. Each has a row in one table of leases. To ask for work is to raise the
// row's counter and queue a River job, in the transaction that gave the reason.
// The job wakes a server, which claims the most urgent lease that the caps allow.
// Its writes count only while the lease is still its own. So work is done at
// least once and recorded once.
//
// Transactions run one at a time on both databases, so the same SQL means the
// same on each. They are short, and never span a call to git or the forge.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"wavestack/config"
)

// Store is one server's handle on the database.
type Store struct {
	db     *sql.DB
	engine engine
	// shared is set if other servers may be using the database.
	shared bool
	// format is the newest migration that this program has.
	format int64
	// jobs only inserts. Work has a client of its own.
	jobs *river.Client[*sql.Tx]
	log  *slog.Logger

	inbox inbox
}

// engine is all in which the databases differ.
type engine interface {
	io.Closer
	driver() riverdriver.Driver[*sql.Tx]
	// announce tells this server's River of a new job, if the database will not.
	announce(queue string)
	// translate turns a migration into this database's dialect.
	translate(migration string) string
	// serialize waits until no other transaction is under way.
	serialize(context.Context, *sql.Tx) error
	// exclusively runs do while no other server does the like.
	exclusively(ctx context.Context, do func() error) error
	// passing reports whether an error is the database's own trouble, such as a restart or a full disk.
	passing(error) bool
}

// Open opens or creates the database, and brings its tables up to date.
func Open(ctx context.Context, database config.Database, log *slog.Logger) (*Store, error) {
	s := &Store{shared: database.Shared(), log: log}
	if err := s.open(ctx, database); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database %s: %w", database, err), s.Close())
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, database config.Database) (err error) {
	if s.shared {
		s.db, s.engine, err = openPostgres(database.URL.Value())
	} else {
		s.db, s.engine, err = openSQLite(database.File)
	}
	if err != nil {
		return err
	}
	if err := s.Exclusively(ctx, func() error { return s.migrate(ctx) }); err != nil {
		return err
	}
	s.jobs, err = river.NewClient(s.engine.driver(), &river.Config{FetchCooldown: fetchCooldown, Logger: silent})
	return err
}

// silent is River's log. Its troubles are the database's, which the store reports itself.
var silent = slog.New(slog.DiscardHandler)

// Close closes the database.
func (s *Store) Close() error {
	var err error
	if s.db != nil {
		err = s.db.Close()
	}
	if s.engine != nil {
		err = errors.Join(err, s.engine.Close())
	}
	return err
}

// Ping checks that the database answers, and that no newer version has migrated it.
func (s *Store) Ping(ctx context.Context) error { return s.checkFormat(ctx, s.db) }

// Exclusively is for the work of a start that two servers must not do at once. It holds up no transaction.
func (s *Store) Exclusively(ctx context.Context, do func() error) error {
	return s.engine.exclusively(ctx, do)
}

// collect reads all of a query's rows, and so frees the connection.
func collect[T any](rows *sql.Rows, err error, scan func(*sql.Rows, *T) error) ([]T, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := scan(rows, &one); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}

// document reads and writes a value as a column of JSON.
type document[T any] struct{ value *T }

func asJSON[T any](value *T) document[T] { return document[T]{value} }

func (d document[T]) Scan(column any) error {
	text, _ := column.(string) // anything else fails as empty JSON
	return json.Unmarshal([]byte(text), d.value)
}

func (d document[T]) Value() (driver.Value, error) {
	text, err := json.Marshal(d.value)
	return string(text), err
}
