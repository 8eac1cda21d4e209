package gitea

import (
	"context"
	"fmt"
	"net/http"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

// commentOf allows a second between the two times, which are rounded and set one after the other.
func commentOf(comment *sdk.Comment) forge.Comment {
	return forge.Comment{
		ID:      forge.CommentID(comment.ID),
		Author:  userOf(comment.Poster),
		Body:    comment.Body,
		URL:     comment.HTMLURL,
		Created: comment.Created,
		Edited:  comment.Updated.Sub(comment.Created) > time.Second,
	}
}

// Comments makes one call, because Gitea ignores paging here and returns them all.
func (r *repo) Comments(ctx context.Context, n forge.Number) ([]forge.Comment, error) {
	comments, resp, err := r.api(ctx).ListIssueComments(r.owner, r.name, int64(n), sdk.ListIssueCommentOptions{})
	return convert(comments, commentOf), r.explainOn(ctx, n, "read the comments on", resp, err)
}

func (r *repo) CreateComment(ctx context.Context, n forge.Number, body string) (forge.Comment, error) {
	comment, resp, err := r.api(ctx).CreateIssueComment(r.owner, r.name, int64(n), sdk.CreateIssueCommentOption{Body: body})
	if err != nil {
		return forge.Comment{}, r.explainOn(ctx, n, "comment on", resp, err)
	}
	return commentOf(comment), nil
}

func (r *repo) EditComment(ctx context.Context, id forge.CommentID, body string) error {
	_, resp, err := r.api(ctx).EditIssueComment(r.owner, r.name, int64(id), sdk.EditIssueCommentOption{Body: body})
	if statusOf(resp) == http.StatusNoContent { // the id is that of an event, which is no comment
		return fmt.Errorf("edit a comment: %w", forge.ErrNotFound)
	}
	return explain("edit a comment", resp, err)
}

func (r *repo) DeleteComment(ctx context.Context, id forge.CommentID) error {
	resp, err := r.api(ctx).DeleteIssueComment(r.owner, r.name, int64(id))
	return explain("delete a comment", resp, err)
}

func (r *repo) Acknowledge(ctx context.Context, id forge.CommentID) error {
	_, resp, err := r.api(ctx).PostIssueCommentReaction(r.owner, r.name, int64(id), "eyes")
	if statusOf(resp) == http.StatusForbidden { // the server's settings leave this reaction out
		return nil
	}
	return explain("react to a comment", resp, err)
}

// LastEdits finds none, because Gitea shows a text's history only to a browser. No text of its has a History.
func (r *repo) LastEdits(context.Context, forge.History) ([]forge.Edit, error) { return nil, nil }
