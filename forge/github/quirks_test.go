package github

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/forge/forgetest/standin"
)

func TestTheBotKnowsWhetherItsAccountIsItsOwn(t *testing.T) {
	s := startServer(t, true)
	for want, login := range map[forge.User]Options{
		{Login: "wavestack[bot]", Email: "wavestack[bot]@users.noreply.127.0.0.1", Bot: true}: s.app,
		{Login: "builder", Email: "builder@users.noreply.127.0.0.1", Shared: true}:            s.token,
	} {
		self, err := s.newScene(t, login).bot.Self(t.Context())
		check(t, err)
		self.Email = regexp.MustCompile(`^[1-9]\d*\+`).ReplaceAllString(self.Email, "")
		equal(t, "the bot", self, want)
	}
}

func TestWorkGoesOnAfterATokenExpiresEarly(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	n := scene.host.OpenIssue("Talk", "")
	for _, body := range []string{"Before", "After"} {
		_, err := scene.bot.CreateComment(t.Context(), n, body)
		check(t, err)
		s.ExpireTokens()
	}
	comments, err := scene.bot.Comments(t.Context(), n)
	check(t, err)
	equal(t, "the comments", convert(comments, func(c forge.Comment) string { return c.Body }), []string{"Before", "After"})
}

func TestEachKindOfLongLimitMakesTheForgeUnavailable(t *testing.T) {
	s := startServer(t, true)
	for _, limit := range []standin.Limit{{Status: 403}, {Status: 429}, {Status: 403, Secondary: true}, {Status: 429, Secondary: true}} {
		limit.For = time.Hour
		scene := s.newScene(t, s.token)
		s.Limit(limit)
		access, err := scene.bot.Access(t.Context(), "olive")
		isKind(t, err, forge.ErrUnavailable)
		equal(t, "the access", access, forge.AccessUnknown)
	}
}

func TestAListThatOutgrowsAFullPageComesBackWhole(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	n := scene.host.OpenIssue("Talk", "")
	var want []forge.CommentID
	for _, length := range []int{pageSize, pageSize + 1, 2*pageSize + 1} {
		for len(want) < length {
			want = append(want, scene.host.Comment(n, "More"))
		}
		comments, err := scene.bot.Comments(t.Context(), n)
		check(t, err)
		equal(t, "the comments", convert(comments, func(c forge.Comment) forge.CommentID { return c.ID }), want)
	}
}

func TestAChildPastTheLimitGoesWithoutItsLink(t *testing.T) {
	const childrenEachIssue = 100
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	epic := scene.host.OpenIssue("Epic", "")
	var last forge.Number
	for range childrenEachIssue + 1 {
		last = scene.host.OpenIssue("Child", "")
		check(t, scene.bot.AddChild(t.Context(), epic, last))
	}
	for child, want := range map[forge.Number]forge.Number{last - 1: epic, last: 0} {
		parent, err := scene.bot.Parent(t.Context(), child)
		check(t, err)
		equal(t, "the parent of "+child.String(), parent.Number, want)
	}
}

func TestAResolvedThreadCoversItsRepliesOnAnyPage(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	n := scene.openPull(t, "pears", forgetest.Trunk)
	inline := func() (all []forge.InlineComment) {
		reviews, err := scene.bot.Reviews(t.Context(), n)
		check(t, err)
		for _, review := range reviews {
			all = append(all, review.Comments...)
		}
		return all
	}
	scene.host.Review(n, forge.Review{Body: "Reading."})
	s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		equal(t, "whether threads are asked for with no inline comment", strings.HasSuffix(req.URL.Path, "/graphql"), false)
		next.ServeHTTP(w, req)
	})
	equal(t, "the inline comments", inline(), nil)
	s.Intercept(nil)

	review := forge.Review{Body: "Many things."}
	for i := range pageSize + 1 {
		review.Comments = append(review.Comments, forge.InlineComment{Path: "pears.txt", Line: 1, Body: fmt.Sprint("Thing ", i)})
	}
	scene.host.Review(n, review)
	last := inline()[pageSize].ID
	check(t, scene.bot.Reply(t.Context(), n, last, "Done."))
	scene.behind.ResolveThread(last)
	resolved := slices.DeleteFunc(inline(), func(c forge.InlineComment) bool { return !c.Resolved })
	equal(t, "what is resolved", convert(resolved, func(c forge.InlineComment) string { return c.Body }), []string{"Thing 100", "Done."})
}

func TestADraftReviewOnTheBotsAccountDoesNotStopTheRun(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.token)
	n := scene.openPull(t, "pears", forgetest.Trunk)
	scene.host.Review(n, forge.Review{Comments: []forge.InlineComment{{Path: "pears.txt", Line: 1, Body: "Why?"}}})
	owner := newPerson(t, s.URL, s.token.Token, nil)
	_, _, err := owner.api.PullRequests.CreateReview(t.Context(), scene.host.owner, scene.host.name, int(n), &sdk.PullRequestReviewRequest{Body: new("Not done yet.")})
	check(t, err)
	reviews, err := scene.bot.Reviews(t.Context(), n)
	check(t, err)
	equal(t, "the number of reviews", len(reviews), 1)
	check(t, scene.bot.Reply(t.Context(), n, reviews[0].Comments[0].ID, "Because."))
}

func TestAQueryThatFailsWithA200IsAnError(t *testing.T) {
	for kind, want := range map[string]error{"RATE_LIMITED": forge.ErrUnavailable, "NOT_FOUND": forge.ErrNotFound} {
		one := answer{status: 200, body: `[{"id": 1}]`}
		failure := answer{status: 200, body: fmt.Sprintf(`{"errors": [{"type": %q, "message": "No."}]}`, kind)}
		_, err := scripted(one, one, failure).repo(t).Reviews(t.Context(), 1)
		isKind(t, err, want)
		says(t, err, "read the review threads of #1: GitHub answered: No.")
	}
}
