package run

import (
	"slices"
	"strconv"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/stack"
)

// Review is what a run knows about one layer, beside its commits.
type Review struct {
	// Rounds counts the fixes of each kind since the last resume.
	Rounds map[FixKind]int `json:"rounds,omitempty"`
	// Taken holds the IDs of the points that have gone into a fix.
	Taken []string `json:"taken,omitempty"`
	// Asked holds the points that wait for a fix to start.
	Asked []Point `json:"asked,omitempty"`
	// Failing holds the forge's checks that fail on FailingAt and not on the trunk.
	Failing   []Point `json:"failing,omitempty"`
	FailingAt git.ID  `json:"failing_at,omitempty"`
	// Resolved lists the conflicts that an agent settled.
	Resolved []Resolved `json:"resolved,omitempty"`

	// BodyDigest and Marked record the body and the status that the pull request shows.
	BodyDigest Digest `json:"body_digest,omitempty"`
	Marked     Digest `json:"marked,omitempty"`
}

// Resolved is a conflict that an agent settled.
type Resolved struct {
	Files   []string `json:"files"`
	Summary string   `json:"summary"`
}

// Review returns the record of a layer, which it makes if need be.
func (r *Run) Review(layer int) *Review {
	if r.Reviews[layer] == nil {
		put(&r.Reviews, layer, &Review{})
	}
	return r.Reviews[layer]
}

// Failing lists the forge's checks that fail on the layer's current head.
func (r *Run) Failing(l *stack.Layer) []Point {
	if review := r.Review(l.Number); review.FailingAt == l.Remote {
		return review.Failing
	}
	return nil
}

// GateFailure gives what an open layer with that tree fails on, if anything, as a point to fix.
func (r *Run) GateFailure(tree git.ID) []Point {
	for _, l := range r.Stack.Open() {
		if l.Tree == tree {
			return r.LayerGate(l).Points()
		}
	}
	return nil
}

// Points gives a gate that has run and is red as a point to fix.
func (g *Gate) Points() []Point {
	if g != nil && !g.Passed() {
		return []Point{{ID: "gate " + string(g.Commit), Text: g.Failed().String()}}
	}
	return nil
}

// FixKind says what a fix answers.
type FixKind string

// A fix answers people's feedback, the forge's failing checks, the bot's own gate after a restack,
// or what the flow's stages found in the finished stack.
const (
	ForFeedback FixKind = "feedback"
	ForChecks   FixKind = "checks"
	ForGate     FixKind = "gate"
	ForFindings FixKind = "findings"
)

// Point is one thing that a fix should address.
type Point struct {
	ID string `json:"id,omitempty"`
	// A point comes from a person, from a stage, or from neither if it is a check's output.
	Author forge.Login `json:"author,omitempty"`
	From   flow.Name   `json:"from,omitempty"`
	// Inline is the comment in whose thread the point is answered, if it has one.
	Inline int64  `json:"inline,omitempty"`
	Path   string `json:"path,omitempty"`
	Line   int    `json:"line,omitempty"`
	Text   string `json:"text"`
}

// Place names the point's file and line, if it has them.
func (p Point) Place() string {
	if p.Line > 0 {
		return p.Path + ":" + strconv.Itoa(p.Line)
	}
	return p.Path
}

// Answer is an agent's word on one point.
type Answer struct {
	Point   int    `json:"point" jsonschema:"the point's number in the brief"`
	Changed bool   `json:"changed" jsonschema:"whether you changed the code for it"`
	Text    string `json:"text" jsonschema:"one or two sentences: what you did, or why not"`
}

// Fix is a change to a layer that is already built.
type Fix struct {
	Number int     `json:"number"`
	Kind   FixKind `json:"kind"`
	Layer  int     `json:"layer"`
	// Pull is where the fix was asked for.
	Pull   forge.Number `json:"pull,omitempty"`
	Points []Point      `json:"points"`

	Attempts
	Base     git.ID         `json:"base,omitempty"`
	Previous stack.Revision `json:"previous,omitzero"`
	Work     *Work          `json:"work,omitempty"`
	Answered bool           `json:"answered,omitempty"`
}

// Key names the fix's change in the stack.
func (f *Fix) Key() stack.ChangeKey { return stack.ChangeKey("fix-" + strconv.Itoa(f.Number)) }

// Awaits reports whether the fix's commit waits to be pushed to the layer.
func (f *Fix) Awaits(l *stack.Layer) bool {
	return slices.ContainsFunc(l.Pending, func(change stack.Change) bool { return change.Key == f.Key() })
}

// Drop ends a fix that has no work, without a word.
func (f *Fix) Drop() { f.Work, f.Answered = &Work{}, true }

// Fix returns the fix that a step's subject names.
func (r *Run) Fix(subject string) *Fix {
	return r.Fixes[slices.IndexFunc(r.Fixes, func(f *Fix) bool { return strconv.Itoa(f.Number) == subject })]
}

// AddFix queues a fix for a layer, and counts the round.
func (r *Run) AddFix(kind FixKind, l *stack.Layer, points []Point) *Fix {
	review := r.Review(l.Number)
	put(&review.Rounds, kind, review.Rounds[kind]+1)
	if kind == ForChecks || kind == ForGate {
		r.Turns++
	}
	f := &Fix{Number: len(r.Fixes) + 1, Kind: kind, Layer: l.Number, Pull: l.Pull.Number, Points: points}
	r.Fixes = append(r.Fixes, f)
	return f
}

// Ask records the points of feedback that no fix has taken yet, and reports whether there were any.
func (r *Run) Ask(layer int, points []Point) bool {
	review := r.Review(layer)
	before := len(review.Asked)
	for _, point := range points {
		if !slices.Contains(review.Taken, point.ID) {
			review.Taken, review.Asked = append(review.Taken, point.ID), append(review.Asked, point)
		}
	}
	return len(review.Asked) > before
}

// PullOf returns where a fix is answered, which is 0 if nowhere. If its pull request
// was given up, that is the layer's next one, and awaited is set until it is open.
func (r *Run) PullOf(f *Fix) (pull forge.Number, awaited bool) {
	if l := r.Stack.Layer(f.Layer); slices.Contains(l.Former, f.Pull) || (f.Pull == 0 && f.Kind == ForFeedback) {
		return l.Pull.Number, l.Pull.Number == 0 && !l.Retired()
	}
	return f.Pull, false
}

// Delivered reports whether the fix has done all that it will, and returns the commit that was pushed for it, if any.
func (r *Run) Delivered(f *Fix) (git.ID, bool) {
	commit, shipped := r.Stack.Shipped[f.Key()]
	return commit, shipped || (f.Work != nil && f.Work.Commit == "")
}
