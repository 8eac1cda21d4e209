package run

import (
	"maps"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
)

// HeadStart is what a task that began before its wave was built on.
type HeadStart struct {
	// Floor is the commit of the stack below it, and On the work of each task that was not in the stack yet.
	Floor git.ID             `json:"floor"`
	On    map[plan.ID]git.ID `json:"on,omitempty"`
}

// Footing lists the tasks whose work t starts from, and that the stack lacks, in the order of merging. These
// are the siblings that it comes after and, before its wave, the earlier tasks that it needs or shares files with.
func (r *Run) Footing(t *Task) []*Task {
	unbuilt := slices.DeleteFunc(slices.Clone(r.Tasks), r.Built)
	footing := []*Task{t}
	for i := 0; i < len(footing); i++ {
		for _, other := range unbuilt {
			if !slices.Contains(footing, other) && footing[i].standsOn(other) {
				footing = append(footing, other)
			}
		}
	}
	return slices.DeleteFunc(r.InMergeOrder(IDs(unbuilt)...), func(other *Task) bool { return !slices.Contains(footing[1:], other) })
}

func (t *Task) standsOn(other *Task) bool {
	return slices.Contains(t.After, other.ID) ||
		(other.Wave < t.Wave && (slices.Contains(t.Needs, other.ID) || len(plan.Overlap(t.Files, other.Files)) > 0))
}

// Early reports whether the task's wave has yet to start.
func (r *Run) Early(t *Task) bool { return t.Wave > len(r.Waves) }

// MayStartEarly reports whether the task may be worked on before its wave.
func (r *Run) MayStartEarly(t *Task) bool {
	return r.Settings.HeadStart && !t.Waits && (r.PauseAfter == 0 || t.Wave <= r.PauseAfter)
}

// Undermined reports whether a task that began early was built on work that has been replaced or deferred since.
func (r *Run) Undermined(t *Task) bool {
	return t.HeadStart != nil && !r.Built(t) && slices.ContainsFunc(slices.Collect(maps.Keys(t.HeadStart.On)), func(id plan.ID) bool {
		below := r.Task(id)
		return below.Deferral != nil || !below.Done() || below.Work.Commit != t.HeadStart.On[id]
	})
}

// FailedEarly reports whether the task is stuck on a base that was made before its wave, even if that has started since.
func (t *Task) FailedEarly() bool { return t.HeadStart != nil && t.Stuck() }

// StartOver has a task that began early done again, with all its tries, since the fault is none of its own.
func (r *Run) StartOver(t *Task, why string) {
	r.Redo(t)
	t.Walk, t.Blocked, t.Failure = flow.Walk{At: r.Flow.Entry(flow.EachTask)}, "", why
}
