package gitea

import (
	"context"
	"net/http"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/internal/git"
)

func pullOf(pull *sdk.PullRequest) forge.Pull {
	converted := forge.Pull{Number: forge.Number(pull.Index), URL: pull.HTMLURL, State: forge.PullOpen}
	if pull.Head != nil {
		converted.Head = pull.Head.Name
	}
	if pull.Base != nil {
		converted.Base = pull.Base.Name
	}
	if pull.Poster != nil {
		converted.Author = forge.Login(pull.Poster.UserName)
	}
	if pull.MergedBy != nil {
		converted.MergedBy = forge.Login(pull.MergedBy.UserName)
	}
	switch {
	case pull.HasMerged && pull.MergedCommitID != nil:
		converted.State, converted.MergeCommit = forge.PullMerged, git.ID(*pull.MergedCommitID)
	case pull.State == sdk.StateClosed:
		converted.State = forge.PullClosed
	}
	return converted
}

// Pull reads a closed one twice. Gitea takes "merged" and "closed" from two rows, and a merge can come in between.
func (r *repo) Pull(ctx context.Context, n forge.Number) (forge.Pull, error) {
	pull, resp, err := r.api(ctx).GetPullRequest(r.owner, r.name, int64(n))
	if err == nil && pullOf(pull).State == forge.PullClosed {
		pull, resp, err = r.api(ctx).GetPullRequest(r.owner, r.name, int64(n))
	}
	if err != nil {
		return forge.Pull{}, explain("read pull request "+n.String(), resp, err)
	}
	return pullOf(pull), nil
}

func (r *repo) CreatePull(ctx context.Context, draft forge.PullDraft) (forge.Pull, error) {
	pull, resp, err := r.api(ctx).CreatePullRequest(r.owner, r.name,
		sdk.CreatePullRequestOption{Head: draft.Head, Base: draft.Base, Title: draft.Title, Body: draft.Body})
	if err != nil {
		return forge.Pull{}, explain("open a pull request for "+draft.Head, resp, err)
	}
	return pullOf(pull), nil
}

func (r *repo) SetPullBody(ctx context.Context, n forge.Number, body string) error {
	_, resp, err := r.api(ctx).EditIssue(r.owner, r.name, int64(n), sdk.EditIssueOption{Body: &body})
	return explain("edit pull request "+n.String(), resp, err)
}

// Retarget reads a conflict back: when a merge deletes the old base, Gitea
// retargets by itself, and a request that races with it gets a 409.
func (r *repo) Retarget(ctx context.Context, n forge.Number, base string) error {
	_, resp, err := r.api(ctx).EditPullRequest(r.owner, r.name, int64(n), sdk.EditPullRequestOption{Base: base})
	if statusOf(resp) == http.StatusConflict {
		if pull, readErr := r.Pull(ctx, n); readErr == nil && pull.Base == base {
			return nil
		}
	}
	return explain("retarget pull request "+n.String(), resp, err)
}

// Stack uses dependencies, with which Gitea refuses to merge a pull request while the one below is open.
func (r *repo) Stack(ctx context.Context, chain forge.Chain) (forge.Stacking, error) {
	for i, upper := range chain.Pulls[1:] {
		if err := r.AddBlocker(ctx, upper, chain.Pulls[i]); err != nil {
			return "", err
		}
	}
	return forge.Ordered, nil
}
