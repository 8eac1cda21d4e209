package localgitea

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	sdk "code.gitea.io/sdk/gitea"
)

// OpenIssue files an issue and returns its number.
func (r *Repo) OpenIssue(ctx context.Context, title, body string) (int64, error) {
	issue, _, err := r.actor.API(ctx).CreateIssue(r.Owner, r.Name, sdk.CreateIssueOption{Title: title, Body: body})
	if err != nil {
		return 0, during("open an issue", err)
	}
	return issue.Index, nil
}

// CloseIssue closes an issue, or a pull request without merging it.
func (r *Repo) CloseIssue(ctx context.Context, n int64) error {
	_, _, err := r.actor.API(ctx).EditIssue(r.Owner, r.Name, n, sdk.EditIssueOption{State: new(sdk.StateClosed)})
	return during(fmt.Sprintf("close #%d", n), err)
}

// Issue reads an issue.
func (r *Repo) Issue(ctx context.Context, n int64) (*sdk.Issue, error) {
	issue, _, err := r.actor.API(ctx).GetIssue(r.Owner, r.Name, n)
	return issue, during(fmt.Sprintf("read #%d", n), err)
}

// Issues lists the issues in every state by number, without pull requests.
func (r *Repo) Issues(ctx context.Context) ([]*sdk.Issue, error) {
	issues, err := everyPage(func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.actor.API(ctx).ListRepoIssues(r.Owner, r.Name, sdk.ListIssueOption{ListOptions: page, State: sdk.StateAll, Type: sdk.IssueTypeIssue})
	})
	slices.SortFunc(issues, func(a, b *sdk.Issue) int { return cmp.Compare(a.Index, b.Index) })
	return issues, during("list the issues", err)
}

// Comment comments on an issue or a pull request, and returns the comment's id.
func (r *Repo) Comment(ctx context.Context, n int64, body string) (int64, error) {
	comment, _, err := r.actor.API(ctx).CreateIssueComment(r.Owner, r.Name, n, sdk.CreateIssueCommentOption{Body: body})
	if err != nil {
		return 0, during(fmt.Sprintf("comment on #%d", n), err)
	}
	return comment.ID, nil
}

// Comments lists all of an issue's comments, oldest first.
func (r *Repo) Comments(ctx context.Context, n int64) ([]*sdk.Comment, error) {
	comments, _, err := r.actor.API(ctx).ListIssueComments(r.Owner, r.Name, n, sdk.ListIssueCommentOptions{})
	return comments, during(fmt.Sprintf("read the comments on #%d", n), err)
}

// Label adds a label to an issue, and first to the repository if it is missing there.
func (r *Repo) Label(ctx context.Context, n int64, name string) error {
	api := r.actor.API(ctx)
	labels, err := everyPage(func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return api.ListRepoLabels(r.Owner, r.Name, sdk.ListLabelsOptions{ListOptions: page})
	})
	label := named(labels, name)
	if err == nil && label == nil {
		label, _, err = api.CreateLabel(r.Owner, r.Name, sdk.CreateLabelOption{Name: name, Color: "#2f81f7"})
	}
	if err == nil {
		_, _, err = api.AddIssueLabels(r.Owner, r.Name, n, sdk.IssueLabelsOption{Labels: []int64{label.ID}})
	}
	return during(fmt.Sprintf("label #%d %s", n, name), err)
}

// Unlabel takes a label off an issue, if it is there.
func (r *Repo) Unlabel(ctx context.Context, n int64, name string) error {
	api := r.actor.API(ctx)
	labels, _, err := api.GetIssueLabels(r.Owner, r.Name, n, sdk.ListLabelsOptions{})
	if label := named(labels, name); label != nil {
		_, err = api.DeleteIssueLabel(r.Owner, r.Name, n, label.ID)
	}
	return during(fmt.Sprintf("take %s off #%d", name, n), err)
}

func named(labels []*sdk.Label, name string) *sdk.Label {
	for _, label := range labels {
		if label.Name == name {
			return label
		}
	}
	return nil
}
