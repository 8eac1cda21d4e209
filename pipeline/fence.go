package pipeline

import (
	"context"

	"wavestack/forge"
)

// These writes show twice if two servers make them. So a session first renews its
// lease, which a server cannot do that has stalled since it looked and been replaced.

// CreateIssue files an issue, if the lease is still the session's.
func (s *Session) CreateIssue(ctx context.Context, draft forge.IssueDraft) (forge.Issue, error) {
	if err := s.Store.Renew(ctx, s.lease); err != nil {
		return forge.Issue{}, err
	}
	return s.Repo.CreateIssue(ctx, draft)
}

// CreateComment posts a comment, if the lease is still the session's.
func (s *Session) CreateComment(ctx context.Context, n forge.Number, body string) (forge.Comment, error) {
	if err := s.Store.Renew(ctx, s.lease); err != nil {
		return forge.Comment{}, err
	}
	return s.Repo.CreateComment(ctx, n, body)
}

// CreatePull opens a pull request, if the lease is still the session's.
func (s *Session) CreatePull(ctx context.Context, draft forge.PullDraft) (forge.Pull, error) {
	if err := s.Store.Renew(ctx, s.lease); err != nil {
		return forge.Pull{}, err
	}
	return s.Repo.CreatePull(ctx, draft)
}
