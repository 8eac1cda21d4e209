package store

import (
	"database/sql"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/pipeline/run"
)

func TestALogIsFollowedBoundedAndPruned(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		must(t, v.Save(ctx, v.thread().Lease, running(task), nil))
		step, started := next(t, v.steps).Step, time.Now().Add(-time.Hour).Truncate(time.Millisecond)
		expect := func(after int64, want string) int64 {
			t.Helper()
			part, err := v.LogAfter(ctx, step, after)
			if err != nil || part.Text != want {
				t.Fatalf("got %.20q, %v; want %.20q", part.Text, err, want)
			}
			return part.End
		}
		must(t, v.AppendLog(ctx, step, started, ""))
		if record, err := v.StepRecord(ctx, "run", step); err != nil || !record.Held || !record.Started.Equal(started) || record.Step != task {
			t.Errorf("got %+v, %v", record, err)
		}
		must(t, v.AppendLog(ctx, step, started, "first\n"))
		end := expect(expect(0, "first\n"), "")
		rest := strings.Repeat("x", maxLog-1)
		must(t, v.AppendLog(ctx, step, started, rest))
		expect(end, rest)
		must(t, v.Prune(ctx, 2*time.Hour))
		expect(0, rest)
		must(t, v.Prune(ctx, time.Minute))
		expect(0, "")
	})
}

func TestAnInspectorAndTheBotDoNotWaitForEachOther(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		thread, state := v.thread(), running(task)
		state.Run.Phase = run.Building
		must(t, v.Save(ctx, thread.Lease, state, nil))
		next(t, v.steps)
		reader, err := Inspect(db)
		must(t, err)
		defer reader.Close()
		unread, err := reader.db.QueryContext(ctx, `SELECT state FROM runs`)
		must(t, err)
		defer unread.Close()
		unread.Next()
		must(t, v.Charge(ctx, repo, "run", 1.5, time.Now()))
		must(t, unread.Err())

		must(t, v.transact(ctx, func(*sql.Tx) error {
			if runs, err := reader.RunsIn(ctx, []run.Phase{run.Parked, run.Building}, Page{Size: 9}); err != nil || len(runs) != 1 || runs[0].Run.CostUSD != 1.5 {
				t.Errorf("got the runs %+v, %v", runs, err)
			}
			if queues, err := reader.Backlogs(ctx); err != nil || queues[1] != (Backlog{Queue: stepQueue, Running: 1}) {
				t.Errorf("got the queues %+v, %v", queues, err)
			}
			return nil
		}))
	})
}
