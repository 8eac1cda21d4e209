package standin

import (
	"fmt"
	"slices"
	"strconv"
	"time"
)

const maxLayers = 100

type stack struct {
	repo       *Repo
	id, number int64
	base       string
	created    time.Time
	// layers is lowest first, and keeps those that are merged.
	layers []*pull
	// merger is set from a merge until the rebase that follows it.
	merger *user
}

func (st *stack) unmerged() []*pull {
	return filter(st.layers, func(p *pull) bool { return !p.merged() })
}

func (st *stack) view() object {
	return object{
		"id": st.id, "number": st.number, "node_id": fmt.Sprint("PRS_", st.id), "url": fmt.Sprintf("%s/stacks/%d", st.repo.api(), st.number),
		"base": object{"ref": st.base}, "open": slices.ContainsFunc(st.layers, (*pull).isOpen),
		"created_at": st.created, "pull_requests": views(st.layers, (*pull).view),
	}
}

func (p *pull) placeView() object {
	st := p.stack
	return object{
		"id": st.id, "number": st.number, "size": len(st.layers), "position": slices.Index(st.layers, p) + 1,
		"base": object{"ref": st.base, "sha": p.repo.branches[st.base]},
	}
}

// RebaseStack presses "Rebase stack" as the owner, on the stack of this pull
// request. A stack that is behind its trunk does not merge until it is rebased.
func (r *Repo) RebaseStack(pullNumber int) error {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	i := r.issue(int64(pullNumber))
	if i == nil || i.pull == nil || i.pull.stack == nil {
		return fmt.Errorf("#%d is in no stack", pullNumber)
	}
	return i.pull.stack.rebase(r.owner)
}

// catchUp does the rebase that a merge left pending. A conflict is left for people.
func (st *stack) catchUp() {
	if by := st.merger; by != nil {
		st.merger = nil
		_ = st.rebase(by)
	}
}

// rebase points the lowest open layer at the trunk, then moves every layer or none.
func (st *stack) rebase(by *user) error {
	r := st.repo
	onto := r.branches[st.base]
	below, updates := onto, ""
	for n, p := range st.layers {
		if p.merged() {
			below = p.headSHA
			continue
		}
		if !p.isOpen() {
			break
		}
		if (n == 0 || st.layers[n-1].merged()) && p.base != st.base {
			p.retarget(by, st.base)
		}
		tip := p.headSHA
		if !r.contains(tip, onto) {
			var err error
			if tip, err = r.replay(onto, below, tip); err != nil {
				return fmt.Errorf("rebasing #%d: %w", p.number, err)
			}
			updates += fmt.Sprintf("update refs/heads/%s %s\n", p.head, tip)
		}
		onto, below = tip, p.headSHA
	}
	r.gitWith(nil, updates, "update-ref", "--stdin")
	r.noticePushes(by)
	return nil
}

// extend adds the pull requests that the request names, or none.
func (st *stack) extend(c *call) *reply {
	var in struct {
		Numbers []int64 `json:"pull_requests"`
	}
	c.decode(&in)
	layers := slices.Clone(st.layers)
	for _, number := range in.Numbers {
		switch i := c.repo.issue(number); {
		case i == nil || i.pull == nil:
			return new(invalid("Stack", "pull_requests", "missing", ""))
		case i.pull.stack != nil || slices.Contains(layers, i.pull):
			return new(unprocessable(fmt.Sprintf("Pull request #%d is already part of a stack", number)))
		case !i.isOpen():
			return new(unprocessable(fmt.Sprintf("Pull request #%d is not open", number)))
		case len(layers) > 0 && i.pull.base != layers[len(layers)-1].head:
			return new(unprocessable("Pull requests must form a stack, where each PR's base ref is the previous PR's head ref"))
		case len(layers) == maxLayers:
			return new(unprocessable(fmt.Sprintf("A stack cannot have more than %d pull requests", maxLayers)))
		default:
			layers = append(layers, i.pull)
		}
	}
	if st.layers == nil {
		st.id, st.number, st.base = c.server.newID(), c.repo.newNumber(), layers[0].base
	}
	added := layers[len(st.layers):]
	st.layers = layers
	for _, p := range added {
		p.stack = st
		p.announce(c.user, "stacked", object{"stack": p.placeView()})
	}
	return nil
}

func withStack(handle func(*call, *stack) reply) func(*call) reply {
	return func(c *call) reply {
		st := find(c.repo.stacks, func(st *stack) bool { return st.number == c.number("stack_number") })
		if st == nil {
			return notFound()
		}
		return handle(c, st)
	}
}

func listStacks(c *call) reply {
	number, _ := strconv.ParseInt(c.query("pull_request"), 10, 64)
	found := filter(c.repo.stacks, func(st *stack) bool {
		return number == 0 || slices.ContainsFunc(st.layers, func(p *pull) bool { return p.number == number })
	})
	slices.Reverse(found)
	return ok(page(c, found, (*stack).view))
}

func getStack(_ *call, st *stack) reply { return ok(st.view()) }

func createStack(c *call) reply {
	st := &stack{repo: c.repo, created: now()}
	if refusal := st.extend(c); refusal != nil {
		return *refusal
	}
	c.repo.stacks = append(c.repo.stacks, st)
	return created(st.view())
}

func growStack(c *call, st *stack) reply {
	if len(st.unmerged()) == 0 {
		return unprocessable("Pull requests cannot be added to a stack that is fully merged")
	}
	if refusal := st.extend(c); refusal != nil {
		return *refusal
	}
	return ok(st.view())
}

func unstack(c *call, st *stack) reply {
	leaving := st.unmerged()
	if len(leaving) == 0 {
		return unprocessable("Pull requests in this stack cannot be removed")
	}
	for _, p := range leaving {
		p.stack = nil
	}
	if st.layers = filter(st.layers, (*pull).merged); len(st.layers) > 0 {
		return ok(st.view())
	}
	c.repo.stacks = filter(c.repo.stacks, func(other *stack) bool { return other != st })
	return noContent()
}
