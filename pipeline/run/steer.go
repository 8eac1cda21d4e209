package run

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// The cap on a run's repair rounds.
const (
	DefaultTurns = 50
	MaxTurns     = 200
)

// Goal is what a run repairs toward, beside all its criteria met and its gates green.
type Goal struct {
	Condition string `json:"condition,omitempty"`
	MaxTurns  int    `json:"max_turns,omitempty"`
}

// Overrulable is a judgement that a person can set aside. Tests and lint are none.
type Overrulable string

// What can be overruled.
const (
	TheAdvisor   Overrulable = "the advisor"
	ReviewGate   Overrulable = "the review gate"
	SpecCoupling Overrulable = "the spec coupling check"
	JourneyCheck Overrulable = "the journey check"
	TheTriage    Overrulable = "the triage"
)

// Override is a trusted user's decision, for the record.
type Override struct {
	What   Overrulable `json:"what"`
	By     forge.Login `json:"by"`
	Reason string      `json:"reason,omitempty"`
	// Of is the question, spec or criterion that it settles, and About that criterion's name.
	Of    Digest           `json:"of,omitempty"`
	About spec.CriterionID `json:"about,omitempty"`
}

// Replan gives the run a spec and has it planned afresh. Waves that are built stay.
func (r *Run) Replan(frozen Spec) {
	r.Parks = nil // a new plan accepts none of the risks that a resume does
	r.Resume()
	frozen.Version = r.Spec.Version + 1
	r.Spec, r.Notes, r.Approved, r.PauseAfter, r.Collisions, r.Yields = frozen, nil, false, 0, nil, false
	if r.CurrentWave() != nil {
		r.Waves = r.Waves[:len(r.Waves)-1]
	}
	var kept []*Task
	for _, t := range r.Planned() {
		if t.Deferral == nil && r.Built(t) {
			t.Kept, kept = true, append(kept, t)
		} else if t.Ticket != 0 && t.Ticket != r.Issue.Number {
			r.Obsolete = append(r.Obsolete, t.Ticket)
		}
	}
	r.Tasks, r.Deferred, r.Planning, r.Verifying = kept, nil, Planning{}, Verifying{}
	r.Running = slices.DeleteFunc(r.Running, func(step Step) bool { return r.Flow.Stage(step.Stage) != nil })
}

// Resume lifts every park, and gives each piece of work that failed its tries back.
func (r *Run) Resume() {
	for _, park := range r.Parks {
		switch park.Cause {
		case RedTrunk:
			r.OnRedTrunk = true
		case LabelRemoved:
			r.ByLabel = false
		case OutOfTurns:
			r.Turns = 0
		case NothingChanged:
			r.Waves = nil
			for _, t := range r.Tasks {
				r.Redo(t)
			}
		case Unresolved: // the trunk may have moved out of the conflict
			r.Stack.FollowTrunk()
		case Narrowed:
			r.insist()
		case Questioned:
			r.Extension.Answered = true
		case RedLanding:
			r.Stack.Landing = r.Stack.TrunkTip
		default:
		}
	}
	r.Parks, r.Shown.Parks, r.Hold, r.NewSpec, r.Fault = nil, nil, nil, "", ""
	r.FinalGate, r.SetUp, r.Halt, r.Resolving.Failures = nil, false, nil, 0
	r.FellBack = slices.DeleteFunc(slices.Clone(r.FellBack), func(step Step) bool { return !slices.Contains(r.Running, r.WithModel(step)) })
	maps.DeleteFunc(r.Gates, func(_ git.ID, g *Gate) bool { return !g.Passed() })
	r.Seen.forgetFailures()
	r.Consenting = Attempts{}
	r.resumeCourses()
	for _, f := range r.Fixes {
		if f.Work == nil && f.Spent() {
			f.Failures, f.Base = 0, ""
		}
	}
	for _, review := range r.Reviews {
		review.Rounds = nil
	}
	for _, l := range r.Stack.Open() {
		if l.Pull.State == forge.PullClosed {
			l.Reopen()
		}
	}
}

func (r *Run) resumeCourses() {
	// People may have mended the stack themselves, so what is left is done on its tip.
	if wave := r.CurrentWave(); wave != nil && slices.ContainsFunc(r.TasksOf(wave.Number), (*Task).Stuck) {
		wave.Restart("")
		for _, t := range r.TasksOf(wave.Number) {
			if t.Stuck() && t.Work.Commit == "" {
				t.Base, t.HeadStart = "", nil
			}
		}
	}
	if v := &r.Verifying; v.Escalated() && v.Work.Commit == "" {
		v.Walk, v.Base, v.Points = flow.Walk{}, "", nil
	}
	for _, c := range r.Courses() {
		if c.Stuck() {
			r.Flow.Resume(&c.Walk)
			c.Blocked, c.Results = "", slices.DeleteFunc(c.Results, func(result Result) bool { return result.Failure != "" })
		}
	}
}

// Overrule sets judgements aside, each for its reason. It reports whether any of them had stopped the run.
func (r *Run) Overrule(by forge.Login, reasons map[Overrulable]string) bool {
	overruled := false
	for _, way := range []struct {
		what     Overrulable
		setAside func(Override) bool
	}{{JourneyCheck, r.excuseJourney}, {SpecCoupling, r.waive}, {ReviewGate, r.passReviews}} {
		if reason, asked := reasons[way.what]; asked && way.setAside(Override{What: way.what, By: by, Reason: reason}) {
			overruled = true
		}
	}
	return overruled
}

// passReviews lets the work pass each review that it is stuck on, and reports whether there was one.
func (r *Run) passReviews(why Override) (overruled bool) {
	for _, c := range r.Courses() {
		switch {
		case c.Unreadable() != nil:
			for miss := c.Unreadable(); miss != nil; miss = c.Unreadable() { // the reviews beside it still count
				c.Results = append(slices.DeleteFunc(c.Results, func(result Result) bool { return result.Call == miss.Call }), Result{Call: miss.Call})
			}
		case c.Escalated() && r.Objected(c) && (c != &r.Verifying.Course || len(r.Narrowings()) == 0):
			r.Flow.Overrule(&c.Walk)
		default:
			continue
		}
		c.Points, overruled = nil, true
	}
	if overruled {
		r.Overrides = append(r.Overrides, why)
	}
	return overruled
}

// Skip defers a task, and all that need it.
func (r *Run) Skip(id plan.ID, why Deferral) error {
	var deferred []*Task
	isDeferred := func(id plan.ID) bool { return slices.Contains(deferred, r.Task(id)) }
	for _, t := range r.Tasks { // each comes after those that it needs
		if t.ID == id || slices.Contains(t.Ancestors, id) || slices.ContainsFunc(t.Needs, isDeferred) {
			deferred = append(deferred, t)
		}
	}
	switch {
	case len(deferred) == 0:
		return fmt.Errorf("the plan has no task %s that is still to do", id)
	case slices.ContainsFunc(deferred, r.Built):
		return fmt.Errorf("task %s is in the stack already", id)
	case len(deferred) == len(r.Tasks):
		return fmt.Errorf("no task would be left without %s, and `/build cancel` ends a run", id)
	}
	why.Task = id
	wave := r.CurrentWave()
	for _, t := range r.Tasks {
		if slices.Contains(deferred, t) {
			t.Deferral = &why
		} else if slices.ContainsFunc(r.InMergeOrder(t.After...), func(earlier *Task) bool { return isDeferred(earlier.ID) }) {
			r.Redo(t)
			t.Failure = "It was built on a task that has been deferred since."
		}
		if wave != nil && t.Wave == wave.Number && t.Deferral != nil {
			wave.Restart(wave.Base)
		}
	}
	for _, t := range r.Tasks {
		t.After = slices.DeleteFunc(t.After, isDeferred)
	}
	r.Deferred, r.Tasks = append(r.Deferred, deferred...), slices.DeleteFunc(r.Tasks, func(t *Task) bool { return t.Deferral != nil })
	return nil
}

// Stopped reports whether the run ended with its issue, and left tickets or pull requests behind.
func (r *Run) Stopped() bool { return r != nil && !r.Live() && r.Ending == Abandoned && r.Started() }

// Revive makes a stopped run live again.
func (r *Run) Revive() { r.Ending, r.Ended, r.Revivals = "", time.Time{}, r.Revivals+1 }
