package store

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

func TestASecondUserOfADatabaseIsRefusedUntilTheFirstHasGone(t *testing.T) {
	file := newFile(t)
	first := openAt(t, file)
	link := config.Database{File: filepath.Join(t.TempDir(), "link.db")}
	must(t, os.Symlink(file.File, link.File))
	for _, db := range []config.Database{file, link} {
		if _, err := Open(t.Context(), db, quiet); err == nil || !strings.Contains(err.Error(), "another wavestack is using it") {
			t.Fatalf("%s gave %v", db, err)
		}
	}
	must(t, first.Close())
	must(t, openAt(t, file).Ping(t.Context()))
}

func TestAFileThatIsNoDatabaseIsNamedAndLeftAlone(t *testing.T) {
	file, content := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("my notes\n", 100)
	must(t, os.WriteFile(file, []byte(content), 0o600))
	_, err := Open(t.Context(), config.Database{File: file}, quiet)
	if after, _ := os.ReadFile(file); err == nil || !strings.Contains(err.Error(), file) || string(after) != content {
		t.Errorf("got %v, and the file has %d bytes", err, len(after))
	}
}

func TestTheDatabaseIsAtItsPathAndPrivate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	for _, file := range []string{dir + "/a b?mode=ro#é%41&'/x?.db", "c:relative.db", "/" + dir + "/slashes.db"} {
		must(t, openAt(t, config.Database{File: file}).Close())
		if info, err := os.Stat(file); err != nil || info.Size() == 0 || info.Mode().Perm() != 0o600 {
			t.Errorf("%q is %+v, %v", file, info, err)
		}
	}
}

func TestABundleIsKeptOnceAndInOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx := openAt(t, db), t.Context()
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
	})
}

func TestANewerFormatIsRefusedAndStopsAServerThatIsRunning(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx := openAt(t, db), t.Context()
		execute(t, s, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`)
		errs := map[string]error{"Ping": s.Ping(ctx), "Deliver": s.Deliver(ctx, repo, forge.Hint{}, []byte("{}")), "Work": s.Work(ctx, Worker{Slots: 1})}
		must(t, s.Close())
		_, errs["Open"] = Open(ctx, db, quiet)
		for what, err := range errs {
			if err == nil || !strings.Contains(err.Error(), "format 9999, from a newer wavestack") {
				t.Errorf("%s gave %v", what, err)
			}
		}
	})
}

func TestPruningKeepsWhatIsRecentWhatCanGoOnAndTheEvidence(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		thread, longAgo := v.thread(), time.Now().Add(-2*time.Hour)
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		_, err := v.KeepBrief(ctx, next(t, v.steps).Lease, "evidence")
		must(t, err)
		for i, r := range []*run.Run{
			{ID: "run", Ending: run.Shipped, Ended: longAgo},
			{ID: "recent", Ending: run.Shipped, Ended: time.Now()},
			{ID: "stopped", Ending: run.Abandoned, Ended: longAgo, Waves: []*run.Wave{{}}},
			{ID: "live"},
		} {
			r.Ordinal = i + 1
			must(t, v.Save(ctx, thread.Lease, &State{Run: r}, nil))
			must(t, v.KeepBundle(ctx, r.ID, "tip", nil))
		}
		execute(t, v.Store, `UPDATE deliveries SET received_at = $1`, longAgo.UnixMilli())
		hint(t, v.Store, forge.Hint{})

		must(t, v.Prune(ctx, time.Hour))
		for rows, want := range map[string]int{"deliveries": 1, "bundles": 3, "bundles WHERE run = 'run'": 0, "runs": 4, "briefs": 1} {
			if got := count(t, v.Store, rows); got != want {
				t.Errorf("%s: %d rows are left, want %d", rows, got, want)
			}
		}
	})
}

func TestAFullDiskHoldsAnOutcomeUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	log, waiting := logUntil(t, "waiting for the database")
	s, err := Open(t.Context(), newFile(t), log)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	v := serve(t, s)
	must(t, v.Save(t.Context(), v.thread().Lease, running(task), nil))
	worker := next(t, v.steps)

	execute(t, s, `PRAGMA max_page_count = 1`) // SQLite takes it as the present size
	finished := make(chan error)
	go func() {
		finished <- s.Finish(worker.ctx, worker.Lease, run.Outcome{Document: strings.Repeat("x", 1<<20)})
	}()
	select {
	case <-waiting:
	case err := <-finished:
		t.Fatalf("Finish did not wait, and gave %v", err)
	}
	execute(t, s, `PRAGMA max_page_count = 1000000`)
	must(t, next(t, finished))
	if got := count(t, s, `steps WHERE status = 'finished'`); got != 1 {
		t.Errorf("%d steps are finished", got)
	}
}

type watcher func(line string)

func (w watcher) Write(line []byte) (int, error) { w(string(line)); return len(line), nil }

// logUntil returns a log, and a channel that closes once it holds the text.
func logUntil(t *testing.T, text string) (*slog.Logger, <-chan struct{}) {
	ctx, found := context.WithCancel(t.Context())
	return slog.New(slog.NewTextHandler(watcher(func(line string) {
		if strings.Contains(line, text) {
			found()
		}
	}), nil)), ctx.Done()
}

func TestADatabaseInUseCanBeInspected(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		wantSteps(t, openAt(t, db), repo, 1, 3, 0)
		s, err := Inspect(db)
		must(t, err)
		defer s.Close()
		if runs, err := s.Runs(t.Context(), run.ThreadKey{Repo: repo, Number: 1}); err != nil || len(runs) != 1 {
			t.Errorf("got %v, %v", runs, err)
		}
	})
}
