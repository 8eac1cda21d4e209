package github

import (
	"context"
	"fmt"
	"net/http"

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

type threadsRequest struct {
	Query     string `json:"query"`
	Variables struct {
		Owner  string       `json:"owner"`
		Name   string       `json:"name"`
		Number forge.Number `json:"number"`
		Cursor *string      `json:"cursor"`
	} `json:"variables"`
}

type threadsReply struct {
	Data struct {
		Repository struct {
			PullRequest struct{ ReviewThreads threadsPage }
		}
	}
	Errors []queryError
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

// queryError is a failure that GraphQL reports with a 200.
type queryError struct{ Type, Message string }

func (e queryError) Error() string { return "GitHub answered: " + e.Message }

// Is sorts the error into the kinds of the forge package.
func (e queryError) Is(kind error) bool {
	switch e.Type {
	case "NOT_FOUND":
		return kind == forge.ErrNotFound
	case "RATE_LIMITED", "RATE_LIMIT", "SERVICE_UNAVAILABLE":
		return kind == forge.ErrUnavailable
	}
	return false
}

// resolvedThreads says of each thread, by its first comment, whether it is resolved.
func (r *repo) resolvedThreads(ctx context.Context, n forge.Number) (map[int64]bool, error) {
	request := threadsRequest{Query: threadsQuery}
	request.Variables.Owner, request.Variables.Name, request.Variables.Number = r.owner, r.name, n
	resolved := map[int64]bool{}
	for range maxPages {
		var reply threadsReply
		if _, err := r.call(ctx, http.MethodPost, r.site.graphQL.String(), request, &reply); err != nil {
			return nil, err
		}
		if len(reply.Errors) > 0 {
			return nil, reply.Errors[0]
		}
		page := reply.Data.Repository.PullRequest.ReviewThreads
		for _, thread := range page.Nodes {
			for _, first := range thread.Comments.Nodes {
				resolved[first.ID] = thread.IsResolved
			}
		}
		if !page.PageInfo.HasNextPage {
			return resolved, nil
		}
		request.Variables.Cursor = page.PageInfo.EndCursor
	}
	return nil, fmt.Errorf("the list is longer than %d pages", maxPages)
}
