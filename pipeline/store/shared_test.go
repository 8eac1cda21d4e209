package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/testpostgres"
	"wavestack/pipeline/run"
)

// Each Store here stands for a server, with connections of its own.

func TestServersThatStartTogetherMigrateOnceAndShareACap(t *testing.T) {
	t.Parallel()
	db, servers := newShared(t), make([]*Store, 4)
	var all sync.WaitGroup
	for i := range servers {
		all.Go(func() { servers[i] = openAt(t, db) })
	}
	if all.Wait(); t.Failed() {
		return
	}
	wantSteps(t, servers[0], repo, 1, 3, 20)
	claims := make([]string, len(servers))
	for i, s := range servers {
		all.Go(func() { claims[i] = claimAll(t, s, config.Concurrency{Overall: 7}) })
	}
	all.Wait()
	if got := strings.Count(strings.Join(claims, ""), "#"); got != 7 || count(t, servers[0], "leases WHERE held") != 7 {
		t.Errorf("%d steps were claimed", got)
	}
}

func TestAServerThatStallsInATransactionIsReplacedAndCannotWrite(t *testing.T) {
	t.Parallel()
	db, ctx := newShared(t), t.Context()
	stalled, other := openAt(t, db), openAt(t, db)
	wantSteps(t, stalled, repo, 1, 3, 1)
	stale, err := (&queue{Store: stalled, name: stepQueue}).claim(ctx)
	must(t, err)
	var fresh claim
	err = stalled.transactOnce(ctx, func(tx *sql.Tx) error {
		must(t, renew(ctx, tx, stale))
		fresh = next(t, serve(t, other).steps)
		return nil
	})
	if err == nil {
		t.Error("the stalled transaction was committed")
	}
	if err := stalled.Finish(ctx, stale, run.Outcome{}); !errors.Is(err, ErrLeaseLost) {
		t.Errorf("the stale outcome gave %v", err)
	}
	must(t, other.Finish(ctx, fresh.Lease, run.Outcome{}))
}

func TestAServerThatStopsFinishesInItsGraceAndHandsBackTheRest(t *testing.T) {
	t.Parallel()
	db := newShared(t)
	s := openAt(t, db)
	wantSteps(t, s, repo, 1, 3, 2)
	v := serveWithGrace(t, s, 2*time.Second)
	quick, slow := next(t, v.steps), next(t, v.steps)
	v.cancel()
	must(t, v.Finish(quick.ctx, quick.Lease, run.Outcome{}))
	quick.end <- nil
	v.stop()
	again, err := (&queue{Store: openAt(t, db), name: stepQueue}).claim(t.Context())
	if err != nil || again.Step != slow.Step || again.Failures != 0 {
		t.Errorf("got %+v, %v", again, err)
	}
}

func TestAnOutageStopsWritesToTheForgeButCostsNoStep(t *testing.T) {
	t.Parallel()
	postgres, ctx := testpostgres.Start(t, t.TempDir()), t.Context()
	t.Cleanup(postgres.Kill)
	db := config.PostgreSQL(postgres.NewDatabase(t))
	v := serve(t, openAt(t, db))
	thread := v.thread()
	must(t, v.Save(ctx, thread.Lease, running(task), nil))
	worker := next(t, v.steps)

	postgres.Kill()
	finished := make(chan error)
	go func() { finished <- v.Finish(worker.ctx, worker.Lease, run.Outcome{CostUSD: 1}) }()
	next(t, thread.ctx.Done())
	if cause := context.Cause(thread.ctx); !errors.Is(cause, errLapsed) {
		t.Errorf("the thread's work ended with %v", cause)
	}
	postgres.Restart(t)

	must(t, next(t, finished))
	if again := next(t, v.threads); again.Failures != 0 {
		t.Errorf("the outage counts as %d failures", again.Failures)
	}
	hint(t, v.Store, forge.Hint{Number: 2})
	if outcomes, err := v.Finished(ctx, "run"); err != nil || len(outcomes) != 1 || next(t, v.threads).Number != 2 {
		t.Errorf("got %+v, %v", outcomes, err)
	}
}

func TestAnErrorNamesTheDatabaseButNotItsPassword(t *testing.T) {
	t.Parallel()
	url := strings.Replace(newShared(t).URL.Value(), cluster.Password, "hunter2", 1)
	for url, want := range map[string]string{url: "password authentication failed", url + "x&password=hunter2": "sslmode is invalid"} {
		_, err := Open(t.Context(), config.PostgreSQL(url), quiet)
		if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "postgres://127.0.0.1:") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}
