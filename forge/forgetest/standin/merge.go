package standin

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

type mergeOptions struct {
	Title   string `json:"commit_title"`
	Message string `json:"commit_message"`
	SHA     string
	Method  string `json:"merge_method"`
}

// mergeRequest is a merge that was asked for with merge-async.
type mergeRequest struct {
	mergeOptions
	uuid, status, message string
}

// land makes the commits that put the pull request on onto. What it shares with below is there already.
func (p *pull) land(by *user, onto, below string, o mergeOptions) (string, error) {
	r := p.repo
	switch o.Method {
	case "rebase":
		return r.replay(onto, below, p.headSHA)
	case "squash":
		tree, err := r.mergeTree(onto, p.headSHA)
		if below != onto {
			tree, err = r.apply(onto, below, p.headSHA)
		}
		if err != nil {
			return "", err
		}
		title := cmp.Or(o.Title, fmt.Sprintf("%s (#%d)", p.title, p.number))
		message := cmp.Or(o.Message, r.git("log", "--reverse", "--no-merges", "--format=* %B", below+".."+p.headSHA))
		return r.commit(authoredBy(p.author), tree, title+"\n\n"+message, onto), nil
	}
	tree, err := r.mergeTree(onto, p.headSHA)
	if err != nil {
		return "", err
	}
	title := cmp.Or(o.Title, fmt.Sprintf("Merge pull request #%d from %s/%s", p.number, r.owner.login, p.head))
	return r.commit(authoredBy(by), tree, title+"\n\n"+cmp.Or(o.Message, p.title), onto, p.headSHA), nil
}

// merge lands a pull request with the open layers below it, or changes nothing.
func (p *pull) merge(by *user, o mergeOptions) error {
	r, layers, target := p.repo, []*pull{p}, p.base
	if p.stack != nil {
		layers, target = p.stack.unmerged(), p.stack.base
		layers = layers[:slices.Index(layers, p)+1]
	}
	if !p.isOpen() {
		return errors.New("the pull request is closed")
	}
	tip := r.branches[target]
	below := tip
	commits := make([]string, len(layers))
	for n, layer := range layers {
		switch {
		case !layer.isOpen() || layer.draft:
			return fmt.Errorf("pull request #%d is closed or a draft", layer.number)
		case p.stack != nil && !r.contains(layer.headSHA, below):
			return fmt.Errorf("the stack needs a rebase: #%d is behind its base", layer.number)
		}
		options := mergeOptions{Method: o.Method}
		if layer == p {
			options = o
		}
		var err error
		if tip, err = layer.land(by, tip, below, options); err != nil {
			return err
		}
		commits[n], below = tip, layer.headSHA
	}
	r.git("update-ref", "refs/heads/"+target, tip)
	for n, layer := range layers {
		layer.markMerged(by, commits[n])
	}
	r.noticePushes(by)
	return nil
}

func (p *pull) markMerged(by *user, commit string) {
	p.merger, p.mergeSHA, p.mergedAt = by, commit, now()
	p.record(by, "merged", object{"commit_id": commit})
	p.setState(by, "closed", "")
	if p.base == trunk {
		p.repo.closeByKeyword(by, p.body)
	}
	if st := p.stack; st != nil {
		st.merger = by
		p.repo.server.after(p.repo.server.options.RestackDelay, st.catchUp)
	}
}

func mergePull(c *call) reply {
	var in mergeOptions
	c.decode(&in)
	p := c.issue.pull
	switch {
	case p.stack != nil:
		return refuse(http.StatusForbidden, "Merging stacked pull requests via this endpoint is not supported. Use the asynchronous merge endpoint.")
	case in.SHA != "" && in.SHA != p.headSHA:
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	case p.merge(c.user, in) != nil:
		return refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")
	}
	return ok(object{"merged": true, "sha": p.mergeSHA, "message": "Pull Request successfully merged"})
}

func (p *pull) mergeView(m *mergeRequest) object {
	details := object{"message": m.message}
	switch m.status {
	case "merged":
		details["sha"] = p.mergeSHA
	case "pending":
		details["uuid"], details["expected_head_sha"] = m.uuid, m.SHA
		details["merge_method"], details["merge_action"] = cmp.Or(m.Method, "default"), "default"
	}
	return object{"status": m.status, "details": details}
}

func mergeAsync(c *call) reply {
	p := c.issue.pull
	m := &mergeRequest{uuid: newUUID(), status: "pending", message: "Merge request enqueued."}
	c.decode(&m.mergeOptions)
	failed := func(message string) reply {
		return reply{http.StatusBadRequest, p.mergeView(&mergeRequest{status: "failed", message: message})}
	}
	switch pending := find(p.merges, func(m *mergeRequest) bool { return m.status == "pending" }); {
	case p.merged():
		return ok(p.mergeView(&mergeRequest{status: "merged", message: "Pull request is already merged."}))
	case pending != nil:
		return reply{http.StatusConflict, p.mergeView(pending)}
	case !p.isOpen():
		return failed("Pull request is closed.")
	case p.draft:
		return failed("Pull request is a draft.")
	case m.SHA != "" && m.SHA != p.headSHA:
		return failed("Head branch was modified.")
	}
	m.SHA = p.headSHA
	p.merges = append(p.merges, m)
	c.server.after(0, func() {
		if p.stack != nil {
			p.stack.catchUp()
		}
		m.status, m.message = "merged", "Pull request was merged."
		if err := p.merge(c.user, m.mergeOptions); err != nil {
			m.status, m.message = "failed", err.Error()
		}
	})
	return reply{http.StatusAccepted, p.mergeView(m)}
}

func pollMerge(c *call) reply {
	p := c.issue.pull
	m := find(p.merges, func(m *mergeRequest) bool { return m.uuid == c.params["uuid"] })
	if m == nil {
		return notFound()
	}
	return ok(p.mergeView(m))
}
