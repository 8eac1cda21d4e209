package gitea_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/forge/gitea"
	"wavestack/internal/demo/localgitea"
)

func TestGiteasOwnWays(t *testing.T) {
	s := startSite(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *site)
	}{
		{"an organisation's label is used and not copied", organisationLabels},
		{"a stack is merged and closed only from the bottom", stackOrder},
		{"links do nothing where dependencies are turned off", withoutDependencies},
		{"a reply to an inline comment is part of the review", inlineReplies},
		{"every state of a status has a meaning", statusStates},
		{"a wrong token is no passing fault", wrongToken},
		{"a server that is down is a passing fault", serverDown}, // last, as it stops the server
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, s) })
	}
}

func organisationLabels(t *testing.T, s *site) {
	h := s.newOrganisationRepo(t)
	bot := s.user(t, "seeing", slices.Concat(botScopes, []string{"read:organization"})...)
	h.addTeam("writers", sdk.AccessModeWrite, sdk.AccessModeWrite, bot, s.bot)
	_, _, err := h.api.CreateOrgLabel(h.repo.Owner, sdk.CreateOrgLabelOption{Name: "waiting", Color: "ffffff"})
	check(t, err)
	n, waiting := h.OpenIssue("Blocked", ""), forge.Label{Name: "waiting", Color: "ffffff"}

	repo := s.adapter(bot).Repo(h.repo.FullName())
	check(t, repo.AddLabel(t.Context(), n, waiting))
	added, err := repo.Labellings(t.Context(), n)
	check(t, err)
	if len(added) != 1 || added[0].Label != "waiting" || len(h.Labels()) != 0 {
		t.Errorf("labellings = %+v, and the repository's own labels = %q", added, h.Labels())
	}

	// A bot that cannot list the organisation's labels can still take one off, and makes its own.
	repo = s.adapter(s.bot).Repo(h.repo.FullName())
	check(t, repo.RemoveLabel(t.Context(), n, "waiting"))
	check(t, repo.EnsureLabels(t.Context(), waiting))
	issue, err := repo.Issue(t.Context(), n)
	check(t, err)
	if len(issue.Labels) != 0 || !slices.Equal(h.Labels(), []string{"waiting"}) {
		t.Errorf("the issue's labels = %q, and the repository's = %q", issue.Labels, h.Labels())
	}
}

func openPull(t *testing.T, h host, repo forge.Repo, head, base string) forge.Number {
	t.Helper()
	h.Branch(head, base)
	pull, err := repo.CreatePull(t.Context(), forge.PullDraft{Head: head, Base: base, Title: head})
	check(t, err)
	return pull.Number
}

func stackOrder(t *testing.T, s *site) {
	ctx, h := t.Context(), s.newRepo(t)
	repo := s.adapter(s.bot).Repo(h.repo.FullName())
	lower, upper := openPull(t, h, repo, "lower", forgetest.Trunk), openPull(t, h, repo, "upper", "lower")
	_, err := repo.Stack(ctx, forge.Chain{Trunk: forgetest.Trunk, Pulls: []forge.Number{lower, upper}})
	check(t, err)
	if err := h.repo.Merge(ctx, int64(upper), sdk.MergeStyleSquash, false); err == nil {
		t.Error("the upper layer was merged first")
	}
	if err := repo.Close(ctx, upper, forge.Completed); err == nil || !strings.Contains(err.Error(), "dependencies") {
		t.Errorf("closing the upper layer first gave %v", err)
	}
	check(t, repo.Close(ctx, lower, forge.Completed))
	check(t, repo.Close(ctx, upper, forge.Completed))
}

func withoutDependencies(t *testing.T, s *site) {
	h := s.newRepo(t)
	_, _, err := h.api.EditRepo(h.repo.Owner, h.repo.Name, sdk.EditRepoOption{HasIssues: new(true), InternalTracker: &sdk.InternalTracker{}})
	check(t, err)
	repo := s.adapter(s.bot).Repo(h.repo.FullName())
	first, second := h.OpenIssue("First", ""), h.OpenIssue("Second", "")
	check(t, repo.AddBlocker(t.Context(), second, first))
	if blockers, err := repo.Blockers(t.Context(), second); err != nil || len(blockers) != 0 {
		t.Errorf("Blockers = %+v, %v", blockers, err)
	}
}

// browse signs in to the web pages, and returns a function that submits a form there.
func browse(t *testing.T, s *site, user *localgitea.User) func(path string, form url.Values) {
	t.Helper()
	jar, err := cookiejar.New(nil)
	check(t, err)
	home, err := url.Parse(s.URL)
	check(t, err)
	submit := func(path string, form url.Values) {
		t.Helper()
		for _, cookie := range jar.Cookies(home) {
			if cookie.Name == "_csrf" {
				form.Set(cookie.Name, cookie.Value)
			}
		}
		resp, err := (&http.Client{Jar: jar}).PostForm(s.URL+path, form)
		check(t, err)
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			t.Fatalf("%s: %s", path, resp.Status)
		}
	}
	submit("/user/login", url.Values{"user_name": {user.Name}, "password": {user.Password}})
	return submit
}

// Anyone may reply, so a trusted user's review can hold a stranger's text. The API has no way to reply or to resolve.
func inlineReplies(t *testing.T, s *site) {
	h := s.newRepo(t)
	repo := s.adapter(s.bot).Repo(h.repo.FullName())
	n := openPull(t, h, repo, "pears", forgetest.Trunk)
	h.Review(n, forge.Review{RequestsChanges: true, Body: "No.", Comments: []forge.InlineComment{{Path: "pears.txt", Line: 2, Body: "Why?"}}})
	reviews, err := repo.Reviews(t.Context(), n)
	check(t, err)

	browse(t, s, s.stranger)(fmt.Sprintf("/%s/pulls/%d/files/reviews/comments", h.repo.FullName(), n), url.Values{
		"origin": {"timeline"}, "side": {"proposed"}, "path": {"pears.txt"}, "line": {"2"},
		"single_review": {"true"}, "reply": {fmt.Sprint(reviews[0].ID)}, "content": {"Because."},
	})
	browse(t, s, s.owner)("/"+h.repo.FullName()+"/issues/resolve_conversation", url.Values{
		"origin": {"timeline"}, "action": {"Resolve"}, "comment_id": {fmt.Sprint(reviews[0].Comments[0].ID)},
	})

	reviews, err = repo.Reviews(t.Context(), n)
	check(t, err)
	var thread []string
	for _, c := range reviews[0].Comments {
		thread = append(thread, fmt.Sprintf("%s:%d %s: %s resolved=%t", c.Path, c.Line, c.Author.Login, c.Body, c.Resolved))
	}
	want := []string{"pears.txt:2 olive: Why? resolved=true", "pears.txt:2 sam: Because. resolved=true"}
	if len(reviews) != 1 || !slices.Equal(thread, want) {
		t.Errorf("got %d reviews, the first with %q", len(reviews), thread)
	}
	if comments, err := repo.Comments(t.Context(), n); err != nil || len(comments) != 0 {
		t.Errorf("Comments = %+v, %v", comments, err)
	}
}

func statusStates(t *testing.T, s *site) {
	h := s.newRepo(t)
	commit := h.Branch("pears", forgetest.Trunk)
	want := map[string]forge.StatusState{"error": forge.StatusFailed, "warning": forge.StatusPassed, "skipped": forge.StatusPassed}
	for state := range want {
		_, _, err := h.api.CreateStatus(h.repo.Owner, h.repo.Name, string(commit), sdk.CreateStatusOption{State: sdk.StatusState(state), Context: state})
		check(t, err)
	}
	statuses, err := s.adapter(s.bot).Repo(h.repo.FullName()).Statuses(t.Context(), commit)
	check(t, err)
	if len(statuses) != len(want) || slices.ContainsFunc(statuses, func(s forge.Status) bool { return s.State != want[s.Name] }) {
		t.Errorf("got %+v, want %v", statuses, want)
	}
}

func wrongToken(t *testing.T, s *site) {
	_, err := gitea.New(s.URL+"/", "wrong", webhookSecret).Repo("olive/shop").Labellings(t.Context(), 1)
	if err == nil || errors.Is(err, forge.ErrUnavailable) || !strings.Contains(err.Error(), "401") {
		t.Errorf("got %v", err)
	}
}

func serverDown(t *testing.T, s *site) {
	s.Stop()
	repo := s.adapter(s.bot).Repo("olive/shop")
	_, issue := repo.Issue(t.Context(), 1)
	_, timeline := repo.Labellings(t.Context(), 1)
	_, access := repo.Access(t.Context(), "olive")
	_, file := repo.File(t.Context(), "README.md")
	for _, err := range []error{issue, timeline, access, file} {
		if !errors.Is(err, forge.ErrUnavailable) {
			t.Errorf("got %v, want ErrUnavailable", err)
		}
	}
}

// No real Gitea can be made to merge in the middle of a read, so this plays its two answers.
func TestAPullRequestThatIsMergedWhileItIsReadIsNotTakenForClosed(t *testing.T) {
	replies := []string{`{"number": 5, "state": "closed"}`, `{"number": 5, "state": "closed", "merged": true, "merge_commit_sha": "abc"}`}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, replies[0])
		replies = replies[len(replies)-1:]
	}))
	defer server.Close()
	pull, err := gitea.New(server.URL, "", "").Repo("acme/shop").Pull(t.Context(), 5)
	if check(t, err); pull.State != forge.PullMerged {
		t.Errorf("the state is %s", pull.State)
	}
}
