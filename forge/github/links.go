package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

// unlessAbsent forgives a 404 if issue n exists. What is missing is then the link, or the server's support for links.
func (r *repo) unlessAbsent(ctx context.Context, n forge.Number, activity string, err error) error {
	if statusOf(err) == http.StatusNotFound {
		_, err = r.issue(ctx, n)
		return err
	}
	return explain(activity, err)
}

// link forgives a 422, with which GitHub refuses a link past its limits, one that exists, and a cycle.
func (r *repo) link(ctx context.Context, n forge.Number, activity, path string, body map[string]int64) error {
	_, err := r.call(ctx, http.MethodPost, r.path("/issues/%d/%s", n, path), body, nil)
	if statusOf(err) == http.StatusUnprocessableEntity {
		return nil
	}
	return r.unlessAbsent(ctx, n, activity, err)
}

func (r *repo) Parent(ctx context.Context, n forge.Number) (forge.Issue, error) {
	var parent sdk.Issue
	_, err := r.call(ctx, http.MethodGet, r.path("/issues/%d/parent", n), nil, &parent)
	switch {
	case statusOf(err) == http.StatusForbidden: // it is in a repository that the token does not cover
		return forge.Issue{}, nil
	case err != nil:
		return forge.Issue{}, r.unlessAbsent(ctx, n, "read the parent of "+n.String(), err)
	}
	return issueOf(&parent), nil
}

// AddChild leaves alone a child that a person has moved to another parent.
func (r *repo) AddChild(ctx context.Context, parent, child forge.Number) error {
	if current, err := r.Parent(ctx, child); err != nil || current.Number != 0 {
		return err
	}
	issue, err := r.issue(ctx, child)
	if err != nil {
		return err
	}
	return r.link(ctx, parent, fmt.Sprintf("make %s a part of %s", child, parent), "sub_issues", map[string]int64{"sub_issue_id": issue.GetID()})
}

func (r *repo) Blockers(ctx context.Context, n forge.Number) ([]forge.Issue, error) {
	blockers, err := r.blockers(ctx, n)
	return convert(blockers, issueOf), err
}

func (r *repo) blockers(ctx context.Context, n forge.Number) ([]*sdk.Issue, error) {
	blockers, err := r.list[*sdk.Issue](ctx, r.path("/issues/%d/dependencies/blocked_by", n), nil)
	return blockers, r.unlessAbsent(ctx, n, "list the dependencies of "+n.String(), err)
}

// AddBlocker looks first, because writes are scarcer than reads.
func (r *repo) AddBlocker(ctx context.Context, n, blocker forge.Number) error {
	issue, err := r.issue(ctx, blocker)
	if err != nil {
		return err
	}
	linked, err := r.blockers(ctx, n)
	if err != nil || slices.ContainsFunc(linked, func(i *sdk.Issue) bool { return i.GetID() == issue.GetID() }) {
		return err
	}
	return r.link(ctx, n, fmt.Sprintf("make %s depend on %s", n, blocker), "dependencies/blocked_by", map[string]int64{"issue_id": issue.GetID()})
}

// Unblock leaves the links as a record, because GitHub closes a blocked issue all the same.
func (r *repo) Unblock(context.Context, forge.Number) error { return nil }
