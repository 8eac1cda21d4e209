package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/testpostgres"
	"wavestack/pipeline/run"
)

const repo run.RepoKey = "gitea/o/r"

var quiet = slog.New(slog.DiscardHandler)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t testing.TB, db config.Database) *Store {
	t.Helper()
	s, err := Open(t.Context(), db, quiet)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() }) // some tests have closed it already
	return s
}

func newFile(t testing.TB) config.Database {
	return config.Database{File: filepath.Join(t.TempDir(), "data", "wavestack.db")}
}

// cluster is started for the first test that needs it.
var cluster struct {
	sync.Mutex
	*testpostgres.Server
	dir string
}

func TestMain(m *testing.M) {
	var err error
	if cluster.dir, err = os.MkdirTemp("", "store-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(cluster.dir)
	m.Run()
	if cluster.Server != nil {
		cluster.Kill()
	}
}

func newShared(t testing.TB) config.Database {
	t.Helper()
	cluster.Lock()
	defer cluster.Unlock()
	if cluster.Server == nil {
		cluster.Server = testpostgres.Start(t, cluster.dir)
	}
	return config.PostgreSQL(cluster.NewDatabase(t))
}

// onBoth runs a test on an empty database of each kind.
func onBoth(t *testing.T, test func(*testing.T, config.Database)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, newFile(t)) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, newShared(t)) })
}

func execute(t *testing.T, s *Store, statement string, args ...any) {
	t.Helper()
	_, err := s.db.ExecContext(t.Context(), statement, args...)
	must(t, err)
}

func count(t *testing.T, s *Store, from string) (n int) {
	t.Helper()
	must(t, s.db.QueryRowContext(t.Context(), `SELECT count(*) FROM `+from).Scan(&n))
	return n
}

func expectNoClaim(t *testing.T, q *queue) {
	t.Helper()
	if l, err := q.claim(t.Context()); !errors.Is(err, sql.ErrNoRows) {
		t.Fatalf("claimed %+v, %v", l, err)
	}
}

// claim is a handler's call. It lasts until the test ends it, or its context is done.
type claim struct {
	Lease
	ctx context.Context
	end chan error
}

// server is a store at work, whose claims the test takes one by one.
type server struct {
	*Store
	t              *testing.T
	threads, steps chan claim
	cancel, stop   func()
}

func serve(t *testing.T, s *Store) *server { t.Helper(); return serveWithGrace(t, s, 0) }

func serveWithGrace(t *testing.T, s *Store, grace time.Duration) *server {
	t.Helper()
	v := &server{Store: s, t: t, threads: make(chan claim, 100), steps: make(chan claim, 100)}
	handOver := func(claims chan claim) func(context.Context, Lease) error {
		return func(ctx context.Context, l Lease) error {
			c := claim{l, ctx, make(chan error, 1)}
			claims <- c
			select {
			case err := <-c.end:
				return err
			case <-ctx.Done():
				return context.Cause(ctx)
			}
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := s.Work(ctx, Worker{Thread: handOver(v.threads), Step: handOver(v.steps), Slots: 2, Grace: grace}); err != nil {
			t.Error(err)
		}
	})
	v.cancel, v.stop = cancel, func() { cancel(); working.Wait() }
	t.Cleanup(v.stop)
	return v
}

func next[T any](t *testing.T, from <-chan T) T {
	t.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(time.Minute):
		t.Fatal("it never happened")
		panic("unreachable")
	}
}

func hint(t testing.TB, s *Store, h forge.Hint) {
	t.Helper()
	must(t, s.Deliver(t.Context(), repo, h, []byte("{}")))
}

// thread has issue 1 read, and returns the claim on it.
func (v *server) thread() claim {
	v.t.Helper()
	hint(v.t, v.Store, forge.Hint{Number: 1})
	return next(v.t, v.threads)
}

func running(steps ...run.Step) *State {
	return &State{Run: &run.Run{ID: "run", Ordinal: 1, Priority: 3, Running: steps}}
}

var task = run.Step{Stage: "task", Subject: "001", Round: 1}
