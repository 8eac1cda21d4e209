package standin

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

type review struct {
	pull                *pull
	id                  int64
	author              *user
	state, body, commit string
	submitted           time.Time
}

// inline is a review's comment on a file.
type inline struct {
	review             *review
	id                 int64
	path, body, commit string
	line               int
	// root is the first comment of the thread, or nil if this is it.
	root               *inline
	outdated, resolved bool
	history            *history
}

type inlineInput struct {
	Path, Body     string
	Line, Position int
}

func (v *review) view() object {
	p := v.pull
	view := object{
		"id": v.id, "node_id": nodeID(v.id), "user": p.repo.server.userView(v.author), "author_association": p.repo.association(v.author),
		"state": v.state, "body": v.body, "commit_id": v.commit, "pull_request_url": p.api(),
		"html_url": fmt.Sprintf("%s#pullrequestreview-%d", p.page(), v.id),
	}
	if v.state != "PENDING" {
		view["submitted_at"] = v.submitted
	}
	return view
}

func (v *review) announce(by *user, action string) {
	v.pull.updated = now()
	// Webhooks spell the state in lower case.
	view := v.view()
	view["state"] = strings.ToLower(v.state)
	v.pull.repo.announce(by, "pull_request_review", action, object{"review": view, "pull_request": v.pull.view()})
}

func (v *review) visibleTo(u *user) bool { return v.state != "PENDING" || v.author == u }

func (m *inline) view() object {
	v, p := m.review, m.review.pull
	view := object{
		"id": m.id, "node_id": nodeID(m.id), "pull_request_review_id": v.id, "body": m.body, "path": m.path, "side": "RIGHT",
		"user": p.repo.server.userView(v.author), "author_association": p.repo.association(v.author),
		"commit_id": m.commit, "original_commit_id": m.commit, "created_at": v.submitted, "updated_at": v.submitted,
		"pull_request_url": p.api(), "html_url": fmt.Sprintf("%s#discussion_r%d", p.page(), m.id), "subject_type": "file",
	}
	if m.line != 0 {
		view["subject_type"], view["original_line"], view["original_position"] = "line", m.line, m.line
		if !m.outdated {
			view["line"], view["position"], view["commit_id"] = m.line, m.line, p.headSHA
		}
	}
	if m.root != nil {
		view["in_reply_to_id"] = m.root.id
	}
	return view
}

func (p *pull) newReview(author *user, state, body, commit string) *review {
	v := &review{p, p.repo.server.newID(), author, state, body, cmp.Or(commit, p.headSHA), now()}
	p.repo.server.newHistory(v.id)
	p.reviews = append(p.reviews, v)
	return v
}

func (v *review) newInline(in inlineInput) *inline {
	m := &inline{review: v, id: v.pull.repo.server.newID(), path: in.Path, body: in.Body, commit: v.commit, line: cmp.Or(in.Line, in.Position)}
	m.history = v.pull.repo.server.newHistory(m.id)
	v.pull.inline = append(v.pull.inline, m)
	return m
}

func (p *pull) findInline(id int64) *inline {
	return find(p.inline, func(m *inline) bool { return m.id == id })
}

func (r *Repo) findInline(id int64) *inline {
	if i := find(r.issues, func(i *issue) bool { return i.pull != nil && i.pull.findInline(id) != nil }); i != nil {
		return i.pull.findInline(id)
	}
	return nil
}

func (p *pull) touches(path string) bool {
	changed, _ := p.repo.try("diff", "--name-only", p.baseSHA+"..."+p.headSHA, "--", path)
	return changed != ""
}

func listReviews(c *call) reply {
	return ok(page(c, filter(c.issue.pull.reviews, func(v *review) bool { return v.visibleTo(c.user) }), (*review).view))
}

var reviewStates = map[string]string{"": "PENDING", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}

func createReview(c *call) reply {
	var in struct {
		Event, Body string
		Commit      string `json:"commit_id"`
		Comments    []inlineInput
	}
	c.decode(&in)
	p := c.issue.pull
	objection := ""
	switch {
	case c.user == p.author && in.Event == "APPROVE":
		objection = "Can not approve your own pull request"
	case c.user == p.author && in.Event == "REQUEST_CHANGES":
		objection = "Can not request changes on your own pull request"
	case in.Body == "" && len(in.Comments) == 0 && (in.Event == "COMMENT" || in.Event == "REQUEST_CHANGES"):
		objection = "Body is required for this kind of review"
	case tooLong(in.Body):
		objection = "Body is too long"
	}
	for _, m := range in.Comments {
		if !p.touches(m.Path) {
			objection = "Path could not be resolved"
		}
	}
	if objection != "" {
		refusal := unprocessable("Unprocessable Entity")
		refusal.body.(object)["errors"] = []string{objection}
		return refusal
	}
	v := p.newReview(c.user, reviewStates[in.Event], in.Body, in.Commit)
	for _, m := range in.Comments {
		v.newInline(m)
	}
	if in.Event != "" {
		p.requested = filter(p.requested, func(u *user) bool { return u != c.user })
		v.announce(c.user, "submitted")
	}
	return ok(v.view())
}

func dismissReview(c *call) reply {
	v := find(c.issue.pull.reviews, func(v *review) bool { return v.id == c.number("review_id") })
	switch {
	case v == nil:
		return notFound()
	case v.state != "APPROVED" && v.state != "CHANGES_REQUESTED":
		return unprocessable("Can not dismiss a " + strings.ToLower(v.state) + " pull request review")
	}
	v.state = "DISMISSED"
	v.announce(c.user, "dismissed")
	return ok(v.view())
}

func listInline(c *call) reply {
	id := c.number("review_id")
	return ok(page(c, filter(c.issue.pull.inline, func(m *inline) bool {
		return m.review.visibleTo(c.user) && (id == 0 || m.review.id == id)
	}), (*inline).view))
}

// createInline wraps a reply or a lone comment in a review of its own, as GitHub does.
func createInline(c *call) reply {
	var in struct {
		inlineInput
		Commit  string `json:"commit_id"`
		ReplyTo int64  `json:"in_reply_to"`
	}
	c.decode(&in)
	p, replyTo := c.issue.pull, cmp.Or(c.number("comment_id"), in.ReplyTo)
	root := p.findInline(replyTo)
	switch {
	case tooLong(in.Body):
		return bodyTooLong("PullRequestReviewComment")
	case replyTo != 0 && root == nil:
		return notFound()
	case root == nil && !p.touches(in.Path):
		return invalid("PullRequestReviewComment", "path", "invalid", "")
	case find(p.reviews, func(v *review) bool { return v.state == "PENDING" && v.author == c.user }) != nil:
		return invalid("PullRequestReview", "user_id", "custom", "user_id can only have one pending review per pull request")
	}
	v := p.newReview(c.user, "COMMENTED", "", in.Commit)
	m := v.newInline(in.inlineInput)
	if root != nil {
		m.root, m.path, m.line, m.commit, m.outdated = cmp.Or(root.root, root), root.path, root.line, root.commit, root.outdated
	}
	v.announce(c.user, "submitted")
	return created(m.view())
}

// editInline sends no webhook.
func editInline(c *call) reply {
	body, refusal := commentBody(c)
	if refusal != nil {
		return *refusal
	}
	switch m := c.repo.findInline(c.number("comment_id")); {
	case m == nil:
		return notFound()
	case !c.mayChange(m.review.author):
		return forbidden()
	default:
		m.body, m.history.edited = body, &change{c.user, now()}
		return ok(m.view())
	}
}
