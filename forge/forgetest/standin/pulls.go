package standin

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

type pull struct {
	*issue
	pullID     int64
	head, base string
	// As on GitHub, baseSHA does not follow the base: it changes only with the pull request itself.
	headSHA, baseSHA string
	draft            bool

	mergeSHA string
	mergedAt time.Time
	merger   *user
	merges   []*mergeRequest

	reviews   []*review
	inline    []*inline
	requested []*user
	stack     *stack
}

func (p *pull) merged() bool { return p.merger != nil }
func (p *pull) api() string  { return fmt.Sprintf("%s/pulls/%d", p.repo.api(), p.number) }

func (r *Repo) openPulls() (open []*pull) {
	for _, i := range r.issues {
		if i.pull != nil && i.isOpen() {
			open = append(open, i.pull)
		}
	}
	return open
}

func (r *Repo) openPull(head, base string) *pull {
	return find(r.openPulls(), func(p *pull) bool { return p.head == head && p.base == base })
}

// follow takes up the branches' tips.
func (p *pull) follow() {
	r := p.repo
	p.headSHA, p.baseSHA = r.branches[p.head], cmp.Or(r.branches[p.base], p.baseSHA)
	r.git("update-ref", fmt.Sprintf("refs/pull/%d/head", p.number), p.headSHA)
	for _, m := range p.inline {
		m.outdated = r.git("diff-tree", "-r", "--name-only", m.commit, p.headSHA, "--", m.path) != ""
	}
}

func (p *pull) retarget(by *user, base string) {
	changes := object{"base": object{"ref": object{"from": p.base}, "sha": object{"from": p.baseSHA}}}
	p.base, p.baseSHA = base, p.repo.branches[base]
	p.announce(by, "edited", object{"changes": changes})
}

// canReopen is false once a branch is gone or the head was rewritten.
func (p *pull) canReopen() bool {
	r := p.repo
	return !p.merged() && r.branches[p.base] != "" && r.contains(r.branches[p.head], p.headSHA) && r.openPull(p.head, p.base) == nil
}

func (p *pull) view() object {
	r, s := p.repo, p.repo.server
	end := func(branch, commit string) object {
		return object{"ref": branch, "sha": commit, "label": r.owner.login + ":" + branch, "user": s.userView(r.owner), "repo": r.view()}
	}
	view := p.issue.view()
	maps.Copy(view, object{
		// A pull request's id is not its issue's.
		"id": p.pullID, "node_id": fmt.Sprint("PR_", p.pullID), "url": p.api(), "issue_url": p.issue.api(),
		"head": end(p.head, p.headSHA), "base": end(p.base, p.baseSHA), "requested_reviewers": views(p.requested, s.userView),
		"merged": p.merged(), "merged_at": orNull(p.mergedAt), "merged_by": s.userView(p.merger), "merge_commit_sha": orNull(p.mergeSHA),
		"mergeable": nil, "mergeable_state": "unknown", "review_comments": len(p.inline),
	})
	if p.stack != nil {
		view["stack"] = p.placeView()
	}
	return view
}

func listPulls(c *call) reply {
	// GitHub ignores a head that names no owner.
	owner, head, byHead := strings.Cut(c.query("head"), ":")
	base := c.query("base")
	return ok(page(c, selectIssues(c, func(i *issue) bool {
		return i.pull != nil && (!byHead || i.pull.head == head && c.server.user(owner) == c.repo.owner) && (base == "" || i.pull.base == base)
	}), func(i *issue) object { return i.pull.view() }))
}

func getPull(c *call) reply {
	r, p := c.repo, c.issue.pull
	view := p.view()
	if p.isOpen() {
		pair := [2]string{r.branches[p.base], p.headSHA}
		if _, known := r.mergeable[pair]; !known {
			_, err := r.mergeTree(pair[0], pair[1])
			r.mergeable[pair] = err == nil
		}
		view["mergeable"], view["mergeable_state"] = true, "clean"
		if !r.mergeable[pair] {
			view["mergeable"], view["mergeable_state"] = false, "dirty"
		}
	}
	return ok(view)
}

func (r *Repo) checkEnds(head, base string) *reply {
	switch {
	case r.branches[head] == "":
		return new(invalid("PullRequest", "head", "invalid", ""))
	case r.branches[base] == "":
		return new(invalid("PullRequest", "base", "invalid", ""))
	case r.openPull(head, base) != nil:
		return new(invalid("PullRequest", "", "custom", fmt.Sprintf("A pull request already exists for %s:%s.", r.owner.login, head)))
	case r.contains(r.branches[base], r.branches[head]):
		return new(invalid("PullRequest", "", "custom", fmt.Sprintf("No commits between %s and %s", base, head)))
	}
	return nil
}

func createPull(c *call) reply {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	c.decode(&in)
	head := strings.TrimPrefix(in.Head, c.repo.owner.login+":")
	switch refusal := c.repo.checkEnds(head, in.Base); {
	case refusal != nil:
		return *refusal
	case in.Title == "":
		return invalid("PullRequest", "title", "missing_field", "")
	case tooLong(in.Body):
		return bodyTooLong("Issue")
	}
	i := c.repo.newIssue(c.user, in.Title, in.Body)
	i.pull = &pull{issue: i, pullID: c.server.newID(), head: head, base: in.Base, draft: in.Draft}
	i.pull.follow()
	i.announce(c.user, "opened", nil)
	return created(i.pull.view())
}

func editPull(c *call) reply {
	var in struct {
		edit
		Base string
	}
	c.decode(&in)
	p := c.issue.pull
	moves := in.Base != "" && in.Base != p.base
	switch {
	// Even the base that it has already is refused.
	case in.Base != "" && p.stack != nil:
		return invalid("PullRequest", "base", "invalid", "Cannot change the base branch because the pull request is part of a stack.")
	case moves && !p.isOpen():
		return invalid("PullRequest", "base", "invalid", "Cannot change the base branch of a closed pull request.")
	case moves:
		if refusal := c.repo.checkEnds(p.head, in.Base); refusal != nil {
			return *refusal
		}
	}
	if refusal := p.edit(c, in.edit); refusal != nil {
		return *refusal
	}
	if moves {
		p.retarget(c.user, in.Base)
	}
	return ok(p.view())
}

func listReviewers(c *call) reply {
	return ok(object{"users": views(c.issue.pull.requested, c.server.userView)})
}

func requestReviewers(c *call) reply {
	var in struct{ Reviewers []string }
	c.decode(&in)
	p := c.issue.pull
	requested := slices.Clone(p.requested)
	for _, login := range in.Reviewers {
		switch u := c.server.user(login); {
		case u == p.author:
			return unprocessable("Review cannot be requested from pull request author.")
		case c.repo.association(u) == "NONE":
			return unprocessable("Reviews may only be requested from collaborators.")
		case !slices.Contains(requested, u):
			requested = append(requested, u)
		}
	}
	p.requested, p.updated = requested, now()
	return created(p.view())
}
