package store

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
)

// expire does what the passing of time would, to every lease that is held or resting.
func expire(t *testing.T, s *Store) {
	t.Helper()
	execute(t, s, reopen)
}

func TestWorkWantedDuringAClaimIsDoneAfterIt(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v := serve(t, openAt(t, db))
		first := v.thread()
		hint(t, v.Store, forge.Hint{Number: 1})
		hint(t, v.Store, forge.Hint{Number: 1})
		expectNoClaim(t, &queue{Store: v.Store, name: threadQueue})
		first.end <- nil
		second := next(t, v.threads)
		if state, err := v.Load(t.Context(), second.Lease); err != nil || state.Hints != 3 || second.epoch != first.epoch+1 {
			t.Errorf("got %+v, %v, in epoch %d", state, err, second.epoch)
		}
	})
}

func TestAStaleHolderCannotWrite(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		stale := v.thread()
		must(t, v.Save(ctx, stale.Lease, running(task), nil))
		staleStep := next(t, v.steps)
		expire(t, v.Store)
		fresh, freshStep := next(t, v.threads), next(t, v.steps)

		_, briefed := v.KeepBrief(ctx, staleStep.Lease, "stale")
		for what, err := range map[string]error{
			"Save": v.Save(ctx, stale.Lease, running(), nil), "KeepBrief": briefed, "Finish": v.Finish(ctx, staleStep.Lease, run.Outcome{}),
		} {
			if !errors.Is(err, ErrLeaseLost) {
				t.Errorf("%s gave %v", what, err)
			}
		}
		if state, err := v.Load(ctx, fresh.Lease); err != nil || len(state.Run.Running) != 1 {
			t.Errorf("got %+v, %v", state, err)
		}
		must(t, v.Finish(ctx, freshStep.Lease, run.Outcome{}))
	})
}

func TestAStepIsDoneOnceAndItsOutcomeWaitsToBeTaken(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		thread := v.thread()
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		worker := next(t, v.steps)
		if step, r, err := v.Step(ctx, worker.Lease); err != nil || step != task || r.ID != "run" {
			t.Fatalf("got %+v, %v", step, err)
		}
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		thread.end <- nil
		must(t, v.Finish(ctx, worker.Lease, run.Outcome{CostUSD: 1}))
		if err := v.Finish(ctx, worker.Lease, run.Outcome{CostUSD: 2}); !errors.Is(err, ErrLeaseLost) {
			t.Errorf("a second outcome gave %v", err)
		}

		thread = next(t, v.threads)
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		finished, err := v.Finished(ctx, "run")
		if err != nil || len(finished) != 1 || finished[0].Step != task || finished[0].Outcome.CostUSD != 1 {
			t.Fatalf("got %+v, %v", finished, err)
		}
		state := running()
		state.Taken = []int64{finished[0].ID}
		must(t, v.Save(ctx, thread.Lease, state, nil))
		var statuses string
		must(t, v.db.QueryRowContext(ctx, `SELECT string_agg(status, ',') FROM steps`).Scan(&statuses))
		if statuses != "taken" {
			t.Errorf("the steps are %s", statuses)
		}
	})
}

func TestADroppedStepIsStoppedAndCanBeWantedAgain(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		thread := v.thread()
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		dropped := next(t, v.steps)
		must(t, v.Save(ctx, thread.Lease, running(), nil))
		next(t, dropped.ctx.Done())
		if cause := context.Cause(dropped.ctx); !errors.Is(cause, ErrLeaseLost) {
			t.Errorf("the step's context ended with %v", cause)
		}
		must(t, v.Save(ctx, thread.Lease, running(task), nil))
		if err := v.Finish(ctx, dropped.Lease, run.Outcome{}); !errors.Is(err, ErrLeaseLost) {
			t.Errorf("its outcome gave %v", err)
		}
		must(t, v.Finish(ctx, next(t, v.steps).Lease, run.Outcome{}))
	})
}

func TestWorkInHandResumesAfterAReopen(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		ctx := t.Context()
		v := serve(t, openAt(t, db))
		must(t, v.Save(ctx, v.thread().Lease, running(task), nil))
		_, err := v.KeepBrief(ctx, next(t, v.steps).Lease, "any bytes: \x00\xff")
		must(t, err)
		v.stop()
		must(t, v.Close())

		v = serve(t, openAt(t, db))
		thread, worker := next(t, v.threads), next(t, v.steps)
		if state, err := v.Load(ctx, thread.Lease); err != nil || state.Run.Running[0] != task {
			t.Errorf("got %+v, %v", state, err)
		}
		if briefs, err := v.KeepBrief(ctx, worker.Lease, "second"); err != nil || briefs != 2 || worker.Failures != 0 {
			t.Errorf("the step has %d briefs and %d failures: %v", briefs, worker.Failures, err)
		}
	})
}

func TestFailedWorkIsTriedAgainByItself(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v := serve(t, openAt(t, db))
		failed := v.thread()
		failed.end <- errors.New("no luck")
		if again := next(t, v.threads); again.Failures != 1 {
			t.Errorf("the second claim counts %d failures", again.Failures)
		}
	})
}

func TestEachFailureRestsLongerUntilOneTryWorks(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx := openAt(t, db), t.Context()
		failure := func() error { return errors.New("no luck") }
		for i, try := range []struct {
			do       func() error
			failures int
			rest     time.Duration
		}{
			{failure, 1, time.Second},
			{func() error { panic("a bug") }, 2, 30 * time.Second},
			{func() error { return fmt.Errorf("read: %w", forge.ErrUnavailable) }, 2, time.Second},
			{func() error { return ErrOutage }, 2, 2 * time.Second},
			{func() error { return ErrOutage }, 2, 4 * time.Second},
			{failure, 3, 30 * time.Second},
			{func() error { return nil }, 0, 0},
		} {
			var held Lease
			threads := &queue{Store: s, name: threadQueue, handle: func(_ context.Context, l Lease) error { held = l; return try.do() }}
			hint(t, s, forge.Hint{Number: 1})
			before := time.Now().UnixMilli() - 1
			must(t, threads.work(ctx))
			after := time.Now().UnixMilli() + 1

			var failures int
			var until int64
			must(t, s.db.QueryRowContext(ctx, `SELECT failures, closed_until FROM leases`).Scan(&failures, &until))
			from := until - try.rest.Milliseconds()
			if failures != try.failures || (until == 0) != (try.rest == 0) || (until != 0 && (from < before || from > after)) {
				t.Errorf("try %d left %d failures and a rest of %d ms", i+1, failures, until-before)
			}
			if err := s.Save(ctx, held, running(), nil); !errors.Is(err, ErrLeaseLost) {
				t.Errorf("after try %d, its holder's write gave %v", i+1, err)
			}
			expire(t, s)
		}
	})
}
