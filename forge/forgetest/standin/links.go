package standin

import (
	"fmt"
	"net/http"
	"slices"
)

const (
	maxChildren = 100
	maxLevels   = 8
	// maxLinks holds for the issues that one is blocked by, and again for those that it blocks.
	maxLinks = 50
)

// linkedView names the repository, since a link may lead out of it.
func (i *issue) linkedView() object {
	view := i.view()
	view["repository"] = i.repo.view()
	return view
}

// lineage is the issue and its ancestors.
func (i *issue) lineage() (all []*issue) {
	for ; i != nil; i = i.parent {
		all = append(all, i)
	}
	return all
}

func (i *issue) height() int {
	below := 0
	for _, child := range i.children {
		below = max(below, child.height())
	}
	return below + 1
}

// roomFor says why a tree of this height cannot go under the issue, if it cannot.
func (i *issue) roomFor(height int) string {
	switch {
	case len(i.children) >= maxChildren:
		return fmt.Sprintf("Parent cannot have more than %d sub-issues", maxChildren)
	case len(i.lineage())+height > maxLevels:
		return fmt.Sprintf("Sub-issues cannot be nested more than %d levels deep", maxLevels)
	}
	return ""
}

func (i *issue) adopt(child *issue) {
	if old := child.parent; old != nil {
		old.children = filter(old.children, func(other *issue) bool { return other != child })
	}
	child.parent, i.children = i, append(i.children, child)
}

func getParent(c *call) reply {
	if c.issue.parent == nil {
		return refuse(http.StatusNotFound, "No parent issue found")
	}
	return ok(c.issue.parent.linkedView())
}

func listSubIssues(c *call) reply { return ok(page(c, c.issue.children, (*issue).linkedView)) }

func addSubIssue(c *call) reply {
	var in struct {
		ID      int64 `json:"sub_issue_id"`
		Replace bool  `json:"replace_parent"`
	}
	c.decode(&in)
	parent, child := c.issue, c.server.issues[in.ID]
	var objection string
	switch {
	case child == nil:
		return notFound()
	case child.pull != nil || parent.pull != nil || child.repo.owner != parent.repo.owner:
		objection = "Sub issue must be an issue with the same owner as its parent"
	case child.parent == parent:
		objection = "Issue may not contain duplicate sub-issues"
	case child.parent != nil && !in.Replace:
		objection = "Sub issue may only have one parent"
	case slices.Contains(parent.lineage(), child):
		objection = "Sub issue may not create a circular relationship"
	default:
		objection = parent.roomFor(child.height())
	}
	if objection != "" {
		return invalid("Issue", "sub_issue_id", "custom", objection)
	}
	parent.adopt(child)
	return created(parent.view())
}

func listBlockers(c *call) reply { return ok(page(c, c.issue.blockers, (*issue).linkedView)) }

func addBlocker(c *call) reply {
	var in struct {
		ID int64 `json:"issue_id"`
	}
	c.decode(&in)
	i, blocker := c.issue, c.server.issues[in.ID]
	blocked := 0
	for _, other := range c.server.issues {
		if slices.Contains(other.blockers, blocker) {
			blocked++
		}
	}
	var objection string
	switch {
	case blocker == nil:
		return notFound()
	case blocker.pull != nil || i.pull != nil:
		objection = "Only issues can have dependencies"
	case slices.Contains(i.blockers, blocker):
		objection = "Target issue has already been taken"
	case blocker == i || slices.Contains(blocker.blockers, i):
		objection = "This dependency would create a cycle"
	case len(i.blockers) >= maxLinks || blocked >= maxLinks:
		objection = fmt.Sprintf("An issue cannot have more than %d dependencies of one kind", maxLinks)
	default:
		i.blockers = append(i.blockers, blocker)
		return created(i.view())
	}
	return invalid("Issue", "issue_id", "custom", objection)
}

func removeBlocker(c *call) reply {
	at := slices.Index(c.issue.blockers, c.server.issues[c.number("issue_id")])
	if at < 0 {
		return notFound()
	}
	c.issue.blockers = slices.Delete(c.issue.blockers, at, at+1)
	return ok(c.issue.view())
}
