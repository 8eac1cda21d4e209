package github

import (
	"context"
	"net/http"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

// pullRequest adds the field that go-github is too old for.
type pullRequest struct {
	sdk.PullRequest
	Stack *struct {
		Number stackNumber `json:"number"`
	} `json:"stack"`
}

func pullOf(pull *pullRequest) forge.Pull {
	converted := forge.Pull{
		Number: forge.Number(pull.GetNumber()), URL: pull.GetHTMLURL(), State: forge.PullOpen, Stacked: pull.Stack != nil,
		Head: pull.Head.GetRef(), Base: pull.Base.GetRef(),
		Author: forge.Login(pull.User.GetLogin()), MergedBy: forge.Login(pull.MergedBy.GetLogin()),
	}
	switch {
	case pull.GetMerged(): // until then, merge_commit_sha names a trial merge
		converted.State, converted.MergeCommit = forge.PullMerged, git.ID(pull.GetMergeCommitSHA())
	case pull.GetState() == "closed":
		converted.State = forge.PullClosed
	}
	return converted
}

func (r *repo) Pull(ctx context.Context, n forge.Number) (forge.Pull, error) {
	pull, err := r.pull(ctx, n)
	if err != nil {
		return forge.Pull{}, err
	}
	return pullOf(pull), nil
}

func (r *repo) pull(ctx context.Context, n forge.Number) (*pullRequest, error) {
	var pull pullRequest
	_, err := r.call(ctx, http.MethodGet, r.path("/pulls/%d", n), nil, &pull)
	return &pull, explain("read pull request "+n.String(), err)
}

func (r *repo) CreatePull(ctx context.Context, draft forge.PullDraft) (forge.Pull, error) {
	pull, _, err := r.api.PullRequests.Create(ctx, r.owner, r.name,
		&sdk.NewPullRequest{Head: &draft.Head, Base: &draft.Base, Title: &draft.Title, Body: &draft.Body})
	if err != nil {
		return forge.Pull{}, explain("open a pull request for "+draft.Head, err)
	}
	return pullOf(&pullRequest{PullRequest: *pull}), nil
}

// SetPullBody sends no base: in a stack, GitHub refuses even an unchanged one.
func (r *repo) SetPullBody(ctx context.Context, n forge.Number, body string) error {
	_, _, err := r.api.PullRequests.Edit(ctx, r.owner, r.name, int(n), &sdk.PullRequest{Body: &body})
	return explain("edit pull request "+n.String(), err)
}

// Retarget reads a refusal back, because GitHub also retargets by itself and may have been quicker.
func (r *repo) Retarget(ctx context.Context, n forge.Number, base string) error {
	pull, err := r.pull(ctx, n)
	if err != nil || pull.Base.GetRef() == base {
		return err
	}
	if pull.Stack != nil {
		if err := r.unstack(ctx, pull.Stack.Number); err != nil {
			return err
		}
	}
	_, _, err = r.api.PullRequests.Edit(ctx, r.owner, r.name, int(n), &sdk.PullRequest{Base: &sdk.PullRequestBranch{Ref: &base}})
	if statusOf(err) == http.StatusUnprocessableEntity {
		if now, readErr := r.Pull(ctx, n); readErr == nil && now.Base == base {
			return nil
		}
	}
	return explain("retarget pull request "+n.String(), err)
}
