package store

import (
	"testing"
	"time"

	"wavestack/forge"
)

func TestAThreadHearsOnlyOfWhatItWatches(t *testing.T) {
	v, ctx := serve(t, openAt(t, newFile(t))), t.Context()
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
		must(t, v.Sweep(ctx, repo, nil, time.Now()))
	}
	must(t, v.Save(ctx, c.Lease, running(), []Subject{IssueSubject(2), BranchSubject("main"), CommitSubject("abc"), EverySweep, EverySweep}))
	news()
	expectHints(5)
	must(t, v.Save(ctx, c.Lease, running(), nil))
	news()
	expectHints(5)
	must(t, v.Sweep(ctx, repo, []forge.Number{1}, time.Now()))
	expectHints(6)
}

func TestACommentIsRememberedAsItWasFirstWritten(t *testing.T) {
	s := openAt(t, newFile(t))
	for _, body := range []string{"first", "second"} {
		hint(t, s, forge.Hint{Number: 1, NewComment: &forge.Comment{ID: 7, Body: body}})
	}
	for id, want := range map[forge.CommentID]string{7: "first", 8: "", 0: ""} {
		if body, known, err := s.FirstWritten(t.Context(), repo, id); err != nil || body != want || known != (want != "") {
			t.Errorf("comment %d is %q, %v, %v", id, body, known, err)
		}
	}
}

func TestARepositoryKeepsItsProgress(t *testing.T) {
	s, ctx := openAt(t, newFile(t)), t.Context()
	first, swept := time.UnixMilli(1000), time.UnixMilli(2000)
	_, err := s.Register(ctx, repo, first)
	must(t, err)
	must(t, s.Sweep(ctx, repo, nil, swept))
	if got, err := s.Register(ctx, repo, time.Now()); err != nil || !got.FirstSeen.Equal(first) || !got.SweptTo.Equal(swept) {
		t.Errorf("got %+v, %v", got, err)
	}
}
