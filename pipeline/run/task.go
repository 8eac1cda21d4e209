package run

import (
	"cmp"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
	"wavestack/stack"
)

// How often the steps that no flow governs are tried.
const (
	Tries      = 2
	SplitTries = 3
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

// Task is a leaf of the plan, and what has become of it.
type Task struct {
	plan.Leaf
	Owns []spec.Criterion `json:"owns,omitempty"`
	// Wires lists the screens that the task must link to.
	Wires []rules.Wire `json:"wires,omitempty"`
	// Kept is set if the task was built under an earlier plan.
	Kept bool `json:"kept,omitempty"`

	// Ticket is the run's own issue if the plan has no other task.
	Ticket       forge.Number `json:"ticket,omitempty"`
	Unlinked     bool         `json:"unlinked,omitempty"`
	TicketClosed bool         `json:"ticket_closed,omitempty"`

	Course
	// After lists the tasks of the same wave whose work this one starts from, which is Base.
	After []plan.ID `json:"after,omitempty"`
	// HeadStart is set if Base was made before the task's wave. One that Waits gets no other.
	HeadStart *HeadStart `json:"head_start,omitempty"`
	Waits     bool       `json:"waits,omitempty"`
	// Returned is set once the task has failed its wave's exam.
	Returned bool `json:"returned,omitempty"`
	// BriefTokens is about how large the task's own part of its largest brief was.
	BriefTokens int       `json:"brief_tokens,omitempty"`
	Deferral    *Deferral `json:"deferral,omitempty"`
}

// Deferral is a person's reason to leave a task, or one that it needs, for later.
type Deferral struct {
	Task   plan.ID     `json:"task"`
	By     forge.Login `json:"by"`
	Reason string      `json:"reason"`
}

// Unfiled reports whether the task has yet to get its ticket, or the ticket its links.
func (t *Task) Unfiled() bool { return t.Ticket == 0 || t.Unlinked }

// Redo has a task written again, on top of the work of others.
func (r *Run) Redo(t *Task, after ...plan.ID) {
	if t.Work.Commit != "" {
		t.Previous = stack.Revision{Base: t.Base, Head: t.Work.Commit}
	}
	t.After = append(t.After, after...)
	slices.SortFunc(t.After, plan.ID.Compare)
	if first := r.Flow.FirstWriter(); t.Rounds[first] > 0 {
		t.At = first
	}
	t.After, t.Base, t.Work, t.HeadStart = slices.Compact(t.After), "", Work{}, nil
	t.Results, t.Findings, t.Points, t.Replies = nil, nil, nil, nil
}

// Work is what agents did to a checkout.
type Work struct {
	// Commit holds all of the work, and is empty if nothing changed. Tree and Lines describe it.
	Commit git.ID `json:"commit,omitempty"`
	Tree   git.ID `json:"tree,omitempty"`
	Lines  int    `json:"lines,omitempty"`

	Summary     string   `json:"summary,omitempty"`
	Assumptions []string `json:"assumptions,omitempty"`
	// Granted lists the files outside the task's scope that it changed for a reason.
	Granted []Grant `json:"granted,omitempty"`
	// Refused lists the hosts that the sandbox kept the agent from.
	Refused []string `json:"refused,omitempty"`
	Answers []Answer `json:"answers,omitempty"`
	Blocked string   `json:"blocked,omitempty"`

	Claims   []Claim     `json:"claims,omitempty"`
	Narrowed []Narrowing `json:"narrowed,omitempty"`
	// Tampering is what Commit does to existing tests, and to the files that the gates run on.
	Tampering []tamper.Item `json:"tampering,omitempty"`
}

// AnswerTo returns what the agent said about the point at an index, or nil.
func (w *Work) AnswerTo(index int) *Answer {
	if i := slices.IndexFunc(w.Answers, func(a Answer) bool { return a.Point == index+1 }); i >= 0 {
		return &w.Answers[i]
	}
	return nil
}

// Take adds a writer's work to the course.
func (c *Course) Take(more *Work) {
	w := &c.Work
	if more.Commit != "" {
		w.Commit, w.Tree, w.Lines, w.Tampering = more.Commit, more.Tree, more.Lines, more.Tampering
	}
	if len(c.Points) == 0 { // what was done about points is in the replies
		w.Summary = more.Summary
	}
	w.Assumptions, w.Granted = append(w.Assumptions, more.Assumptions...), append(w.Granted, more.Granted...)
	w.Claims, w.Narrowed = append(w.Claims, more.Claims...), append(w.Narrowed, more.Narrowed...)
	w.Refused = slices.Compact(slices.Sorted(slices.Values(append(w.Refused, more.Refused...))))
	for i, point := range c.Points {
		c.Replies = append(c.Replies, Reply{point, *cmp.Or(more.AnswerTo(i), &Answer{Changed: more.Commit != "", Text: more.Summary})})
	}
}

// Grant is leave to change a file, for a reason.
type Grant struct {
	Path   string `json:"path" jsonschema:"a file, a folder ending in / or a glob"`
	Reason string `json:"reason"`
}

// Covers reports whether the grant is for the file, and gives a reason.
func (g Grant) Covers(file string) bool {
	return strings.TrimSpace(g.Reason) != "" && plan.Covers([]string{g.Path}, file)
}

// Wave is a set of tasks that has been started.
type Wave struct {
	Number int `json:"number"`
	// The wave's course begins once its tasks are merged.
	Course
	// Merges holds the wave after each task that changed something, in order.
	Merges []Merge `json:"merges,omitempty"`
	// Built is set once the wave is in the stack, or has proved to be empty.
	Built bool `json:"built,omitempty"`
}

// Restart has the wave merged again, on a base that is empty until it is known.
func (w *Wave) Restart(base git.ID) { w.Course, w.Merges = Course{Base: base, Rounds: w.Rounds}, nil }

// Verifying is the course of the finished stack.
type Verifying struct {
	Course
	// Floor is the trunk commit below Base.
	Floor git.ID `json:"floor,omitempty"`
	// Placed counts the replies whose work has gone into the stack.
	Placed int `json:"placed,omitempty"`
	// Judgements holds the verifier's last on each criterion. The files that they cite are as they were in the tree Current.
	Judgements map[spec.CriterionID]Judgement `json:"judgements,omitempty"`
	Current    git.ID                         `json:"current,omitempty"`
	// Recorded is set once the spec and the decision are on their way into the stack.
	Recorded bool `json:"recorded,omitempty"`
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
	for _, tasks := range [][]*Task{r.Tasks, r.Deferred} {
		if i := slices.IndexFunc(tasks, func(t *Task) bool { return t.ID == id }); i >= 0 {
			return tasks[i]
		}
	}
	return nil
}

// Planned lists the tasks with those that are deferred, each after the ones that it needs.
func (r *Run) Planned() []*Task {
	return slices.SortedStableFunc(slices.Values(slices.Concat(r.Tasks, r.Deferred)), func(a, b *Task) int { return a.Wave - b.Wave })
}

// TasksOf lists the tasks of some waves.
func (r *Run) TasksOf(waves ...int) []*Task {
	return slices.DeleteFunc(slices.Clone(r.Tasks), func(t *Task) bool { return !slices.Contains(waves, t.Wave) })
}

// LastWave is the number of waves in the plan.
func (r *Run) LastWave() int {
	if len(r.Tasks) == 0 {
		return len(r.Waves)
	}
	return max(r.Tasks[len(r.Tasks)-1].Wave, len(r.Waves))
}

// NextWave is the first that has a task yet to be built, or 0.
func (r *Run) NextWave() int {
	if i := slices.IndexFunc(r.Tasks, func(t *Task) bool { return !r.Built(t) }); i >= 0 {
		return r.Tasks[i].Wave
	}
	return 0
}

// CurrentWave returns the wave that is being built, or nil.
func (r *Run) CurrentWave() *Wave {
	if n := len(r.Waves); n > 0 && !r.Waves[n-1].Built {
		return r.Waves[n-1]
	}
	return nil
}

// Built reports whether the task's wave is built.
func (r *Run) Built(t *Task) bool {
	return t.Deferral == nil && t.Wave <= len(r.Waves) && r.Waves[t.Wave-1].Built
}

// Idle reports whether the task is built and added nothing to its wave.
func (r *Run) Idle(t *Task) bool {
	return r.Built(t) && (r.Stack.Holding(t.Wave) == nil ||
		!slices.ContainsFunc(r.Waves[t.Wave-1].Merges, func(m Merge) bool { return m.Task == t.ID }))
}

// Landed returns the trunk commit that holds the task's work, if there is one.
func (r *Run) Landed(t *Task) git.ID {
	if l := r.Stack.Holding(t.Wave); l != nil && r.Built(t) && !r.Idle(t) {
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
