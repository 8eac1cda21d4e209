package gitea

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

// Reviews leaves out the drafts and the requests for review that Gitea lists among them.
func (r *repo) Reviews(ctx context.Context, n forge.Number) ([]forge.Review, error) {
	listed, err := untilEmpty("list the reviews of "+n.String(), func(page sdk.ListOptions) ([]*sdk.PullReview, *sdk.Response, error) {
		return r.api(ctx).ListPullReviews(r.owner, r.name, int64(n), sdk.ListPullReviewsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	var reviews []forge.Review
	for _, review := range listed {
		if review.State == sdk.ReviewStatePending || review.State == sdk.ReviewStateRequestReview {
			continue
		}
		var comments []*sdk.PullReviewComment
		if review.CodeCommentsCount > 0 {
			var resp *sdk.Response
			if comments, resp, err = r.api(ctx).ListPullReviewComments(r.owner, r.name, int64(n), review.ID); err != nil {
				return nil, explain("read a review's comments", resp, err)
			}
		}
		reviews = append(reviews, forge.Review{
			ID:              review.ID,
			Author:          userOf(review.Reviewer),
			Body:            review.Body,
			URL:             review.HTMLURL,
			RequestsChanges: review.State == sdk.ReviewStateRequestChanges,
			Approves:        review.State == sdk.ReviewStateApproved,
			Dismissed:       review.Dismissed,
			Comments:        threadsOf(comments),
		})
	}
	dismissReplaced(reviews)
	return reviews, nil
}

// dismissReplaced finishes what Gitea does only when the later verdict has no inline comments.
func dismissReplaced(reviews []forge.Review) {
	decided := map[forge.Login]bool{}
	for i, review := range slices.Backward(reviews) {
		if review.Approves || review.RequestsChanges {
			reviews[i].Dismissed = review.Dismissed || decided[review.Author.Login]
			decided[review.Author.Login] = true
		}
	}
}

// threadsOf puts a review's comments, which include anyone's replies, in the order
// of writing. Gitea marks only the first comment of a thread as resolved.
func threadsOf(listed []*sdk.PullReviewComment) []forge.InlineComment {
	slices.SortFunc(listed, func(a, b *sdk.PullReviewComment) int { return cmp.Compare(a.ID, b.ID) })
	comments := convert(listed, inlineCommentOf)
	for i, comment := range listed {
		first := slices.IndexFunc(listed, func(c *sdk.PullReviewComment) bool {
			return c.Path == comment.Path && c.LineNum == comment.LineNum && c.OldLineNum == comment.OldLineNum
		})
		comments[i].Resolved = comments[first].Resolved
	}
	return comments
}

func inlineCommentOf(comment *sdk.PullReviewComment) forge.InlineComment {
	return forge.InlineComment{
		ID:       comment.ID,
		Author:   userOf(comment.Reviewer),
		Path:     comment.Path,
		Line:     int(cmp.Or(comment.LineNum, comment.OldLineNum)),
		Body:     comment.Body,
		URL:      comment.HTMLURL,
		Resolved: comment.Resolver != nil,
	}
}

func (r *repo) RequestReview(ctx context.Context, n forge.Number, reviewer forge.Login) error {
	resp, err := r.api(ctx).CreateReviewRequests(r.owner, r.name, int64(n), sdk.PullReviewRequestOptions{Reviewers: []string{string(reviewer)}})
	if hidden(resp) || statusOf(resp) == http.StatusUnprocessableEntity { // the user cannot review here, or the pull request has closed
		return nil
	}
	return explain("ask for a review of "+n.String(), resp, err)
}

// Reply does nothing, because Gitea's API has no call for it before 1.27.
func (r *repo) Reply(context.Context, forge.Number, int64, string) error { return nil }
