package run

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/stack"
)

// Course is the way of the plan, a task, a wave or the finished stack through its stages.
type Course struct {
	flow.Walk
	// Base is the commit that the work started from, and Work all that was done to it since.
	Base git.ID `json:"base,omitempty"`
	Work Work   `json:"work,omitzero"`
	// Rounds counts the visits to each stage that have ended, and Results holds the calls of this one.
	Rounds  map[flow.Name]int `json:"rounds,omitempty"`
	Results []Result          `json:"results,omitempty"`

	Artifacts map[flow.Artifact]string `json:"artifacts,omitempty"`
	// Findings holds those of each review's last round.
	Findings []Finding `json:"findings,omitempty"`
	// Points is what a review or a gate has sent the work back for, and Replies what writers did about earlier ones.
	Points  []Point `json:"points,omitempty"`
	Replies []Reply `json:"replies,omitempty"`

	// Failure says why the last try could not be used, and Previous is its work.
	Failure  string         `json:"failure,omitempty"`
	Previous stack.Revision `json:"previous,omitzero"`
	// Blocked is a writer's question for a person.
	Blocked string `json:"blocked,omitempty"`
}

// Call is one agent call or command of a visit. Item counts from 1 in a stage that has several.
type Call struct {
	Stage flow.Name `json:"stage"`
	Item  int       `json:"item,omitempty"`
}

// Result is what a call came to. A Failure gives no verdict on the work.
type Result struct {
	Call
	Failure  string    `json:"failure,omitempty"`
	Document string    `json:"document,omitempty"`
	Findings []Finding `json:"findings,omitempty"`
	// Points is what a gate objects to.
	Points []Point `json:"points,omitempty"`
}

// Reply is a writer's word on a point that it was sent.
type Reply struct {
	Point  Point  `json:"point"`
	Answer Answer `json:"answer"`
}

// Head is the commit that holds the work so far.
func (c *Course) Head() git.ID { return cmp.Or(c.Work.Commit, c.Base) }

// GateKey is what the result of the repository's commands on Head is kept under.
func (c *Course) GateKey() git.ID { return cmp.Or(c.Work.Tree, c.Head()) }

// Stuck reports whether the course needs a person.
func (c *Course) Stuck() bool { return c.Escalated() || c.Blocked != "" || c.Unreadable() != nil }

// Misses lists the results of a call in this visit that could not be used.
func (c *Course) Misses(call Call) []Result {
	return slices.DeleteFunc(slices.Clone(c.Results), func(r Result) bool { return r.Call != call || r.Failure == "" })
}

// Unreadable returns the last try of a review that has given no verdict in all its tries, or nil.
func (c *Course) Unreadable() *Result {
	for _, result := range c.Results {
		if misses := c.Misses(result.Call); len(misses) >= Tries {
			return &misses[len(misses)-1]
		}
	}
	return nil
}

// Course returns the course at a point. The subject names the task or the wave.
func (r *Run) Course(point flow.Point, subject string) *Course {
	switch point {
	case flow.EachTask:
		return &r.Task(plan.ID(subject)).Course
	case flow.EachWave:
		number, _ := strconv.Atoi(subject) // the conductor wrote it
		return &r.Waves[number-1].Course
	case flow.FinishedStack:
		return &r.Verifying.Course
	default:
		return &r.Planning.Course
	}
}

// CourseOf returns the course that a step belongs to, or nil for a step that is the bot's own.
func (r *Run) CourseOf(step Step) *Course {
	if stage := r.Flow.Stage(step.Stage); stage != nil {
		return r.Course(stage.Point, step.Subject)
	}
	return nil
}

// Courses lists all that have begun.
func (r *Run) Courses() []*Course {
	courses := []*Course{&r.Planning.Course}
	for _, t := range r.Tasks {
		courses = append(courses, &t.Course)
	}
	for _, w := range r.Waves {
		courses = append(courses, &w.Course)
	}
	return slices.DeleteFunc(append(courses, &r.Verifying.Course), func(c *Course) bool { return c.At == "" })
}

// Artifact returns an artifact as a course sees it. One that several tasks or waves produced comes in parts.
func (r *Run) Artifact(c *Course, name flow.Artifact) string {
	point, own := r.Flow.Producer(name).Point, c.Artifacts[name]
	if point == r.Flow.Stage(c.At).Point {
		return own
	}
	var parts []string
	for _, t := range r.Tasks {
		if text := t.Artifacts[name]; text != "" && (c == &r.Verifying.Course || (t.Wave <= len(r.Waves) && c == &r.Waves[t.Wave-1].Course)) {
			parts = append(parts, fmt.Sprintf("Task %s:\n%s", t.ID, text))
		}
	}
	for _, w := range r.Waves {
		if text := w.Artifacts[name]; text != "" {
			parts = append(parts, fmt.Sprintf("Wave %d:\n%s", w.Number, text))
		}
	}
	return cmp.Or(r.Planning.Artifacts[name], strings.Join(parts, "\n\n"))
}

// Pending lists the calls of the course's present visit that have yet to be made.
func (r *Run) Pending(c *Course) []Call {
	var calls []Call
	for _, stage := range r.Flow.Group(c.At) {
		switch {
		case stage.ForEach != "":
			for i := range stage.Items(r.Artifact(c, stage.ForEach)) {
				calls = append(calls, Call{stage.Name, i + 1})
			}
		case stage.OverLines == 0 || c.Work.Lines > stage.OverLines:
			calls = append(calls, Call{Stage: stage.Name})
		}
	}
	return slices.DeleteFunc(calls, func(call Call) bool {
		misses := len(c.Misses(call))
		answered := slices.ContainsFunc(c.Results, func(result Result) bool { return result.Call == call && result.Failure == "" })
		// A review that cannot be read is no reason to send the work back, so it is asked again.
		return answered || misses >= Tries || (misses > 0 && r.Flow.Stage(call.Stage).Job != flow.Reviewing)
	})
}
