package standin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

type issue struct {
	repo                     *Repo
	id, number               int64
	author, closer           *user
	title, body              string
	state, reason            string
	created, updated, closed time.Time
	labels                   []*label
	// events never change, so they are kept as they are shown.
	events             []object
	parent             *issue
	children, blockers []*issue
	// pull is nil for a plain issue.
	pull    *pull
	history *history
}

func (r *Repo) issue(number int64) *issue {
	return find(r.issues, func(i *issue) bool { return i.number == number })
}

func (r *Repo) newIssue(author *user, title, body string) *issue {
	at := now()
	i := &issue{
		repo: r, id: r.server.newID(), number: r.newNumber(), author: author,
		title: title, body: body, state: "open", created: at, updated: at,
	}
	i.history = r.server.newHistory(i.id)
	r.issues, r.server.issues[i.id] = append(r.issues, i), i
	return i
}

func (i *issue) isOpen() bool { return i.state == "open" }
func (i *issue) api() string  { return fmt.Sprintf("%s/issues/%d", i.repo.api(), i.number) }

func (i *issue) page() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.page(), i.number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.page(), i.number)
}

func (i *issue) view() object {
	r, s := i.repo, i.repo.server
	view := object{
		"id": i.id, "node_id": nodeID(i.id), "number": i.number, "title": i.title, "body": orNull(i.body),
		"state": i.state, "state_reason": orNull(i.reason), "locked": false, "comments": len(i.comments()),
		"user": s.userView(i.author), "author_association": r.association(i.author), "closed_by": s.userView(i.closer),
		"labels": views(i.labels, (*label).view), "url": i.api(), "html_url": i.page(), "repository_url": r.api(),
		"created_at": i.created, "updated_at": i.updated, "closed_at": orNull(i.closed),
	}
	if i.parent != nil {
		view["parent_issue_url"] = i.parent.api()
	}
	if p := i.pull; p != nil {
		view["draft"] = p.draft
		view["pull_request"] = object{"url": p.api(), "html_url": i.page(), "merged_at": orNull(p.mergedAt)}
	}
	return view
}

// announce sends the event of an issue, or of the pull request that it is.
func (i *issue) announce(by *user, action string, extra object) {
	i.updated = now()
	if len(i.repo.hooks) == 0 {
		return
	}
	event, payload := "issues", object{"issue": i.view()}
	if i.pull != nil {
		event, payload = "pull_request", object{"number": i.number, "pull_request": i.pull.view()}
	}
	maps.Copy(payload, extra)
	i.repo.announce(by, event, action, payload)
}

func (i *issue) record(by *user, event string, extra object) {
	s := i.repo.server
	view := object{"id": s.newID(), "event": event, "actor": s.userView(by), "created_at": now()}
	maps.Copy(view, extra)
	i.events = append(i.events, view)
}

func (i *issue) setState(by *user, state, reason string) {
	if state == "" || state == i.state {
		return
	}
	action := "closed"
	i.state, i.reason, i.closed, i.closer = state, cmp.Or(reason, "completed"), now(), by
	if i.isOpen() {
		action, i.reason, i.closed, i.closer = "reopened", "reopened", time.Time{}, nil
	}
	i.record(by, action, nil)
	i.announce(by, action, nil)
}

// edit is what issues and pull requests share of a PATCH.
type edit struct {
	Title, Body *string
	State       string
	Reason      string `json:"state_reason"`
}

func (i *issue) edit(c *call, in edit) *reply {
	switch {
	case !c.mayChange(i.author):
		return new(forbidden())
	case in.Body != nil && tooLong(*in.Body):
		return new(bodyTooLong("Issue"))
	case in.State == "open" && !i.isOpen() && i.pull != nil:
		if !i.pull.canReopen() {
			return new(invalid("PullRequest", "state", "custom", "state cannot be changed."))
		}
		i.pull.follow()
	}
	changes := object{}
	if in.Title != nil && *in.Title != i.title {
		i.record(c.user, "renamed", object{"rename": object{"from": i.title, "to": *in.Title}})
		changes["title"], i.title = object{"from": i.title}, *in.Title
		i.history.renamed = &change{c.user, now()}
	}
	if in.Body != nil && *in.Body != i.body {
		changes["body"], i.body = object{"from": i.body}, *in.Body
		i.history.edited = &change{c.user, now()}
	}
	if len(changes) > 0 {
		i.announce(c.user, "edited", object{"changes": changes})
	}
	i.setState(c.user, in.State, in.Reason)
	return nil
}

// selectIssues applies the state and the order that both lists take.
func selectIssues(c *call, keep func(*issue) bool) []*issue {
	state := cmp.Or(c.query("state"), "open")
	found := filter(c.repo.issues, func(i *issue) bool { return (state == "all" || state == i.state) && keep(i) })
	if c.query("sort") == "updated" {
		slices.SortStableFunc(found, func(a, b *issue) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(found)
	}
	return found
}

func listIssues(c *call) reply {
	since, creator := c.since(), c.query("creator")
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	return ok(page(c, selectIssues(c, func(i *issue) bool {
		lacks := func(name string) bool { return findLabel(i.labels, name) == nil }
		return !i.updated.Before(since) && (creator == "" || i.author == c.server.user(creator)) && !slices.ContainsFunc(labels, lacks)
	}), (*issue).view))
}

func getIssue(c *call) reply { return ok(c.issue.view()) }

func createIssue(c *call) reply {
	var in struct {
		Title, Body string
		Labels      []string
		Parent      int64 `json:"parent_issue_id"`
	}
	c.decode(&in)
	switch {
	case strings.TrimSpace(in.Title) == "":
		return invalid("Issue", "title", "missing_field", "")
	case tooLong(in.Body):
		return bodyTooLong("Issue")
	}
	var parent *issue
	if in.Parent != 0 && c.server.options.SubIssues {
		if parent = c.server.issues[in.Parent]; parent == nil || parent.repo.owner != c.repo.owner {
			return invalid("Issue", "parent_issue_id", "invalid", "")
		}
		if objection := parent.roomFor(1); objection != "" {
			return invalid("Issue", "parent_issue_id", "custom", objection)
		}
	}
	i := c.repo.newIssue(c.user, in.Title, in.Body)
	if parent != nil {
		parent.adopt(i)
	}
	// GitHub silently drops the labels of someone who cannot push.
	if !c.repo.writableBy(c.user) {
		in.Labels = nil
	}
	added := i.attach(in.Labels)
	i.announce(c.user, "opened", nil)
	i.announceLabels(c.user, "labeled", added)
	return created(i.view())
}

func editIssue(c *call) reply {
	var in struct {
		edit
		Labels *[]string
	}
	c.decode(&in)
	i := c.issue
	if refusal := i.edit(c, in.edit); refusal != nil {
		return *refusal
	}
	if in.Labels != nil && c.repo.writableBy(c.user) {
		for _, l := range filter(i.labels, func(l *label) bool { return !slices.ContainsFunc(*in.Labels, l.is) }) {
			i.detach(c.user, l)
		}
		i.announceLabels(c.user, "labeled", i.attach(*in.Labels))
	}
	return ok(i.view())
}

func listEvents(c *call) reply {
	return ok(page(c, c.issue.events, func(event object) object { return event }))
}
