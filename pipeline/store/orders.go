package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"

	"wavestack/config"
	"wavestack/pipeline/run"
)

// Attach opens a database to place orders in it, also while a server is using it. It creates and migrates nothing.
func Attach(database config.Database) (*Store, error) {
	s := &Store{shared: database.Shared(), log: silent}
	if err := s.attach(database); err != nil {
		return nil, errors.Join(fmt.Errorf("open the database %s: %w", database, err), s.Close())
	}
	return s, nil
}

func (s *Store) attach(database config.Database) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if s.format, err = goose.NumericComponent(slices.Max(files)); err != nil {
		return err
	}
	if s.shared {
		s.db, s.engine, err = openPostgres(database.URL.Value())
	} else {
		// The lock file keeps out a second server. Transactions take turns by SQLite's own lock.
		s.db, err = sql.Open("sqlite", fileURL(database.File)+"?mode=rw&_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(FULL)")
		s.engine = sqlite{db: s.db, lock: io.NopCloser(nil)}
	}
	if err != nil {
		return err
	}
	s.jobs, err = river.NewClient(s.engine.driver(), &river.Config{Logger: silent})
	return err
}

var errHeld = errors.New("a server is busy with the issue")

// PlaceOrder adds an order to a thread, and has the thread read. The holder of the thread's
// lease would save its own copy of the state over the order, so this waits until there is none.
func (s *Store) PlaceOrder(ctx context.Context, on run.ThreadKey, order run.Order) error {
	for tick := time.Tick(50 * time.Millisecond); ; {
		err := s.transact(ctx, func(tx *sql.Tx) error { return s.placeOrder(ctx, tx, on, order) })
		if !errors.Is(err, errHeld) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-tick:
		}
	}
}

func (s *Store) placeOrder(ctx context.Context, tx *sql.Tx, on run.ThreadKey, order run.Order) error {
	// A holder whose time is up loses the lease, as it would to another server.
	free, err := changed(tx.ExecContext(ctx, `UPDATE leases SET held = FALSE WHERE `+thisLease+` AND (NOT held OR closed_until <= `+now+`)`,
		on.Repo, on.Number, 0))
	if err != nil {
		return err
	} else if !free {
		return errHeld
	}
	thread, err := readThread(ctx, tx, on)
	if err != nil {
		return err
	}
	thread.Orders = append(thread.Orders, &order)
	if _, err := tx.ExecContext(ctx, `UPDATE threads SET state = $3 WHERE repository = $1 AND number = $2`, on.Repo, on.Number, asJSON(&thread)); err != nil {
		return err
	}
	return s.hint(ctx, tx, on.Repo, on.Number)
}

// Order reads an order again, to see whether it has been answered.
func (s *Store) Order(ctx context.Context, on run.ThreadKey, id run.ID) (run.Order, error) {
	thread, err := readThread(ctx, s.db, on)
	if err != nil {
		return run.Order{}, err
	}
	for _, order := range thread.Orders {
		if order.ID == id {
			return *order, nil
		}
	}
	return run.Order{}, errors.New("the order is gone: the server may be of an older version")
}

func readThread(ctx context.Context, db executor, key run.ThreadKey) (thread run.Thread, err error) {
	err = db.QueryRowContext(ctx, `SELECT state FROM threads WHERE repository = $1 AND number = $2`, key.Repo, key.Number).Scan(asJSON(&thread))
	return thread, err
}
