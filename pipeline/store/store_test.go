package store

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

const repo run.RepoKey = "gitea/o/r"

var quiet = slog.New(slog.DiscardHandler)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, file string) *Store {
	t.Helper()
	s, err := Open(t.Context(), file, 2, quiet)
	must(t, err)
	t.Cleanup(func() { _ = s.Close() }) // some tests have closed it already
	return s
}

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "data", "wavestack.db") }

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
	stop           func()
}

func serve(t *testing.T, s *Store) *server {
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
		if err := s.Work(ctx, Handlers{Thread: handOver(v.threads), Step: handOver(v.steps)}); err != nil {
			t.Error(err)
		}
	})
	v.stop = func() { cancel(); working.Wait() }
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

func hint(t *testing.T, s *Store, h forge.Hint) {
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

var task = run.Step{Call: run.Call{Stage: "task"}, Subject: "001", Round: 1}

func TestASecondUserOfADatabaseIsRefusedUntilTheFirstHasGone(t *testing.T) {
	file := newFile(t)
	first := openAt(t, file)
	if _, err := Open(t.Context(), file, 1, quiet); err == nil || !strings.Contains(err.Error(), "another wavestack is using it") {
		t.Fatalf("got %v", err)
	}
	must(t, first.Close())
	must(t, openAt(t, file).Ping(t.Context()))
}

func TestANewerFormatIsRefused(t *testing.T) {
	file := newFile(t)
	s := openAt(t, file)
	_, err := s.db.ExecContext(t.Context(), `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
	must(t, err)
	must(t, s.Close())
	if _, err := Open(t.Context(), file, 1, quiet); err == nil || !strings.Contains(err.Error(), "format 9999, from a newer wavestack") {
		t.Errorf("got %v", err)
	}
}

func TestAFileThatIsNoDatabaseIsNamedAndLeftAlone(t *testing.T) {
	file, content := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("my notes\n", 100)
	must(t, os.WriteFile(file, []byte(content), 0o600))
	_, err := Open(t.Context(), file, 1, quiet)
	if after, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), file) || string(after) != content {
		t.Errorf("got %v, and the file has %d bytes", err, len(after))
	}
}

func TestTheDatabaseIsAtItsPathAndPrivate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, file := range []string{dir + "/a b?mode=ro#é%41&'/x?.db", "c:relative.db", "/" + dir + "/slashes.db"} {
		must(t, openAt(t, file).Close())
		if info, err := os.Stat(file); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
			t.Errorf("%q is %+v, %v", file, info, err)
		}
	}
}

func TestABundleIsKeptOnceAndInOrder(t *testing.T) {
	s, ctx := openAt(t, newFile(t)), t.Context()
	must(t, s.KeepBundle(ctx, "run", "b", []byte("\x00\xff")))
	must(t, s.KeepBundle(ctx, "run", "a", nil))
	must(t, s.KeepBundle(ctx, "run", "b", []byte("later")))
	must(t, s.KeepBundle(ctx, "other", "c", nil))
	tips, err := s.BundleTips(ctx, "run")
	must(t, err)
	bundle, err := s.Bundle(ctx, "run", "b")
	if err != nil || !slices.Equal(tips, []git.ID{"b", "a"}) || string(bundle) != "\x00\xff" {
		t.Errorf("got %v, %q, %v", tips, bundle, err)
	}
}
