package gitea_test

import (
	"encoding/base64"
	"slices"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/internal/demo/localgitea"
	"wavestack/internal/git"
)

// host is the maintainer at work on one repository.
type host struct {
	t    *testing.T
	repo *localgitea.Repo
	api  *sdk.Client
}

func (h host) OpenIssue(title, body string, labels ...string) forge.Number {
	option := sdk.CreateIssueOption{Title: title, Body: body}
	for _, name := range labels {
		label, _, err := h.api.CreateLabel(h.repo.Owner, h.repo.Name, sdk.CreateLabelOption{Name: name, Color: "ffffff"})
		check(h.t, err)
		option.Labels = append(option.Labels, label.ID)
	}
	issue, _, err := h.api.CreateIssue(h.repo.Owner, h.repo.Name, option)
	check(h.t, err)
	return forge.Number(issue.Index)
}

func (h host) Comment(n forge.Number, body string) forge.CommentID {
	id, err := h.repo.Comment(h.t.Context(), int64(n), body)
	check(h.t, err)
	return forge.CommentID(id)
}

func (h host) Label(n forge.Number, name string) {
	check(h.t, h.repo.Label(h.t.Context(), int64(n), name))
}

func (h host) Labels() (names []string) {
	for page := 1; ; page++ {
		labels, _, err := h.api.ListRepoLabels(h.repo.Owner, h.repo.Name, sdk.ListLabelsOptions{Page: page})
		check(h.t, err)
		if len(labels) == 0 {
			return names
		}
		for _, label := range labels {
			names = append(names, label.Name)
		}
	}
}

func (h host) Reactions(id forge.CommentID) int {
	reactions, _, err := h.api.GetIssueCommentReactions(h.repo.Owner, h.repo.Name, int64(id))
	check(h.t, err)
	return len(reactions)
}

func (h host) Branch(name, from string) git.ID {
	written, _, err := h.api.CreateFile(h.repo.Owner, h.repo.Name, name+".txt", sdk.CreateFileOptions{
		BranchName: from, NewBranchName: name,
		Content: base64.StdEncoding.EncodeToString([]byte(forgetest.FileContent)),
	})
	check(h.t, err)
	return git.ID(written.Commit.SHA)
}

func (h host) DeleteBranch(name string) {
	deleted, resp, err := h.api.DeleteRepoBranch(h.repo.Owner, h.repo.Name, name)
	check(h.t, err)
	if !deleted {
		h.t.Fatalf("delete %s: %s", name, resp.Status)
	}
}

func (h host) Protect(branch string) {
	_, _, err := h.api.CreateBranchProtection(h.repo.Owner, h.repo.Name, sdk.CreateBranchProtectionOption{RuleName: branch})
	check(h.t, err)
}

func (h host) Fail(commit git.ID, name string) {
	_, _, err := h.api.CreateStatus(h.repo.Owner, h.repo.Name, string(commit), sdk.CreateStatusOption{State: sdk.StatusFailure, Context: name})
	check(h.t, err)
}

func (h host) Merge(n forge.Number) {
	check(h.t, h.repo.Merge(h.t.Context(), int64(n), sdk.MergeStyleSquash, false))
}

func (h host) Review(n forge.Number, review forge.Review) {
	option := sdk.CreatePullReviewOptions{State: sdk.ReviewStateComment, Body: review.Body}
	if review.Approves {
		option.State = sdk.ReviewStateApproved
	} else if review.RequestsChanges {
		option.State = sdk.ReviewStateRequestChanges
	}
	for _, c := range review.Comments {
		option.Comments = append(option.Comments, sdk.CreatePullReviewComment{Path: c.Path, Body: c.Body, NewLineNum: int64(c.Line)})
	}
	_, _, err := h.api.CreatePullReview(h.repo.Owner, h.repo.Name, int64(n), option)
	check(h.t, err)
}

func (h host) DismissReview(n forge.Number, id int64) {
	_, err := h.api.DismissPullReview(h.repo.Owner, h.repo.Name, int64(n), id, sdk.DismissPullReviewOptions{Message: "Settled."})
	check(h.t, err)
}

func (h host) RequestedReviewers(n forge.Number) (logins []forge.Login) {
	reviews, _, err := h.api.ListPullReviews(h.repo.Owner, h.repo.Name, int64(n), sdk.ListPullReviewsOptions{})
	check(h.t, err)
	for _, review := range slices.DeleteFunc(reviews, func(r *sdk.PullReview) bool { return r.State != sdk.ReviewStateRequestReview }) {
		logins = append(logins, forge.Login(review.Reviewer.UserName))
	}
	return logins
}

func (h host) Webhook(url string) {
	check(h.t, h.repo.AddWebhook(h.t.Context(), url, webhookSecret))
}
