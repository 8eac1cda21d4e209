package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

func issueOf(issue *sdk.Issue) forge.Issue {
	owner, name := path.Split(issue.GetRepositoryURL())
	return forge.Issue{
		Repo:    path.Base(owner) + "/" + name,
		Number:  forge.Number(issue.GetNumber()),
		Title:   issue.GetTitle(),
		Body:    issue.GetBody(),
		Author:  userOf(issue.User),
		Labels:  convert(issue.Labels, (*sdk.Label).GetName),
		Open:    issue.GetState() == "open",
		IsPull:  issue.IsPullRequest(),
		URL:     issue.GetHTMLURL(),
		Updated: issue.GetUpdatedAt().Time,
		History: forge.History(issue.GetNodeID()),
	}
}

func (r *repo) Issue(ctx context.Context, n forge.Number) (forge.Issue, error) {
	issue, err := r.issue(ctx, n)
	if err != nil {
		return forge.Issue{}, err
	}
	return issueOf(issue), nil
}

func (r *repo) issue(ctx context.Context, n forge.Number) (*sdk.Issue, error) {
	issue, _, err := r.api.Issues.Get(ctx, r.owner, r.name, int(n))
	if statusOf(err) == http.StatusMovedPermanently { // the issue has moved, or else the whole repository
		if _, err = r.Describe(ctx); err == nil {
			err = fmt.Errorf("%w: it was moved to another repository", forge.ErrNotFound)
		}
	}
	return issue, explain("read "+n.String(), err)
}

// Updated picks the order in which a change between two pages does no harm. Among all issues, the one
// that is missed is newer than the rest, so the next sweep finds it. Among an author's, none is missed.
func (r *repo) Updated(ctx context.Context, since time.Time, author forge.Login) ([]forge.Issue, error) {
	filter := url.Values{"state": {"all"}, "sort": {"updated"}, "direction": {"desc"}}
	if since.Unix() > 0 {
		filter.Set("since", since.UTC().Format(time.RFC3339))
	}
	if author != "" {
		filter.Set("sort", "created")
		filter.Set("direction", "asc")
		// GitHub does not say that this filter knows Apps, and a miss would have a ticket filed twice.
		if !strings.HasSuffix(string(author), "[bot]") {
			filter.Set("creator", string(author))
		}
	}
	listed, err := r.list[*sdk.Issue](ctx, r.path("/issues"), filter)
	var issues []forge.Issue
	seen := map[forge.Number]bool{}
	for _, issue := range convert(listed, issueOf) {
		if !seen[issue.Number] && (author == "" || author.Is(issue.Author.Login)) {
			issues, seen[issue.Number] = append(issues, issue), true
		}
	}
	return issues, explain("list the issues", err)
}

func (r *repo) Labelled(ctx context.Context, label string) ([]forge.Issue, error) {
	issues, err := r.list[*sdk.Issue](ctx, r.path("/issues"), url.Values{"state": {"open"}, "labels": {label}})
	return convert(issues, issueOf), explain("list the issues", err)
}

// newIssue adds a field that go-github lacks. A server without sub-issues ignores it.
type newIssue struct {
	sdk.IssueRequest
	Parent int64 `json:"parent_issue_id,omitempty"`
}

func (r *repo) CreateIssue(ctx context.Context, draft forge.IssueDraft) (forge.Issue, error) {
	names, err := r.labelNames(ctx, draft.Label)
	if err != nil {
		return forge.Issue{}, err
	}
	request := newIssue{Title: &draft.Title, Body: &draft.Body, Labels: &names}
	if draft.Parent != 0 {
		parent, err := r.issue(ctx, draft.Parent)
		if err != nil {
			return forge.Issue{}, err
		}
		request.Parent = parent.GetID()
	}
	var issue sdk.Issue
	_, err = r.call(ctx, http.MethodPost, r.path("/issues"), request, &issue)
	if statusOf(err) == http.StatusUnprocessableEntity && request.Parent != 0 { // the parent may be full
		_, err = r.call(ctx, http.MethodPost, r.path("/issues"), request.IssueRequest, &issue)
	}
	if err != nil {
		return forge.Issue{}, explain("file an issue", err)
	}
	return issueOf(&issue), nil
}

// Close looks first, because GitHub refuses to change the state of a merged pull request.
func (r *repo) Close(ctx context.Context, n forge.Number, why forge.CloseReason) error {
	issue, err := r.Issue(ctx, n)
	switch {
	case err != nil || !issue.Open:
		return err
	case issue.IsPull:
		_, _, err = r.api.PullRequests.Edit(ctx, r.owner, r.name, int(n), &sdk.PullRequest{State: new("closed")})
	default:
		_, _, err = r.api.Issues.Edit(ctx, r.owner, r.name, int(n), &sdk.IssueRequest{State: new("closed"), StateReason: new(string(why))})
	}
	return explain("close "+n.String(), err)
}

func (r *repo) Reopen(ctx context.Context, n forge.Number) error {
	_, _, err := r.api.Issues.Edit(ctx, r.owner, r.name, int(n), &sdk.IssueRequest{State: new("open")})
	return explain("reopen "+n.String(), err)
}
