package store

import (
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
)

func TestAThreadHearsOnlyOfWhatItWatches(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v, ctx := serve(t, openAt(t, db)), t.Context()
		c := v.thread()
		expectHints := func(want int64) {
			t.Helper()
			if state, err := v.Load(ctx, c.Lease); err != nil || state.Hints != want {
				t.Fatalf("got %+v, %v; want %d hints", state, err, want)
			}
		}
		news := func() {
			for _, h := range []forge.Hint{{Number: 2}, {Branch: "main"}, {Commit: "abc"}, {Number: 3}, {Branch: "other"}, {}} {
				hint(t, v.Store, h)
			}
			must(t, v.Deliver(ctx, "gitea/o/other", forge.Hint{Branch: "main"}, []byte("{}")))
			must(t, v.Sweep(ctx, repo, nil))
		}
		must(t, v.Save(ctx, c.Lease, running(), []Subject{IssueSubject(2), BranchSubject("main"), CommitSubject("abc"), EverySweep, EverySweep}))
		news()
		expectHints(5)
		must(t, v.Save(ctx, c.Lease, running(), nil))
		news()
		expectHints(5)
		must(t, v.Sweep(ctx, repo, []forge.Issue{{Number: 1, Updated: time.Now()}}))
		expectHints(6)
	})
}

func TestACommentIsRememberedAsItWasFirstWritten(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		const id = 1 << 40 // GitHub's have outgrown 32 bits
		for _, body := range []string{"first\x00\xff", "second"} {
			hint(t, s, forge.Hint{Number: 1, NewComment: &forge.Comment{ID: id, Body: body}})
		}
		for id, want := range map[forge.CommentID]string{id: "first\x00\xff", 8: "", 0: ""} {
			if body, known, err := s.FirstWritten(t.Context(), repo, id); err != nil || body != want || known != (want != "") {
				t.Errorf("comment %d is %q, %v, %v", id, body, known, err)
			}
		}
	})
}
