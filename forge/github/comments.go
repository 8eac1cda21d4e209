package github

import (
	"context"
	"net/http"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

func commentOf(comment *sdk.IssueComment) forge.Comment {
	return forge.Comment{
		ID:      forge.CommentID(comment.GetID()),
		Author:  userOf(comment.User),
		Body:    comment.GetBody(),
		URL:     comment.GetHTMLURL(),
		Created: comment.GetCreatedAt().Time,
		Edited:  comment.GetUpdatedAt().After(comment.GetCreatedAt().Time),
		History: forge.History(comment.GetNodeID()),
	}
}

func (r *repo) Comments(ctx context.Context, n forge.Number) ([]forge.Comment, error) {
	comments, err := r.list[*sdk.IssueComment](ctx, r.path("/issues/%d/comments", n), nil)
	return convert(comments, commentOf), explain("read the comments on "+n.String(), err)
}

func (r *repo) CreateComment(ctx context.Context, n forge.Number, body string) (forge.Comment, error) {
	comment, _, err := r.api.Issues.CreateComment(ctx, r.owner, r.name, int(n), &sdk.IssueComment{Body: &body})
	if err != nil {
		return forge.Comment{}, explain("comment on "+n.String(), err)
	}
	return commentOf(comment), nil
}

func (r *repo) EditComment(ctx context.Context, id forge.CommentID, body string) error {
	_, _, err := r.api.Issues.EditComment(ctx, r.owner, r.name, int64(id), &sdk.IssueComment{Body: &body})
	return explain("edit a comment", err)
}

func (r *repo) DeleteComment(ctx context.Context, id forge.CommentID) error {
	_, err := r.api.Issues.DeleteComment(ctx, r.owner, r.name, int64(id))
	return explain("delete a comment", err)
}

func (r *repo) Acknowledge(ctx context.Context, id forge.CommentID) error {
	_, _, err := r.api.Reactions.CreateIssueCommentReaction(ctx, r.owner, r.name, int64(id), "eyes")
	if statusOf(err) == http.StatusForbidden { // a locked conversation takes no reactions
		return nil
	}
	return explain("react to a comment", err)
}
