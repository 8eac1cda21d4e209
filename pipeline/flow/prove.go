package flow

import (
	"fmt"
	"slices"
)

// edges picks the ways out of a stage that a search may take.
type edges func(*Stage) []Name

func allEdges(s *Stage) []Name { return append(failureEdges(s), s.OnSuccess) }

func failureEdges(s *Stage) []Name { return []Name{s.OnFailure, s.OnExhausted} }

// unlessPassing allows every edge, except that the stages which match can only fail.
func unlessPassing(matches func(*Stage) bool) edges {
	return func(s *Stage) []Name {
		if matches(s) {
			return failureEdges(s)
		}
		return allEdges(s)
	}
}

// reaches reports whether a path leads from one stage or end to another. With no edges given, it may take any.
func (f *Flow) reaches(from, to Name, allowed edges) bool {
	if allowed == nil {
		allowed = allEdges
	}
	seen := map[Name]bool{}
	var visit func(Name) bool
	visit = func(at Name) bool {
		if at == to || seen[at] || f.Stage(at) == nil {
			return at == to
		}
		seen[at] = true
		return slices.ContainsFunc(allowed(f.Stage(at)), visit)
	}
	return visit(from)
}

// proveAcyclic is why a walk ends: the only edges that can be taken twice in a row of stages are failures, and each is capped.
func (d *draft) proveAcyclic(r *row) error {
	uncapped := func(s *Stage) []Name { return []Name{s.OnSuccess, s.OnExhausted} }
	if slices.ContainsFunc(uncapped(&r.Stage), func(next Name) bool { return d.reaches(next, r.Name, uncapped) }) {
		return r.fault("is on a loop with no cap: on_success, which is the next row by default, and on_exhausted must lead onward")
	}
	return nil
}

func isChecks(s *Stage) bool { return s.Job == Checks }

func (d *draft) prove(r *row) error {
	entry, lead := d.Entry(r.Point), d.lead(&r.Stage)
	// Any run of the repository's commands makes up for another, since it is the same check.
	same := func(s *Stage) bool { return s == lead || (isChecks(s) && isChecks(lead)) }
	switch {
	case !d.reaches(entry, lead.Name, nil):
		return r.fault("can never be reached")
	case d.reaches(r.OnExhausted, Done, nil):
		return r.fault("can go on to %s when its retries have run out: on_exhausted must lead to %s", Done, Escalate)
	case r.Job != Authoring && d.reaches(r.OnFailure, Done, unlessPassing(same)):
		return r.fault("can fail and be left behind: on_failure must lead back to it, or to %s", Escalate)
	case r.Job == Writing && r.Point != EachTask && d.reaches(r.OnSuccess, Done, unlessPassing(isChecks)):
		return r.fault("changes files, and a path from it gets round the tests and lint: put it before a stage with `gate: checks`")
	case (r.Job == Drafting || r.Job == Composing) && r.OnSuccess != Done:
		return r.fault("must be the last of %s", Planning)
	}
	for _, artifact := range r.requires() {
		if !d.produced(artifact, lead) {
			return r.fault("requires %s, and can be reached on a path where stage %s has not produced it", artifact, d.Producer(artifact).Name)
		}
	}
	return nil
}

// produced reports whether every path to a stage has passed the artifact's producer.
func (f *Flow) produced(a Artifact, before *Stage) bool {
	producer, goal := f.lead(f.Producer(a)), before.Name
	if producer.Point != before.Point {
		goal = Done
	}
	return slices.Index(Points, producer.Point) <= slices.Index(Points, before.Point) &&
		!f.reaches(f.Entry(producer.Point), goal, unlessPassing(func(s *Stage) bool { return s == producer }))
}

// proveWhole checks what each point must hold.
func (d *draft) proveWhole() error {
	avoidable := func(p Point, job Job) bool {
		return d.reaches(d.Entry(p), Done, unlessPassing(func(s *Stage) bool { return s.Job == job }))
	}
	fault := func(p Point, message string) error {
		if first := d.row(d.Entry(p)); first != nil {
			return fmt.Errorf("%s: %s %s", first.place, p, message)
		}
		return fmt.Errorf("%s: %s %s", d.file, p, message)
	}
	for _, p := range Points {
		if path := d.path(d.Entry(p)); len(path) > 0 && path[len(path)-1].OnSuccess != Done {
			return fault(p, "escalates even if no stage fails")
		}
	}
	switch drafts := d.Name == Spec; {
	case drafts && (avoidable(Planning, Composing) || d.Has(Judging) || d.Has(Drafting)):
		return fault(Planning, "must end with the stage `spec` in this flow, and has no readiness or plan")
	case drafts:
	case d.Has(Composing):
		return d.row(Spec).fault("is only for the flow named %s", Spec)
	case d.Entry(Planning) != Readiness || avoidable(Planning, Drafting):
		return fault(Planning, "must start with the stage `readiness`, and end with `plan` on every path")
	case avoidable(EachTask, Writing) || d.FirstWriter() == "":
		return fault(EachTask, "needs a writing role on every path")
	case avoidable(EachWave, Checks):
		return fault(EachWave, "gets round the tests and lint: it needs a stage with `gate: checks` on every path")
	}
	return nil
}
