package forgetest

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"wavestack/forge"
)

var webhookBehaviours = []behaviour{
	{"each change to an issue brings a hint", hintsAtIssues},
	{"each change to a pull request or a branch brings a hint", hintsAtPulls},
	{"an edit's author is known, by the history or else by its webhook", namesEditors},
	{"a delivery that was changed or not signed is refused", checksSignatures},
}

type delivery struct {
	header http.Header
	body   []byte
}

// inbox holds the deliveries that no expectation has claimed yet.
type inbox struct {
	subject
	mu      sync.Mutex
	waiting []delivery
}

func (s subject) listen(t *testing.T) *inbox {
	t.Helper()
	if !s.Has.Webhooks {
		t.Skip("the forge's webhooks cannot reach this machine")
	}
	in := &inbox{subject: s}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			in.mu.Lock()
			defer in.mu.Unlock()
			in.waiting = append(in.waiting, delivery{r.Header, body})
		}
	}))
	t.Cleanup(server.Close)
	s.Host.Webhook(server.URL)
	return in
}

// expect waits for a delivery whose hint matches, and claims it.
func (in *inbox) expect(t *testing.T, what string, matches func(forge.Hint) bool) (found delivery, hint forge.Hint) {
	t.Helper()
	eventually(t, "a hint follows "+what, func() bool {
		in.mu.Lock()
		defer in.mu.Unlock()
		for i, d := range in.waiting {
			read, err := in.Forge.ReadWebhook(d.header, d.body)
			check(t, err)
			if matches(read) {
				found, hint, in.waiting = d, read, slices.Delete(in.waiting, i, i+1)
				return true
			}
		}
		return false
	})
	if hint.Repo != in.Name || hint.Delivery == "" || hint.Event == "" {
		t.Errorf("the hint after %s = %+v", what, hint)
	}
	return found, hint
}

func about(n forge.Number) func(forge.Hint) bool {
	return func(h forge.Hint) bool { return h.Number == n && h.NewComment == nil }
}

func bringing(id forge.CommentID) func(forge.Hint) bool {
	return func(h forge.Hint) bool { return h.NewComment != nil && h.NewComment.ID == id }
}

func hintsAtIssues(t *testing.T, s subject) {
	in := s.listen(t)
	n := s.Host.OpenIssue("Labelled from the start", "", "ready")
	in.expect(t, "an issue opened with a label", about(n))

	n = s.Host.OpenIssue("Labelled later", "")
	s.Host.Label(n, "ready")
	in.expect(t, "a label", about(n))
	check(t, s.repo.RemoveLabel(t.Context(), n, "ready"))
	in.expect(t, "a label's removal", about(n))

	id := s.Host.Comment(n, "/build")
	_, hint := in.expect(t, "a comment", bringing(id))
	if c := hint.NewComment; hint.Number != n || c.Body != "/build" || c.Author.Login != s.Maintainer || c.Author.Bot || c.Edited {
		t.Errorf("got %+v on %s", c, hint.Number)
	}
	check(t, s.repo.EditComment(t.Context(), id, "/build cancel"))
	in.expect(t, "an edit, which is no new comment", about(n))

	check(t, s.repo.Close(t.Context(), n, forge.Completed))
	in.expect(t, "closing", about(n))
}

func hintsAtPulls(t *testing.T, s subject) {
	n := s.openPull(t, "pears", Trunk).Number
	in := s.listen(t)
	onBranch := func(name string) func(forge.Hint) bool { return func(h forge.Hint) bool { return h.Branch == name } }

	_, hint := in.expect(t, "a comment", bringing(s.Host.Comment(n, "/build fix")))
	equal(t, "the comment's pull request", hint.Number, n)
	for _, review := range []forge.Review{{Body: "Hm."}, {RequestsChanges: true, Body: "No."}, {Approves: true, Body: "Yes."}} {
		s.Host.Review(n, review)
		in.expect(t, "the review "+review.Body, about(n))
	}
	s.Host.Merge(n)
	in.expect(t, "a merge", about(n))
	in.expect(t, "the trunk's move", onBranch(Trunk))

	commit := s.Host.Branch("feature/plums", Trunk)
	in.expect(t, "a push", onBranch("feature/plums"))
	s.Host.Fail(commit, "ci")
	in.expect(t, "a status", func(h forge.Hint) bool { return h.Commit == commit })
	s.Host.DeleteBranch("feature/plums")
	in.expect(t, "a branch's deletion", onBranch("feature/plums"))
}

func namesEditors(t *testing.T, s subject) {
	n := s.Host.OpenIssue("Edited", "")
	id := s.Host.Comment(n, "Mine")
	comments, err := s.repo.Comments(t.Context(), n)
	check(t, err)
	editors := func() []forge.User {
		edits, err := s.repo.LastEdits(t.Context(), comments[0].History)
		check(t, err)
		return each(edits, func(edit forge.Edit) forge.User { return forge.User{Bot: edit.By.Bot} })
	}
	if comments[0].History != "" {
		equal(t, "the editors of a new comment", editors(), nil)
		check(t, s.repo.EditComment(t.Context(), id, "The bot's"))
		equal(t, "the editors", editors(), []forge.User{{Bot: s.Has.App}})
		return
	}
	in := s.listen(t)
	check(t, s.repo.EditComment(t.Context(), id, "The bot's"))
	_, hint := in.expect(t, "an edit", func(h forge.Hint) bool { return h.Act != nil && h.Act.Kind == forge.Edited })
	equal(t, "the editor", hint.Act.By.Login, s.Bot)
	equal(t, "the text", hint.Act.Text, forge.FingerprintOf(comments[0].Author, "The bot's"))
}

func checksSignatures(t *testing.T, s subject) {
	in := s.listen(t)
	genuine, _ := in.expect(t, "a comment", bringing(s.Host.Comment(s.Host.OpenIssue("Signed", ""), "/build")))
	for what, d := range map[string]delivery{
		"a changed body": {genuine.header, bytes.ReplaceAll(genuine.body, []byte("/build"), []byte("/spec"))},
		"no signature":   {http.Header{}, genuine.body},
	} {
		if _, err := s.Forge.ReadWebhook(d.header, d.body); !errors.Is(err, forge.ErrSignature) {
			t.Errorf("%s gave %v, want ErrSignature", what, err)
		}
	}
}
