package github

import (
	"context"
	"time"

	"wavestack/forge"
)

// Only GraphQL says who edited a text. Issues, comments and reviews are each a Comment to it.
const editsQuery = `query($id: ID!) {
  node(id: $id) {
    ... on Comment { lastEditedAt editor { __typename login } }
    ... on Issue {
      timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
        nodes { ... on RenamedTitleEvent { createdAt actor { __typename login } } }
      }
    }
  }
}`

type actor struct {
	Type  string `json:"__typename"`
	Login forge.Login
}

// user takes a deleted account, which comes as null, for no person.
func (a actor) user() forge.User { return forge.User{Login: a.Login, Bot: a.Type != "User"} }

type editsReply struct {
	Node struct {
		LastEditedAt  time.Time
		Editor        actor
		TimelineItems struct {
			Nodes []struct {
				CreatedAt time.Time
				Actor     actor
			}
		}
	}
}

func (r *repo) LastEdits(ctx context.Context, of forge.History) ([]forge.Edit, error) {
	reply, err := r.query[editsReply](ctx, editsQuery, map[string]any{"id": of})
	var edits []forge.Edit
	if !reply.Node.LastEditedAt.IsZero() {
		edits = append(edits, forge.Edit{By: reply.Node.Editor.user(), At: reply.Node.LastEditedAt})
	}
	for _, renaming := range reply.Node.TimelineItems.Nodes {
		edits = append(edits, forge.Edit{By: renaming.Actor.user(), At: renaming.CreatedAt})
	}
	return edits, explain("read who edited a text", err)
}
