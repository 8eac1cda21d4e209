package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

// Reviews leaves out drafts. GitHub lists each reply in a thread as a review of its own, with no body.
func (r *repo) Reviews(ctx context.Context, n forge.Number) ([]forge.Review, error) {
	listed, err := r.list[*sdk.PullRequestReview](ctx, r.path("/pulls/%d/reviews", n), nil)
	listed = slices.DeleteFunc(listed, func(review *sdk.PullRequestReview) bool { return review.GetState() == "PENDING" })
	if len(listed) == 0 {
		return nil, explain("list the reviews of "+n.String(), err)
	}
	// They come in the order in which they were begun, and a draft can stay open for days.
	slices.SortStableFunc(listed, func(a, b *sdk.PullRequestReview) int { return a.GetSubmittedAt().Compare(b.GetSubmittedAt().Time) })
	comments, err := r.commentsByReview(ctx, n)
	if err != nil {
		return nil, err
	}
	reviews := make([]forge.Review, len(listed))
	decided := map[forge.Login]bool{}
	for i, review := range slices.Backward(listed) {
		author, state := userOf(review.User), review.GetState()
		isVerdict := state != "COMMENTED"
		reviews[i] = forge.Review{
			ID:              review.GetID(),
			Author:          author,
			Body:            review.GetBody(),
			URL:             review.GetHTMLURL(),
			RequestsChanges: state == "CHANGES_REQUESTED",
			Approves:        state == "APPROVED",
			Dismissed:       state == "DISMISSED" || (isVerdict && decided[author.Login]),
			Comments:        comments[review.GetID()],
			History:         forge.History(review.GetNodeID()),
		}
		decided[author.Login] = decided[author.Login] || isVerdict
	}
	return reviews, nil
}

func (r *repo) inlineComments(ctx context.Context, n forge.Number) ([]*sdk.PullRequestComment, error) {
	comments, err := r.list[*sdk.PullRequestComment](ctx, r.path("/pulls/%d/comments", n), nil)
	slices.SortFunc(comments, func(a, b *sdk.PullRequestComment) int { return cmp.Compare(a.GetID(), b.GetID()) })
	return comments, explain("read the inline comments on "+n.String(), err)
}

// threadOf names a thread by its first comment.
func threadOf(comment *sdk.PullRequestComment) int64 {
	return cmp.Or(comment.GetInReplyTo(), comment.GetID())
}

func (r *repo) commentsByReview(ctx context.Context, n forge.Number) (map[int64][]forge.InlineComment, error) {
	comments, err := r.inlineComments(ctx, n)
	if len(comments) == 0 {
		return nil, err
	}
	resolved, err := r.resolvedThreads(ctx, n)
	if err != nil {
		return nil, explain("read the review threads of "+n.String(), err)
	}
	byReview := map[int64][]forge.InlineComment{}
	for _, comment := range comments {
		review := comment.GetPullRequestReviewID()
		byReview[review] = append(byReview[review], forge.InlineComment{
			ID:       comment.GetID(),
			Author:   userOf(comment.User),
			Path:     comment.GetPath(),
			Line:     cmp.Or(comment.GetLine(), comment.GetOriginalLine()), // an outdated comment has only the second
			Body:     comment.GetBody(),
			URL:      comment.GetHTMLURL(),
			Resolved: resolved[threadOf(comment)],
			History:  forge.History(comment.GetNodeID()),
		})
	}
	return byReview, nil
}

// Reply answers the thread's first comment, the only one that takes replies.
// It does nothing if the comment has been deleted, or already has this answer.
func (r *repo) Reply(ctx context.Context, n forge.Number, inline int64, body string) error {
	comments, err := r.inlineComments(ctx, n)
	i := slices.IndexFunc(comments, func(c *sdk.PullRequestComment) bool { return c.GetID() == inline })
	if i < 0 {
		return err
	}
	thread := threadOf(comments[i])
	self, err := r.Self(ctx)
	if err != nil || slices.ContainsFunc(comments[i+1:], func(c *sdk.PullRequestComment) bool {
		return threadOf(c) == thread && c.GetBody() == body && self.Login.Is(userOf(c.User).Login)
	}) {
		return err
	}
	_, err = r.call(ctx, http.MethodPost, r.path("/pulls/%d/comments/%d/replies", n, thread), map[string]string{"body": body}, nil)
	// A person who shares the account has a draft review open, and until it is sent the account cannot reply.
	if e := refusalIn(err); e != nil && strings.Contains(e.message, "one pending review") {
		return nil
	}
	return explain(fmt.Sprintf("reply to a comment on %s", n), err)
}

func (r *repo) RequestReview(ctx context.Context, n forge.Number, reviewer forge.Login) error {
	_, _, err := r.api.PullRequests.RequestReviewers(ctx, r.owner, r.name, int(n), sdk.ReviewersRequest{Reviewers: []string{string(reviewer)}})
	if statusOf(err) == http.StatusUnprocessableEntity { // the user cannot review here, or shares the author's account
		return nil
	}
	return explain("ask for a review of "+n.String(), err)
}
