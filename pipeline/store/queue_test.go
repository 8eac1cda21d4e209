package store

import (
	"database/sql"
	"errors"
	"strings"
	"testing"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
)

// wantSteps saves a run that wants some steps, under a lease that it takes for the purpose.
func wantSteps(t *testing.T, s *Store, repo run.RepoKey, n forge.Number, priority, steps int) {
	t.Helper()
	must(t, s.Deliver(t.Context(), repo, forge.Hint{Number: n}, []byte("{}")))
	l, err := (&queue{Store: s, name: threadQueue}).claim(t.Context())
	must(t, err)
	r := &run.Run{ID: run.ID(l.Thread().String()), Ordinal: 1, Priority: priority}
	for i := range steps {
		r.Running = append(r.Running, run.Step{Round: i})
	}
	must(t, s.Save(t.Context(), l, &State{Run: r}, nil))
	must(t, s.release(t.Context(), l, nil))
}

// claimAll claims steps until no more may start, and names their threads.
func claimAll(t *testing.T, s *Store, caps config.Concurrency) string {
	t.Helper()
	var threads []string
	for steps := (&queue{Store: s, name: stepQueue, caps: caps}); ; {
		l, err := steps.claim(t.Context())
		if errors.Is(err, sql.ErrNoRows) {
			return strings.Join(threads, " ")
		}
		must(t, err)
		threads = append(threads, l.Thread().String())
	}
}

func TestStepsGoByPriorityAndThenToWhoeverHasLeastWithinTheCaps(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		wantSteps(t, s, "a", 1, 3, 4)
		wantSteps(t, s, "a", 2, 3, 2)
		wantSteps(t, s, "b", 1, 3, 1)
		wantSteps(t, s, "c", 1, 4, 1)
		wantSteps(t, s, "d", 1, 4, 2)
		wantSteps(t, s, "d", 1, 1, 2) // a person has made it urgent
		for caps, want := range map[config.Concurrency]string{
			{}:                 "d#1 d#1 a#1 b#1 a#2 a#1 a#2 a#1 a#1 c#1",
			{Overall: 4}:       "d#1 d#1 a#1 b#1",
			{PerRepository: 3}: "d#1 d#1 a#1 b#1 a#2 a#1 c#1",
			{PerRun: 1}:        "d#1 a#1 b#1 a#2 c#1",
		} {
			if got := claimAll(t, s, caps); got != want {
				t.Errorf("with %+v:\ngot  %s\nwant %s", caps, got, want)
			}
			expire(t, s)
		}
	})
}

func TestARepositoryThatHangsLeavesWorkersForTheOthers(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v := serve(t, openAt(t, db))
		for n := range forge.Number(threadWorkers) {
			hint(t, v.Store, forge.Hint{Number: n + 1})
		}
		for range threadsPerRepository {
			next(t, v.threads)
		}
		must(t, v.Deliver(t.Context(), "other", forge.Hint{Number: 1}, []byte("{}")))
		if got := next(t, v.threads).Thread(); got.Repo != "other" {
			t.Errorf("the next claim is on %s", got)
		}
	})
}

func TestWorkWhoseWakeUpWasLostStillStarts(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		hint(t, s, forge.Hint{Number: 7})
		execute(t, s, `UPDATE river_job SET state = 'running'`) // as a server leaves it that dies before its claim
		if got := next(t, serve(t, s).threads).Number; got != 7 {
			t.Errorf("the claim is on %s", got)
		}
	})
}

// BenchmarkHintToClaimAndRelease is the store's whole share in one look.
func BenchmarkHintToClaimAndRelease(b *testing.B) {
	for name, newDatabase := range map[string]func(testing.TB) config.Database{"SQLite": newFile, "PostgreSQL": newShared} {
		b.Run(name, func(b *testing.B) {
			s := openAt(b, newDatabase(b))
			for threads := (&queue{Store: s, name: threadQueue}); b.Loop(); {
				hint(b, s, forge.Hint{Number: 1})
				l, err := threads.claim(b.Context())
				must(b, err)
				must(b, s.release(b.Context(), l, nil))
			}
		})
	}
}
