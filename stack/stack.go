// Package stack keeps a chain of layers, each a branch and a pull request on the one below.
//
// A layer has a published revision, which is what the forge holds with
// people's commits in it, and changes that are pending. From these and the
// floor, the trunk commit that the stack stands on, Propose works out each
// layer's next revision or stops at a conflict. Proposing writes only local
// commits, and the same ones each time. The caller has them gated and then
// calls Publish. Observe reads back what people have done.
package stack

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Stack is the stored state of a run's layers.
type Stack struct {
	Trunk string `json:"trunk"`
	Slug  string `json:"slug,omitempty"`
	// MergeOnly adds merge commits where a restack would rewrite history.
	MergeOnly bool   `json:"merge_only,omitempty"`
	TrunkTip  git.ID `json:"trunk_tip"`
	// Floor follows the trunk only when it must, because each push costs a CI run.
	Floor git.ID `json:"floor"`
	// Landing is the newest commit by which a layer reached the trunk.
	Landing git.ID `json:"landing,omitempty"`
	// Layers go from the bottom up.
	Layers []*Layer `json:"layers,omitempty"`
	// Linked lists the pull requests that were last linked on the forge, and Stacking says how.
	Linked   []forge.Number `json:"linked,omitempty"`
	Stacking forge.Stacking `json:"stacking,omitempty"`
	// Awaiting is when a merge from a native stack was seen, until the forge has restacked the rest.
	Awaiting time.Time `json:"awaiting,omitzero"`
	// Stale means that the proposed revisions are out of date.
	Stale    bool      `json:"stale,omitempty"`
	Conflict *Conflict `json:"conflict,omitempty"`
	// Resolutions maps a conflict's marked commit to a commit with the resolved tree.
	Resolutions map[git.ID]git.ID `json:"resolutions,omitempty"`
	// Shipped holds the commit as which each change was pushed. It is empty for one that changed nothing.
	Shipped map[ChangeKey]git.ID `json:"shipped,omitempty"`
}

// Revision is a layer's own commits: those after Base, up to Head.
type Revision struct {
	Base git.ID `json:"base,omitempty"`
	Head git.ID `json:"head,omitempty"`
}

// ChangeKey names a change, whose commit is rewritten on its way to the forge.
type ChangeKey string

// Change is a commit that waits to be put on top of a layer.
type Change struct {
	Key    ChangeKey `json:"key"`
	Commit git.ID    `json:"commit"`
	// Replayed is the change's commit in the proposed revision.
	Replayed git.ID `json:"replayed,omitempty"`
}

// Layer is one branch and its pull request.
type Layer struct {
	Number int    `json:"number"`
	Branch string `json:"branch"`
	Title  string `json:"title"`
	Waves  []int  `json:"waves,omitempty"`

	Published Revision `json:"published,omitzero"`
	// Remote is the branch's tip on the forge, or empty if there is no such branch.
	Remote  git.ID   `json:"remote,omitempty"`
	Pending []Change `json:"pending,omitempty"`
	// Proposed is empty at and above a conflict. Tree and Lines describe it.
	Proposed Revision `json:"proposed,omitzero"`
	Tree     git.ID   `json:"tree,omitempty"`
	Lines    int      `json:"lines,omitempty"`

	Pull forge.Pull `json:"pull,omitzero"`
	// Offered holds the tips of the pull request's two branches, as last fetched together.
	Offered Revision `json:"offered,omitzero"`
	// Former lists the layer's pull requests that ended without landing it.
	Former []forge.Number `json:"former,omitempty"`

	// EmptySince is when the layer's change was first found to be below it already.
	EmptySince time.Time `json:"empty_since,omitzero"`
	// A layer's life ends in one of two ways: on the trunk, or as part of a lower layer.
	Landed git.ID `json:"landed,omitempty"`
	Into   int    `json:"into,omitempty"`
	// Taken is a commit of the landed layer whose whole history is known to be on the trunk, if only as a copy.
	Taken git.ID `json:"taken,omitempty"`
	// Sequel is the layer for what came too late for this one's merge.
	Sequel int `json:"sequel,omitempty"`
	// Kept is set if the forge would not delete the retired layer's branch.
	Kept bool `json:"kept,omitempty"`
}

// Conflict is a change that does not apply where it must go.
type Conflict struct {
	Layer int      `json:"layer"`
	Files []string `json:"files"`
	// Marked is a commit in which the files hold conflict markers.
	Marked git.ID `json:"marked"`
	// Subject is that of the commit that does not apply.
	Subject string `json:"subject"`
}

// Name is how people know the layer: by its pull request, once it has one.
func (l *Layer) Name() string {
	if l.Pull.Number != 0 {
		return l.Pull.Number.String()
	}
	return fmt.Sprint("layer ", l.Number)
}

// Retired reports whether the layer has nothing left to bring to the trunk.
func (l *Layer) Retired() bool { return l.Landed != "" || l.Into != 0 }

// Outdated reports whether the forge lacks the proposed revision.
func (l *Layer) Outdated() bool {
	return l.Proposed != l.Published || l.Proposed.Head != l.Remote || len(l.Pending) > 0
}

// Reopen gives up the layer's pull request, so that it gets a new one.
func (l *Layer) Reopen() {
	l.Former = append(l.Former, l.Pull.Number)
	l.Pull, l.Offered = forge.Pull{}, Revision{}
}

// Open lists the layers that are not retired, from the bottom up.
func (s *Stack) Open() []*Layer {
	return slices.DeleteFunc(slices.Clone(s.Layers), (*Layer).Retired)
}

// Layer returns the layer with that number, which must exist.
func (s *Stack) Layer(number int) *Layer {
	return s.Layers[slices.IndexFunc(s.Layers, func(l *Layer) bool { return l.Number == number })]
}

// Home returns the layer with that number or, if it was folded, the one that it became part of.
func (s *Stack) Home(number int) *Layer {
	l := s.Layer(number)
	for l.Into != 0 {
		l = s.Layer(l.Into)
	}
	return l
}

// heir returns the layer that looks after l's work now. If that one is retired, all of the work has landed.
func (s *Stack) heir(l *Layer) *Layer {
	for l = s.Home(l.Number); l.Sequel != 0; {
		l = s.Home(l.Sequel)
	}
	return l
}

// Holding returns the layer that holds a wave's work, or nil.
func (s *Stack) Holding(wave int) *Layer {
	for _, l := range s.Layers {
		if slices.Contains(l.Waves, wave) {
			return l
		}
	}
	return nil
}

// Tip is the commit on which new work should start. It is empty while that is not known.
func (s *Stack) Tip() git.ID {
	open := s.Open()
	switch {
	case s.Stale:
		return ""
	case len(open) == 0:
		return s.Floor
	}
	return open[len(open)-1].Proposed.Head
}

// Top is the highest commit that is published and not merged, if there is one.
func (s *Stack) Top() (head git.ID) {
	for _, l := range s.Open() {
		head = cmp.Or(l.Published.Head, head)
	}
	return head
}

// Settled reports whether the forge's account of the stack agrees with itself.
// During a merge it does not: the trunk moves and the branch goes before the pull request is marked.
func (s *Stack) Settled() bool {
	return s.Awaiting.IsZero() && !slices.ContainsFunc(s.Open(), func(l *Layer) bool {
		return !l.EmptySince.IsZero() || (l.Pull.State == forge.PullOpen && l.Remote == "")
	})
}

// Target returns the branch that an open layer's pull request should be merged into.
func (s *Stack) Target(layer *Layer) string {
	branch := s.Trunk
	for _, l := range s.Open() {
		if l == layer {
			break
		}
		if l.Remote != "" {
			branch = l.Branch
		}
	}
	return branch
}

// FollowTrunk moves the floor to the trunk's tip.
func (s *Stack) FollowTrunk() { s.Floor, s.Stale = s.TrunkTip, true }

// Push puts a new layer on top.
func (s *Stack) Push(title string) *Layer { return s.insert(len(s.Layers), title) }

func (s *Stack) insert(at int, title string) *Layer {
	number := len(s.Layers) + 1
	l := &Layer{Number: number, Branch: fmt.Sprintf("%s-L%d", s.Slug, number), Title: title}
	s.Layers = slices.Insert(s.Layers, at, l)
	return l
}

// Add queues changes for a layer. If it has landed meanwhile, they get a layer of their own, with that title.
func (s *Stack) Add(l *Layer, title string, changes ...Change) {
	if l = s.heir(l); l.Retired() {
		sequel := s.insert(slices.Index(s.Layers, l)+1, title)
		l.Sequel = sequel.Number
		l = sequel
	}
	l.Pending = append(l.Pending, changes...)
	s.Stale = true
}

// Withdraw takes back a change that is still pending.
func (s *Stack) Withdraw(key ChangeKey) {
	for _, l := range s.Layers {
		l.Pending = slices.DeleteFunc(l.Pending, func(c Change) bool { return c.Key == key })
	}
	s.Stale = true
}

// Resolve settles the current conflict with the tree of a commit.
func (s *Stack) Resolve(commit git.ID) {
	if s.Resolutions == nil {
		s.Resolutions = map[git.ID]git.ID{}
	}
	s.Resolutions[s.Conflict.Marked] = commit
	s.Conflict, s.Stale = nil, true
}

// ship records that the layer's pending changes need no more pushing.
func (s *Stack) ship(l *Layer) {
	if s.Shipped == nil {
		s.Shipped = map[ChangeKey]git.ID{}
	}
	for _, change := range l.Pending {
		s.Shipped[change.Key] = change.Replayed
	}
	l.Pending = nil
}

// fold makes l part of a lower layer.
func (l *Layer) fold(into *Layer) {
	l.Into = into.Number
	into.Waves, l.Waves = append(into.Waves, l.Waves...), nil
	slices.Sort(into.Waves)
}
