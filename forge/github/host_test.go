package github

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/internal/git"
)

// person is an account at work, on the stand-in or on a real GitHub.
type person struct {
	site  site
	token string
	api   *sdk.Client
}

func newPerson(t *testing.T, url, token string, network http.RoundTripper) person {
	t.Helper()
	site, err := siteAt(url)
	check(t, err)
	api := sdk.NewClient(&http.Client{Transport: network}).WithAuthToken(token)
	api.BaseURL = site.rest
	return person{site, token, api}
}

// host is the maintainer at work on one repository.
type host struct {
	person
	t           *testing.T
	owner, name string
	// dir is a clone.
	dir string
	// The stand-in takes these settings through Go, not through the API.
	protect, addWebhook func(string)
}

func (p person) on(t *testing.T, owner, name string) host {
	t.Helper()
	h := host{person: p, t: t, owner: owner, name: name, dir: t.TempDir()}
	h.git("init", "--quiet", "--initial-branch="+forgetest.Trunk)
	h.git("remote", "add", "origin", fmt.Sprintf("%s/%s.git", p.site.web, h.fullName()))
	return h
}

func (h host) fullName() string { return h.owner + "/" + h.name }

func (h host) git(args ...string) string {
	h.t.Helper()
	cmd := exec.CommandContext(h.t.Context(), "git", append([]string{"-c", "user.name=Olive", "-c", "user.email=olive@example.invalid"}, args...)...)
	var complaint strings.Builder
	cmd.Dir, cmd.Stderr = h.dir, &complaint
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=http.extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic "+base64.StdEncoding.EncodeToString([]byte("x-access-token:"+h.token)))
	out, err := cmd.Output()
	if err != nil {
		h.t.Fatalf("git %s: %v: %s", args[0], err, &complaint)
	}
	return strings.TrimSpace(string(out))
}

// push commits a file that holds FileContent on top of what is checked out.
func (h host) push(branch, file string) git.ID {
	path := filepath.Join(h.dir, file)
	check(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(h.t, os.WriteFile(path, []byte(forgetest.FileContent), 0o644))
	h.git("add", file)
	h.git("commit", "--quiet", "--message=Add "+file)
	h.git("push", "--quiet", "origin", "HEAD:refs/heads/"+branch)
	return git.ID(h.git("rev-parse", "HEAD"))
}

// call makes a request that go-github lacks.
func (h host) call(method, path string, body, reply any) error {
	req, err := h.api.NewRequest(method, "repos/"+h.fullName()+path, body)
	check(h.t, err)
	_, err = h.api.Do(h.t.Context(), req, reply)
	return err
}

func (h host) OpenIssue(title, body string, labels ...string) forge.Number {
	issue, _, err := h.api.Issues.Create(h.t.Context(), h.owner, h.name, &sdk.IssueRequest{Title: &title, Body: &body, Labels: new(append([]string{}, labels...))})
	check(h.t, err)
	return forge.Number(issue.GetNumber())
}

func (h host) Comment(n forge.Number, body string) forge.CommentID {
	comment, _, err := h.api.Issues.CreateComment(h.t.Context(), h.owner, h.name, int(n), &sdk.IssueComment{Body: &body})
	check(h.t, err)
	return forge.CommentID(comment.GetID())
}

func (h host) Label(n forge.Number, name string) {
	_, _, err := h.api.Issues.AddLabelsToIssue(h.t.Context(), h.owner, h.name, int(n), []string{name})
	check(h.t, err)
}

func (h host) Labels() (names []string) {
	for page := 1; page != 0; {
		labels, resp, err := h.api.Issues.ListLabels(h.t.Context(), h.owner, h.name, &sdk.ListOptions{Page: page})
		check(h.t, err)
		names, page = append(names, convert(labels, (*sdk.Label).GetName)...), resp.NextPage
	}
	return names
}

func (h host) Reactions(id forge.CommentID) int {
	reactions, _, err := h.api.Reactions.ListIssueCommentReactions(h.t.Context(), h.owner, h.name, int64(id), nil)
	check(h.t, err)
	return len(reactions)
}

func (h host) Branch(name, from string) git.ID {
	h.git("fetch", "--quiet", "origin", "refs/heads/"+from)
	h.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
	return h.push(name, name+".txt")
}

func (h host) DeleteBranch(name string) {
	_, err := h.api.Git.DeleteRef(h.t.Context(), h.owner, h.name, "heads/"+name)
	check(h.t, err)
}

func (h host) Protect(branch string) { h.protect(branch) }
func (h host) Webhook(url string)    { h.addWebhook(url) }

func (h host) Fail(commit git.ID, name string) {
	_, _, err := h.api.Repositories.CreateStatus(h.t.Context(), h.owner, h.name, string(commit), &sdk.RepoStatus{State: new("failure"), Context: &name})
	check(h.t, err)
}

func (h host) pull(n forge.Number) (pull pullRequest) {
	check(h.t, h.call(http.MethodGet, fmt.Sprintf("/pulls/%d", n), nil, &pull))
	return pull
}

// Merge uses the one call that takes a stacked pull request, which answers before it is done.
func (h host) Merge(n forge.Number) {
	path := fmt.Sprintf("/pulls/%d/merge", n)
	if h.pull(n).Stack != nil {
		path += "-async"
	}
	if err := h.call(http.MethodPut, path, map[string]string{"merge_method": "squash"}, nil); !accepted(err) {
		check(h.t, err)
	}
	deadline := time.After(time.Minute)
	for h.pull(n).MergedAt == nil {
		select {
		case <-deadline:
			h.t.Fatalf("gave up waiting until %s is merged", n)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func accepted(err error) bool {
	_, is := errors.AsType[*sdk.AcceptedError](err)
	return is
}

func (h host) Review(n forge.Number, review forge.Review) {
	request := &sdk.PullRequestReviewRequest{Event: new("COMMENT"), Body: optional(review.Body)}
	if review.Approves {
		request.Event = new("APPROVE")
	} else if review.RequestsChanges {
		request.Event = new("REQUEST_CHANGES")
	}
	for _, c := range review.Comments {
		request.Comments = append(request.Comments, &sdk.DraftReviewComment{Path: &c.Path, Body: &c.Body, Line: &c.Line, Side: new("RIGHT")})
	}
	_, _, err := h.api.PullRequests.CreateReview(h.t.Context(), h.owner, h.name, int(n), request)
	check(h.t, err)
}

func (h host) DismissReview(n forge.Number, id int64) {
	_, _, err := h.api.PullRequests.DismissReview(h.t.Context(), h.owner, h.name, int(n), id, &sdk.PullRequestReviewDismissalRequest{Message: new("Settled.")})
	check(h.t, err)
}

func (h host) RequestedReviewers(n forge.Number) []forge.Login {
	reviewers, _, err := h.api.PullRequests.ListReviewers(h.t.Context(), h.owner, h.name, int(n), nil)
	check(h.t, err)
	return convert(reviewers.Users, func(user *sdk.User) forge.Login { return forge.Login(user.GetLogin()) })
}
