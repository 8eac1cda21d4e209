package standin

import (
	"fmt"
	"strings"
	"time"
)

// change is the last of its kind to a text.
type change struct {
	by *user
	at time.Time
}

// history is what GraphQL tells of an issue, a comment or a review.
type history struct{ edited, renamed *change }

// newHistory makes the node of this id known to GraphQL.
func (s *Server) newHistory(id int64) *history {
	s.histories[nodeID(id)] = &history{}
	return s.histories[nodeID(id)]
}

func nodeID(id int64) string { return fmt.Sprint("N_", id) }

var historyWords = strings.Fields(`node id on Comment lastEditedAt editor __typename login
	Issue timelineItems last itemTypes RENAMED_TITLE_EVENT nodes RenamedTitleEvent createdAt actor`)

func (c *change) actor() object {
	if name, isBot := strings.CutSuffix(c.by.login, "[bot]"); isBot {
		return object{"__typename": "Bot", "login": name}
	}
	return object{"__typename": "User", "login": c.by.login}
}

func (c *call) edits(id string) reply {
	h := c.server.histories[id]
	if h == nil {
		return ok(object{"data": object{"node": nil}, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a node."}}})
	}
	node := object{"lastEditedAt": nil, "editor": nil}
	if h.edited != nil {
		node["lastEditedAt"], node["editor"] = h.edited.at, h.edited.actor()
	}
	if h.renamed != nil {
		node["timelineItems"] = object{"nodes": []object{{"createdAt": h.renamed.at, "actor": h.renamed.actor()}}}
	}
	return ok(object{"data": object{"node": node}})
}
