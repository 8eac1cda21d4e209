package run

import (
	"fmt"
	"slices"
	"strings"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/spec"
)

// Narrowing is a criterion that was dropped, or cut down, after the spec was frozen.
type Narrowing struct {
	Criterion spec.Criterion `json:"criterion"`
	How       string         `json:"how"`
}

func (n Narrowing) String() string {
	return fmt.Sprintf("%s (%s): %s", n.Criterion.ID, n.Criterion.Text, n.How)
}

// Find returns the criterion with an id, as a model may have spelt it.
func Find(criteria []spec.Criterion, id spec.CriterionID) (spec.Criterion, bool) {
	i := slices.IndexFunc(criteria, func(c spec.Criterion) bool { return strings.EqualFold(string(c.ID), strings.TrimSpace(string(id))) })
	if i < 0 {
		return spec.Criterion{}, false
	}
	return criteria[i], true
}

// Lost lists the criteria that a later text no longer has, word for word.
func Lost(criteria []spec.Criterion, later spec.Document, how string) []Narrowing {
	var lost []Narrowing
	for _, c := range criteria {
		if !slices.ContainsFunc(later.Criteria, func(kept spec.Criterion) bool { return kept.Text == c.Text }) {
			lost = append(lost, Narrowing{c, how})
		}
	}
	return lost
}

// Waiver returns a trusted user's reason to do without a criterion, or nil.
func (r *Run) Waiver(c spec.Criterion) *Override {
	if i := slices.IndexFunc(r.Overrides, func(o Override) bool { return o.What == SpecCoupling && o.Of == Identity(c) }); i >= 0 {
		return &r.Overrides[i]
	}
	return nil
}

// Narrowings lists those that nobody has given a reason for. A verifier's count once the agents have had their tries at them.
func (r *Run) Narrowings() []Narrowing {
	all := slices.Clone(r.Dropped)
	for _, c := range r.coursesInTurn() {
		all = append(all, c.Work.Narrowed...)
	}
	for _, c := range r.Criteria() {
		if j := r.Verifying.Judgements[c.ID]; j.Verdict == MetInPart && r.Verifying.Escalated() {
			all = append(all, Narrowing{c, "The verifier, a model, says: " + j.Reason})
		}
	}
	return r.unwaived(all)
}

// coursesInTurn leaves out the tasks with a head start, whose narrowings are for their own waves.
func (r *Run) coursesInTurn() []*Course {
	return slices.DeleteFunc(r.Courses(), func(c *Course) bool {
		return slices.ContainsFunc(r.Tasks, func(t *Task) bool { return c == &t.Course && r.Early(t) })
	})
}

func (r *Run) unwaived(narrowings []Narrowing) []Narrowing {
	return without(narrowings, func(n Narrowing) bool { return r.Waiver(n.Criterion) != nil })
}

// waive accepts every narrowing, and reports whether there was one.
func (r *Run) waive(why Override) bool {
	open := r.Narrowings()
	for _, n := range open {
		if why.Of, why.About = Identity(n.Criterion), n.Criterion.ID; r.Waiver(n.Criterion) == nil {
			r.Overrides = append(r.Overrides, why)
		}
	}
	if v := &r.Verifying; len(open) > 0 && v.Escalated() { // the verifier rules on what is left
		v.Walk, v.Points = flow.Walk{At: v.Failed}, nil
	}
	return len(open) > 0
}

// insist sends back the tasks that narrowed a criterion. For later work the proofs and the verifier decide.
func (r *Run) insist() {
	for _, t := range r.Tasks {
		if open := r.unwaived(t.Work.Narrowed); len(open) > 0 && !r.Early(t) {
			r.Redo(t)
			t.Failure = fmt.Sprintf("A maintainer wants these criteria in full: %v", open)
			r.CurrentWave().Restart(r.CurrentWave().Base)
		}
	}
	for _, c := range r.coursesInTurn() {
		c.Work.Narrowed = nil
	}
}
