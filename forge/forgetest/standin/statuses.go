package standin

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

type status struct {
	State, Description, Context string
	Target                      string `json:"target_url"`

	id      int64
	commit  string
	created time.Time
}

func (t *status) view() object {
	return object{
		"id": t.id, "state": t.State, "context": t.Context, "description": orNull(t.Description),
		"target_url": orNull(t.Target), "created_at": t.created, "updated_at": t.created,
	}
}

func noSuchCommit(name string) reply { return unprocessable("No commit found for SHA: " + name) }

func createStatus(c *call) reply {
	r := c.repo
	t := &status{id: c.server.newID(), commit: r.resolve(c.params["sha"]), created: now()}
	c.decode(t)
	switch {
	case t.commit != c.params["sha"]:
		return noSuchCommit(c.params["sha"])
	case utf8.RuneCountInString(t.Description) > 140:
		return invalid("Status", "description", "custom", "description is too long (maximum is 140 characters)")
	}
	t.Context = cmp.Or(t.Context, "default")
	r.statuses = append(r.statuses, t)

	payload := t.view()
	maps.Copy(payload, object{"sha": t.commit, "name": r.FullName(), "commit": object{"sha": t.commit, "html_url": r.page() + "/commit/" + t.commit}})
	r.announce(c.user, "status", "", payload)
	view := t.view()
	view["creator"] = c.server.userView(c.user)
	return created(view)
}

func combineStatuses(c *call) reply {
	commit := c.repo.resolve(c.params["ref"])
	if commit == "" {
		return notFound()
	}
	var newest []*status
	for _, t := range c.repo.statuses {
		if t.commit == commit {
			newest = append(filter(newest, func(old *status) bool { return !strings.EqualFold(old.Context, t.Context) }), t)
		}
	}
	some := func(state string) bool {
		return slices.ContainsFunc(newest, func(t *status) bool { return t.State == state })
	}
	state := "success"
	switch {
	case some("failure") || some("error"):
		state = "failure"
	// A commit with no status at all is pending too.
	case some("pending") || len(newest) == 0:
		state = "pending"
	}
	return ok(object{"state": state, "sha": commit, "total_count": len(newest), "statuses": page(c, newest, (*status).view), "repository": c.repo.view()})
}
