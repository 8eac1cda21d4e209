package run

import (
	"maps"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Replan gives the run a spec and has it planned afresh. Waves that are built stay.
func (r *Run) Replan(spec Spec) {
	r.Parks = nil // a new plan accepts none of the risks that a resume does
	r.Resume()
	spec.Version = r.Spec.Version + 1
	r.Spec, r.Notes, r.Judging, r.Approved = spec, nil, Attempts{}, false
	if r.CurrentWave() != nil {
		r.Waves = r.Waves[:len(r.Waves)-1]
	}
	var kept []*Task
	for _, t := range r.Tasks {
		if r.Built(t) {
			t.Kept, kept = true, append(kept, t)
		} else if t.Ticket != 0 && t.Ticket != r.Issue.Number {
			r.Obsolete = append(r.Obsolete, t.Ticket)
		}
	}
	r.Tasks, r.Planning = kept, Planning{}
}

// Resume lifts every park, and gives each piece of work that failed its tries back.
func (r *Run) Resume() {
	for _, park := range r.Parks {
		switch park.Cause {
		case RedTrunk:
			r.OnRedTrunk = true
		case LabelRemoved:
			r.ByLabel = false
		case NothingChanged:
			r.Waves = nil
			for _, t := range r.Tasks {
				t.Redo()
			}
		case Unresolved: // the trunk may have moved out of the conflict
			r.Stack.FollowTrunk()
		case RedLanding:
			r.Stack.Landing = r.Stack.TrunkTip
		default:
		}
	}
	r.Parks, r.Shown.Parks, r.Hold, r.NewSpec, r.Fault = nil, nil, nil, "", ""
	r.FinalGate, r.SetUp = nil, false
	r.Judging.Failures, r.Planning.Failures, r.Resolving.Failures = 0, 0, 0
	maps.DeleteFunc(r.Gates, func(_ git.ID, g *Gate) bool { return !g.Passed() })
	r.resumeWave()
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

// resumeWave moves what is left of the wave to the stack's tip, where a person may have mended something.
func (r *Run) resumeWave() {
	wave := r.CurrentWave()
	if wave == nil || !slices.ContainsFunc(r.TasksOf(wave.Number), (*Task).Stuck) {
		return
	}
	wave.Base, wave.Merges = "", nil
	for _, t := range r.TasksOf(wave.Number) {
		if t.Work == nil {
			t.Failures, t.Blocked, t.Base = 0, "", ""
		}
	}
}

// Stopped reports whether the run ended with its issue, and left tickets or pull requests behind.
func (r *Run) Stopped() bool { return r != nil && !r.Live() && r.Ending == Abandoned && r.Started() }

// Revive makes a stopped run live again.
func (r *Run) Revive() { r.Ending, r.Ended, r.Revivals = "", time.Time{}, r.Revivals+1 }
