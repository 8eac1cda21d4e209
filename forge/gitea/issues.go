package gitea

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

func issueOf(issue *sdk.Issue) forge.Issue {
	converted := forge.Issue{
		Number:  forge.Number(issue.Index),
		Title:   issue.Title,
		Body:    issue.Body,
		Author:  userOf(issue.Poster),
		Labels:  convert(issue.Labels, func(label *sdk.Label) string { return label.Name }),
		Open:    issue.State == sdk.StateOpen,
		IsPull:  issue.PullRequest != nil,
		URL:     issue.HTMLURL,
		Updated: issue.Updated,
	}
	if issue.Repository != nil {
		converted.Repo = issue.Repository.FullName
	}
	return converted
}

func (r *repo) Issue(ctx context.Context, n forge.Number) (forge.Issue, error) {
	issue, resp, err := r.api(ctx).GetIssue(r.owner, r.name, int64(n))
	if err != nil {
		return forge.Issue{}, explain("read "+n.String(), resp, err)
	}
	return issueOf(issue), nil
}

// explainOn is explain for the calls that answer a deleted issue with a 500.
func (r *repo) explainOn(ctx context.Context, n forge.Number, activity string, resp *sdk.Response, err error) error {
	if statusOf(resp) == http.StatusInternalServerError {
		if _, missing := r.Issue(ctx, n); errors.Is(missing, forge.ErrNotFound) {
			return missing
		}
	}
	return explain(activity+" "+n.String(), resp, err)
}

func (r *repo) Updated(ctx context.Context, since time.Time, author forge.Login) ([]forge.Issue, error) {
	issues, err := everyPage("list the issues", func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.api(ctx).ListRepoIssues(r.owner, r.name, sdk.ListIssueOption{
			ListOptions: page, State: sdk.StateAll, Since: since.UTC(), CreatedBy: string(author),
		})
	})
	return convert(issues, issueOf), err
}

// Labelled does without Gitea's filter, which finds nothing if two labels share the name.
func (r *repo) Labelled(ctx context.Context, label string) ([]forge.Issue, error) {
	issues, err := everyPage("list the issues", func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.api(ctx).ListRepoIssues(r.owner, r.name, sdk.ListIssueOption{ListOptions: page, State: sdk.StateOpen})
	})
	return slices.DeleteFunc(convert(issues, issueOf), func(issue forge.Issue) bool { return !issue.HasLabel(label) }), err
}

func (r *repo) CreateIssue(ctx context.Context, draft forge.IssueDraft) (forge.Issue, error) {
	ids, err := r.labelIDs(ctx, draft.Label)
	if err != nil {
		return forge.Issue{}, err
	}
	issue, resp, err := r.api(ctx).CreateIssue(r.owner, r.name, sdk.CreateIssueOption{Title: draft.Title, Body: draft.Body, Labels: ids})
	if err != nil {
		return forge.Issue{}, explain("file an issue", resp, err)
	}
	return issueOf(issue), nil
}

// Close looks first, because Gitea refuses to change the state of a merged pull request.
// It also refuses while a blocker or a lower layer is open, so callers close from the bottom.
func (r *repo) Close(ctx context.Context, n forge.Number, _ forge.CloseReason) error {
	if issue, err := r.Issue(ctx, n); err != nil || !issue.Open {
		return err
	}
	_, resp, err := r.api(ctx).EditIssue(r.owner, r.name, int64(n), sdk.EditIssueOption{State: new(sdk.StateClosed)})
	return explain("close "+n.String(), resp, err)
}

func (r *repo) Reopen(ctx context.Context, n forge.Number) error {
	_, resp, err := r.api(ctx).EditIssue(r.owner, r.name, int64(n), sdk.EditIssueOption{State: new(sdk.StateOpen)})
	return explain("reopen "+n.String(), resp, err)
}

// Parent finds none, because Gitea has no sub-issues.
func (r *repo) Parent(context.Context, forge.Number) (forge.Issue, error) { return forge.Issue{}, nil }

// AddChild leaves it to the child's text to name its parent.
func (r *repo) AddChild(context.Context, forge.Number, forge.Number) error { return nil }
