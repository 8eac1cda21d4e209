package standin

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var noCommit = strings.Repeat("0", 40)

// noticePushes does all that follows from the branches that moved since its last call.
func (r *Repo) noticePushes(by *user) {
	before := r.branches
	r.branches = r.readBranches()
	all := maps.Clone(before)
	maps.Copy(all, r.branches)
	moved := filter(slices.Sorted(maps.Keys(all)), func(name string) bool { return before[name] != r.branches[name] })

	for _, name := range moved {
		r.announcePush(by, name, before[name], r.branches[name])
	}
	for _, p := range r.openPulls() {
		head, base := r.branches[p.head], r.branches[p.base]
		if head != "" && head != p.headSHA {
			old := p.headSHA
			p.follow()
			p.announce(by, "synchronize", object{"before": old, "after": head})
		}
		switch {
		case head == "":
			p.setState(by, "closed", "")
		case base == "":
			p.loseBase(by)
		// GitHub counts a pull request as merged however its commits reach the base.
		case base != before[p.base] && r.contains(base, head):
			p.markMerged(by, head)
		case head != before[p.head] && r.contains(base, head):
			p.setState(by, "closed", "")
		}
	}
	if before[trunk] != r.branches[trunk] {
		r.closeByKeyword(by, r.git("log", "--format=%B", before[trunk]+".."+r.branches[trunk]))
	}
}

// loseBase moves a pull request down if its deleted base was merged, and closes it otherwise.
func (p *pull) loseBase(by *user) {
	for _, i := range slices.Backward(p.repo.issues) {
		if below := i.pull; below != nil && below.head == p.base && below.merged() {
			base := below.base
			if below.stack != nil {
				base = below.stack.base
			}
			if p.repo.branches[base] != "" {
				p.retarget(by, base)
				return
			}
		}
	}
	p.setState(by, "closed", "")
}

var closingKeyword = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+([\w.-]+/[\w.-]+)?#(\d+)\b`)

func (r *Repo) closeByKeyword(by *user, text string) {
	for _, match := range closingKeyword.FindAllStringSubmatch(text, -1) {
		target := r.server.repos[strings.ToLower(cmp.Or(match[1], r.FullName()))]
		if target == nil || !target.writableBy(by) {
			continue
		}
		number, _ := strconv.ParseInt(match[2], 10, 64)
		if i := target.issue(number); i != nil && i.pull == nil {
			i.setState(by, "closed", "")
		}
	}
}

func (r *Repo) announcePush(by *user, branch, before, after string) {
	if len(r.hooks) == 0 {
		return
	}
	commits := []object{}
	payload := object{
		"ref": "refs/heads/" + branch, "before": cmp.Or(before, noCommit), "after": cmp.Or(after, noCommit),
		"created": before == "", "deleted": after == "", "forced": before != "" && after != "" && !r.contains(after, before),
		"pusher": object{"name": by.login, "email": by.email()},
	}
	if after != "" {
		log := r.git("log", "-z", "--reverse", "--max-count=20", "--format=%H%n%T%n%aI%n%an%n%ae%n%cn%n%ce%n%B", after, "^"+cmp.Or(before, r.branches[trunk]))
		for entry := range strings.SplitSeq(log, "\x00") {
			if f := strings.SplitN(entry, "\n", 8); len(f) == 8 {
				commits = append(commits, object{
					"id": f[0], "tree_id": f[1], "timestamp": f[2], "message": strings.TrimSpace(f[7]), "distinct": true, "url": r.page() + "/commit/" + f[0],
					"author": object{"name": f[3], "email": f[4]}, "committer": object{"name": f[5], "email": f[6]},
				})
				payload["head_commit"] = commits[len(commits)-1]
			}
		}
	}
	payload["commits"] = commits
	r.announce(by, "push", "", payload)
	if after == "" {
		r.announce(by, "delete", "", object{"ref": branch, "ref_type": "branch", "pusher_type": "user"})
	}
}

func getRef(c *call) reply {
	ref := "refs/" + c.params["ref"]
	id, err := c.repo.try("show-ref", "--verify", "--hash", ref)
	if err != nil {
		return notFound()
	}
	return ok(object{"ref": ref, "object": object{"type": "commit", "sha": id}})
}

func deleteRef(c *call) reply {
	branch, isBranch := strings.CutPrefix(c.params["ref"], "heads/")
	switch {
	case !isBranch || c.repo.branches[branch] == "":
		return unprocessable("Reference does not exist")
	case branch == trunk:
		return unprocessable("Cannot delete the default branch")
	case c.repo.isProtected(branch):
		return unprocessable("Cannot delete this protected branch")
	}
	c.repo.git("update-ref", "-d", "refs/heads/"+branch)
	c.repo.noticePushes(c.user)
	return noContent()
}
