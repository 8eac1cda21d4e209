package run

import (
	"slices"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// How often each kind of step is tried before a person is called.
const (
	Tries     = 2
	PlanTries = 3
)

// Attempts counts the failures of one piece of work.
type Attempts struct {
	Failures int `json:"failures,omitempty"`
	// Failure is the last one's cause, which the next brief holds.
	Failure string `json:"failure,omitempty"`
}

// Fail records a failure.
func (a *Attempts) Fail(cause string) { a.Failures, a.Failure = a.Failures+1, cause }

// Spent reports whether no try is left.
func (a *Attempts) Spent() bool { return a.Failures >= Tries }

// ChangeType is the first word of a conventional commit's subject.
type ChangeType string

// FixType is the type of the commits that answer feedback.
const FixType ChangeType = "fix"

// Draft is a planner's answer.
type Draft struct {
	Type    ChangeType  `json:"type,omitempty" jsonschema:"the kind of change, as in a conventional commit"`
	Title   string      `json:"title,omitempty" jsonschema:"the whole change, as an imperative phrase of under 60 characters"`
	Summary string      `json:"summary,omitempty" jsonschema:"what the change is for and how its parts fit, for those who build one part"`
	Tasks   []plan.Task `json:"tasks"`
}

// Task returns one of the draft's tasks, which must exist.
func (d *Draft) Task(id plan.ID) plan.Task {
	return d.Tasks[slices.IndexFunc(d.Tasks, func(t plan.Task) bool { return t.ID == id })]
}

// Leaves returns the draft's leaves in their waves. A draft is checked before it is kept, so only an empty one has none.
func (d *Draft) Leaves() []plan.Leaf {
	leaves, _ := plan.Schedule(d.Tasks)
	return leaves
}

// Planning is the way from a spec to tasks.
type Planning struct {
	Attempts
	// Feedback says why the last plan was given up.
	Feedback string `json:"feedback,omitempty"`
	Draft    *Draft `json:"draft,omitempty"`
	// Splits holds the tries at splitting each task that is too big.
	Splits map[plan.ID]*Attempts `json:"splits,omitempty"`
	// Adopted is set once the draft's leaves are the run's Tasks.
	Adopted bool `json:"adopted,omitempty"`
}

// Task is a leaf of the plan, and what has become of it.
type Task struct {
	plan.Leaf
	Owns []spec.Criterion `json:"owns,omitempty"`
	// Kept is set if the task was built under an earlier plan.
	Kept bool `json:"kept,omitempty"`

	// Ticket is the run's own issue if the plan has no other task.
	Ticket       forge.Number `json:"ticket,omitempty"`
	TicketClosed bool         `json:"ticket_closed,omitempty"`

	Attempts
	// Round counts the task's agent calls that have ended.
	Round int `json:"round,omitempty"`
	// After lists the tasks of the same wave whose work this one starts from, which is Base.
	After []plan.ID `json:"after,omitempty"`
	Base  git.ID    `json:"base,omitempty"`
	// Previous is the last work that could not be used.
	Previous git.ID `json:"previous,omitempty"`
	Blocked  string `json:"blocked,omitempty"`
	Work     *Work  `json:"work,omitempty"`
}

// Unfiled reports whether the task has no ticket yet.
func (t *Task) Unfiled() bool { return t.Ticket == 0 }

// Stuck reports whether the task needs a person.
func (t *Task) Stuck() bool { return t.Work == nil && (t.Spent() || t.Blocked != "") }

// Redo has the task done again, on top of the work of others.
func (t *Task) Redo(after ...plan.ID) {
	if t.Work != nil {
		t.Previous = t.Work.Commit
	}
	t.After = append(t.After, after...)
	slices.SortFunc(t.After, plan.ID.Compare)
	t.After, t.Base, t.Work = slices.Compact(t.After), "", nil
}

// Work is what an agent did to a checkout.
type Work struct {
	// Commit holds all of the work, on the commit that the agent started from. It is empty if nothing changed.
	Commit      git.ID   `json:"commit,omitempty"`
	Summary     string   `json:"summary,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Granted lists the files outside the task's scope that it changed for a reason.
	Granted []Grant  `json:"granted,omitempty"`
	Answers []Answer `json:"answers,omitempty"`
	Blocked string   `json:"blocked,omitempty"`
}

// Grant is a file that no plan foresaw.
type Grant struct {
	Path   string `json:"path" jsonschema:"a file, a folder ending in / or a glob"`
	Reason string `json:"reason"`
}

// Wave is a set of tasks that has been started.
type Wave struct {
	Number int    `json:"number"`
	Base   git.ID `json:"base,omitempty"`
	// Merges holds the wave after each task that changed something, in order.
	Merges []Merge `json:"merges,omitempty"`
	// Built is set once the wave is in the stack, or has proved to be empty.
	Built bool `json:"built,omitempty"`
}

// Merge is a wave as far as one task.
type Merge struct {
	Task   plan.ID `json:"task"`
	Commit git.ID  `json:"commit"`
	Tree   git.ID  `json:"tree"`
}

// Whole returns the merge of all the wave's tasks.
func (w *Wave) Whole() Merge { return w.Merges[len(w.Merges)-1] }

// Task returns the task with that ID, or nil.
func (r *Run) Task(id plan.ID) *Task {
	for _, t := range r.Tasks {
		if t.ID == id {
			return t
		}
	}
	return nil
}

// TasksOf lists the tasks of some waves.
func (r *Run) TasksOf(waves ...int) []*Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return !slices.Contains(waves, t.Wave) })
}

// LastWave is the number of waves in the plan.
func (r *Run) LastWave() int {
	if len(r.Tasks) == 0 {
		return 0
	}
	return r.Tasks[len(r.Tasks)-1].Wave
}

// CurrentWave returns the wave that is being built, or nil.
func (r *Run) CurrentWave() *Wave {
	if n := len(r.Waves); n > 0 && !r.Waves[n-1].Built {
		return r.Waves[n-1]
	}
	return nil
}

// Built reports whether the task's wave is built.
func (r *Run) Built(t *Task) bool { return t.Wave <= len(r.Waves) && r.Waves[t.Wave-1].Built }

// Idle reports whether the task is built and added nothing to its wave.
func (r *Run) Idle(t *Task) bool {
	return r.Built(t) && (r.Stack.Holding(t.Wave) == nil ||
		!slices.ContainsFunc(r.Waves[t.Wave-1].Merges, func(m Merge) bool { return m.Task == t.ID }))
}

// Landed returns the trunk commit that holds the task's work, if there is one.
func (r *Run) Landed(t *Task) git.ID {
	if l := r.Stack.Holding(t.Wave); l != nil && !r.Idle(t) {
		return l.Landed
	}
	return ""
}

// Finished reports whether nothing of the task is left to reach the trunk.
func (r *Run) Finished(t *Task) bool { return r.Idle(t) || r.Landed(t) != "" }

// AllLanded reports whether every wave is built and every layer is on the trunk.
func (r *Run) AllLanded() bool {
	return r.Planning.Adopted && len(r.Waves) == r.LastWave() && r.CurrentWave() == nil && len(r.Stack.Layers) > 0 && len(r.Stack.Open()) == 0
}

// InMergeOrder returns the tasks in their own order, except that each follows those that it is done after.
func (r *Run) InMergeOrder(ids ...plan.ID) []*Task {
	var ordered []*Task
	var visit func(plan.ID)
	visit = func(id plan.ID) {
		if t := r.Task(id); !slices.Contains(ordered, t) {
			for _, earlier := range t.After {
				visit(earlier)
			}
			ordered = append(ordered, t)
		}
	}
	for _, id := range ids {
		visit(id)
	}
	return ordered
}

// Sees reports whether the other task's work is in the checkout from which t starts.
func (r *Run) Sees(t, other *Task) bool {
	return other.Wave < t.Wave || slices.Contains(r.InMergeOrder(t.After...), other)
}

// IDs lists the tasks' IDs.
func IDs(tasks []*Task) []plan.ID {
	ids := make([]plan.ID, len(tasks))
	for i, t := range tasks {
		ids[i] = t.ID
	}
	return ids
}
