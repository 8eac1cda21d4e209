package standin

import (
	"cmp"
	"net/http"
	"strings"
	"unicode/utf8"
)

type label struct {
	id                       int64
	name, color, description string
}

func (l *label) is(name string) bool { return strings.EqualFold(l.name, name) }

func (l *label) view() object {
	return object{"id": l.id, "name": l.name, "color": l.color, "description": orNull(l.description)}
}

func findLabel(labels []*label, name string) *label {
	return find(labels, func(l *label) bool { return l.is(name) })
}

func (r *Repo) newLabel(name, color, description string) *label {
	l := &label{r.server.newID(), name, cmp.Or(color, "ededed"), description}
	r.labels = append(r.labels, l)
	return l
}

// attach creates the labels that the repository lacks, and returns those that are new to the issue.
func (i *issue) attach(names []string) (added []*label) {
	for _, name := range names {
		l := findLabel(i.repo.labels, name)
		if l == nil {
			l = i.repo.newLabel(name, "", "")
		}
		if findLabel(i.labels, name) == nil {
			i.labels, added = append(i.labels, l), append(added, l)
		}
	}
	return added
}

func (i *issue) detach(by *user, l *label) {
	i.labels = filter(i.labels, func(other *label) bool { return other != l })
	i.announceLabels(by, "unlabeled", []*label{l})
}

func (i *issue) announceLabels(by *user, action string, labels []*label) {
	for _, l := range labels {
		i.record(by, action, object{"label": l.view()})
		i.announce(by, action, object{"label": l.view()})
	}
}

func listLabels(c *call) reply      { return ok(page(c, c.repo.labels, (*label).view)) }
func listIssueLabels(c *call) reply { return ok(page(c, c.issue.labels, (*label).view)) }

func getLabel(c *call) reply {
	l := findLabel(c.repo.labels, c.params["name"])
	if l == nil {
		return notFound()
	}
	return ok(l.view())
}

func createLabel(c *call) reply {
	var in struct{ Name, Color, Description string }
	c.decode(&in)
	switch {
	case findLabel(c.repo.labels, in.Name) != nil:
		return invalid("Label", "name", "already_exists", "")
	case strings.HasPrefix(in.Color, "#"):
		return invalid("Label", "color", "invalid", "")
	case utf8.RuneCountInString(in.Description) > 100:
		return invalid("Label", "description", "custom", "description is too long (maximum is 100 characters)")
	}
	return created(c.repo.newLabel(in.Name, in.Color, in.Description).view())
}

func addLabels(c *call) reply {
	var in struct{ Labels []string }
	c.decode(&in)
	c.issue.announceLabels(c.user, "labeled", c.issue.attach(in.Labels))
	return ok(views(c.issue.labels, (*label).view))
}

func removeLabel(c *call) reply {
	l := findLabel(c.issue.labels, c.params["name"])
	if l == nil {
		return refuse(http.StatusNotFound, "Label does not exist")
	}
	c.issue.detach(c.user, l)
	return ok(views(c.issue.labels, (*label).view))
}
