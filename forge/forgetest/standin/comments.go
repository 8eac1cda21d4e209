package standin

import (
	"fmt"
	"strings"
	"time"
)

type comment struct {
	issue            *issue
	id               int64
	author           *user
	body             string
	created, updated time.Time
	reactions        []*reaction
	history          *history
}

type reaction struct {
	id      int64
	author  *user
	content string
	created time.Time
}

func (i *issue) comments() []*comment {
	return filter(i.repo.comments, func(m *comment) bool { return m.issue == i })
}

func (m *comment) view() object {
	r := m.issue.repo
	counts := map[string]int{"total_count": len(m.reactions)}
	for _, reaction := range m.reactions {
		counts[reaction.content]++
	}
	view := object{
		"id": m.id, "node_id": nodeID(m.id), "body": m.body, "user": r.server.userView(m.author), "author_association": r.association(m.author),
		"url": fmt.Sprintf("%s/issues/comments/%d", r.api(), m.id), "issue_url": m.issue.api(),
		"html_url":   fmt.Sprintf("%s#issuecomment-%d", m.issue.page(), m.id),
		"created_at": m.created, "updated_at": m.updated, "reactions": counts,
	}
	if m.author == r.server.bot {
		view["performed_via_github_app"] = r.server.appView()
	}
	return view
}

func (m *comment) announce(by *user, action string, payload object) {
	m.issue.updated = now()
	payload["issue"], payload["comment"] = m.issue.view(), m.view()
	m.issue.repo.announce(by, "issue_comment", action, payload)
}

func withComment(handle func(*call, *comment) reply) func(*call) reply {
	return func(c *call) reply {
		m := find(c.repo.comments, func(m *comment) bool { return m.id == c.number("comment_id") })
		if m == nil {
			return notFound()
		}
		return handle(c, m)
	}
}

func commentBody(c *call) (string, *reply) {
	var in struct{ Body string }
	c.decode(&in)
	switch {
	case strings.TrimSpace(in.Body) == "":
		return "", new(invalid("IssueComment", "body", "custom", "body cannot be blank"))
	case tooLong(in.Body):
		return "", new(bodyTooLong("IssueComment"))
	}
	return in.Body, nil
}

func listComments(c *call) reply {
	since := c.since()
	return ok(page(c, filter(c.issue.comments(), func(m *comment) bool { return !m.updated.Before(since) }), (*comment).view))
}

func getComment(_ *call, m *comment) reply { return ok(m.view()) }

func createComment(c *call) reply {
	body, refusal := commentBody(c)
	if refusal != nil {
		return *refusal
	}
	at := now()
	m := &comment{issue: c.issue, id: c.server.newID(), author: c.user, body: body, created: at, updated: at}
	m.history = c.server.newHistory(m.id)
	c.repo.comments = append(c.repo.comments, m)
	m.announce(c.user, "created", object{})
	return created(m.view())
}

func editComment(c *call, m *comment) reply {
	if !c.mayChange(m.author) {
		return forbidden()
	}
	body, refusal := commentBody(c)
	if refusal != nil {
		return *refusal
	}
	if old := m.body; old != body {
		m.body, m.updated, m.history.edited = body, now(), &change{c.user, now()}
		m.announce(c.user, "edited", object{"changes": object{"body": object{"from": old}}})
	}
	return ok(m.view())
}

func deleteComment(c *call, m *comment) reply {
	if !c.mayChange(m.author) {
		return forbidden()
	}
	c.repo.comments = filter(c.repo.comments, func(other *comment) bool { return other != m })
	m.announce(c.user, "deleted", object{})
	return noContent()
}

func (s *Server) reactionView(r *reaction) object {
	return object{"id": r.id, "user": s.userView(r.author), "content": r.content, "created_at": r.created}
}

func listReactions(c *call, m *comment) reply {
	content := c.query("content")
	return ok(page(c, filter(m.reactions, func(r *reaction) bool { return content == "" || r.content == content }), c.server.reactionView))
}

func createReaction(c *call, m *comment) reply {
	var in struct{ Content string }
	c.decode(&in)
	if r := find(m.reactions, func(r *reaction) bool { return r.author == c.user && r.content == in.Content }); r != nil {
		return ok(c.server.reactionView(r))
	}
	r := &reaction{c.server.newID(), c.user, in.Content, now()}
	m.reactions = append(m.reactions, r)
	return created(c.server.reactionView(r))
}
