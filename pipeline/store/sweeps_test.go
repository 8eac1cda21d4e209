package store

import (
	"fmt"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
)

func TestASweepOverlapsTheLastAndReadsEachChangeAtMostTwice(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx := openAt(t, db), t.Context()
		start := time.Unix(1_800_000_000, 0)
		_, err := s.Register(ctx, repo, start)
		must(t, err)
		changed := func(n forge.Number, second int) forge.Issue {
			return forge.Issue{Number: n, Updated: start.Add(time.Duration(second) * time.Second)}
		}
		// sweep lets time pass, lists the issues, and expects how often #1, #2 and #3 have been read.
		sweep := func(after time.Duration, want string, listed ...forge.Issue) time.Duration {
			t.Helper()
			execute(t, s, `UPDATE sightings SET seen_at = seen_at - $1`, after.Milliseconds())
			must(t, s.Sweep(ctx, repo, listed))
			var hints [3]int
			for i := range hints {
				must(t, s.db.QueryRowContext(ctx, `SELECT coalesce(max(hints), 0) FROM threads WHERE number = $1`, i+1).Scan(&hints[i]))
			}
			if got := fmt.Sprint(hints); got != want {
				t.Errorf("the issues were read %s times, want %s", got, want)
			}
			from, _, err := s.BeginSweep(ctx, repo, 0)
			must(t, err)
			return from.Sub(start)
		}
		sweep(0, "[1 1 0]", changed(1, 10), changed(2, 20))
		sweep(time.Second, "[1 2 0]", changed(1, 10), changed(2, 20))
		if from := sweep(time.Second, "[1 2 1]", changed(1, 10), changed(2, 20), changed(3, 5)); from != 0 {
			t.Errorf("within the overlap, the next sweep reads from %s", from)
		}
		if from := sweep(overlap, "[2 2 1]", changed(1, 30), changed(2, 20), changed(3, 5)); from != 21*time.Second {
			t.Errorf("after the overlap, the next sweep reads from %s", from)
		}
		if from := sweep(overlap, "[3 2 1]", changed(1, 30)); from != 31*time.Second || count(t, s, "sightings") != 0 {
			t.Errorf("in a quiet repository, the next sweep reads from %s", from)
		}
	})
}

func TestARepositoryKeepsItsFirstTimeAndIsSweptOnceInAPause(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s, ctx, first := openAt(t, db), t.Context(), time.UnixMilli(1000)
		if _, known, err := s.FirstSeen(ctx, repo); known || err != nil {
			t.Errorf("a new repository gave %v, %v", known, err)
		}
		for i, start := range []time.Time{first, time.Now()} {
			if got, err := s.Register(ctx, repo, start); err != nil || !got.Equal(first) {
				t.Errorf("got %+v, %v", got, err)
			}
			if _, due, err := s.BeginSweep(ctx, repo, time.Hour); err != nil || due != (i == 0) {
				t.Errorf("sweep %d gave %v, %v", i+1, due, err)
			}
		}
	})
}
