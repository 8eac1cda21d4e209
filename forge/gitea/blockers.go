package gitea

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

func (r *repo) Blockers(ctx context.Context, n forge.Number) ([]forge.Issue, error) {
	issues, err := untilEmpty("list the dependencies of "+n.String(), func(page sdk.ListOptions) ([]*sdk.Issue, *sdk.Response, error) {
		return r.api(ctx).ListIssueDependencies(r.owner, r.name, int64(n), sdk.ListIssueDependenciesOptions{ListOptions: page})
	})
	if errors.Is(err, forge.ErrNotFound) { // the issue is missing, or else dependencies are turned off
		_, err = r.Issue(ctx, n)
	}
	return convert(issues, issueOf), err
}

// AddBlocker looks first, because a second link gives a 500.
func (r *repo) AddBlocker(ctx context.Context, n, blocker forge.Number) error {
	linked, err := r.Blockers(ctx, n)
	if err != nil || slices.ContainsFunc(linked, func(i forge.Issue) bool {
		return i.Number == blocker && strings.EqualFold(i.Repo, r.owner+"/"+r.name)
	}) {
		return err
	}
	resp, err := r.link(ctx, http.MethodPost, n, forge.Issue{Repo: r.owner + "/" + r.name, Number: blocker})
	if statusOf(resp) == http.StatusNotFound { // the blocker is missing, or else dependencies are turned off
		_, err = r.Issue(ctx, blocker)
		return err
	}
	return explain(fmt.Sprintf("make %s depend on %s", n, blocker), resp, err)
}

func (r *repo) Unblock(ctx context.Context, n forge.Number) error {
	blockers, err := r.Blockers(ctx, n)
	for _, blocker := range blockers {
		if blocker.Open && err == nil {
			resp, refused := r.link(ctx, http.MethodDelete, n, blocker)
			err = explain(fmt.Sprintf("free %s from %s", n, blocker.Number), resp, refused)
		}
	}
	return err
}

// link adds or deletes a dependency. The SDK's own calls leave out the repository, which gives a 404.
func (r *repo) link(ctx context.Context, method string, n forge.Number, blocker forge.Issue) (*sdk.Response, error) {
	owner, name, _ := strings.Cut(blocker.Repo, "/")
	body, err := json.Marshal(struct {
		Owner string       `json:"owner"`
		Repo  string       `json:"repo"`
		Index forge.Number `json:"index"`
	}{owner, name, blocker.Number})
	if err != nil {
		return nil, err
	}
	_, resp, err := r.request[struct{}](ctx, method, fmt.Sprintf("/issues/%d/dependencies", n), body)
	return resp, err
}
