package github

import (
	"context"
	"fmt"

	"wavestack/forge"
)

// Only GraphQL says whether a thread is resolved.
const threadsQuery = `query($owner: String!, $name: String!, $number: Int!, $cursor: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $cursor) {
        nodes { isResolved comments(first: 1) { nodes { fullDatabaseId } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

type threadsReply struct {
	Repository struct {
		PullRequest struct{ ReviewThreads threadsPage }
	}
}

type threadsPage struct {
	Nodes []struct {
		IsResolved bool
		Comments   struct {
			Nodes []struct {
				ID int64 `json:"fullDatabaseId,string"`
			}
		}
	}
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

// resolvedThreads says of each thread, by its first comment, whether it is resolved.
func (r *repo) resolvedThreads(ctx context.Context, n forge.Number) (map[int64]bool, error) {
	variables := map[string]any{"owner": r.owner, "name": r.name, "number": n}
	resolved := map[int64]bool{}
	for range maxPages {
		reply, err := r.query[threadsReply](ctx, threadsQuery, variables)
		if err != nil {
			return nil, err
		}
		page := reply.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				resolved[first.ID] = thread.IsResolved
			}
		}
		if !page.PageInfo.HasNextPage {
			return resolved, nil
		}
		variables["cursor"] = page.PageInfo.EndCursor
	}
	return nil, fmt.Errorf("the list is longer than %d pages", maxPages)
}
