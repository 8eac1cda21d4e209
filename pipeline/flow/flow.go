// Package flow says which roles and gates work on a run, and where failures go.
//
// A flow hangs a small graph of stages on each of four points. A piece of work
// walks its point's graph: a stage that passes hands it on, and one that fails
// sends it back until the stage's retries run out. Loading a flow proves that
// every walk ends, has the artifacts that it needs, and cannot get round a gate.
package flow

import (
	"slices"

	"wavestack/config"
	"wavestack/pipeline/plan"
)

// Point is a place in a run where stages hang.
type Point string

// The points.
const (
	Planning      Point = "planning"
	EachTask      Point = "each_task"
	EachWave      Point = "each_wave"
	FinishedStack Point = "finished_stack"
)

// Points lists them in the order in which a run meets them.
var Points = []Point{Planning, EachTask, EachWave, FinishedStack}

// Name names a stage.
type Name string

// The two ends of a walk.
const (
	Done     Name = "done"
	Escalate Name = "escalate"
)

// Planning starts and ends with these stages.
const (
	Readiness Name = "readiness"
	Plan      Name = "plan"
)

// These steps are the bot's own, in every flow.
const (
	Split     Name = "split"
	Fix       Name = "fix"
	Resolve   Name = "resolve"
	TrunkGate Name = "trunk-gate"
	Gate      Name = "gate"
	Blame     Name = "blame"
	FinalGate Name = "final-gate"
)

var reserved = []Name{Done, Escalate, Split, Fix, Resolve, TrunkGate, Gate, Blame, FinalGate}

// Artifact names a text that one stage produces for later ones.
type Artifact string

// Job is what a stage does, and so what it must answer.
type Job string

// A role's job follows from its stage's name, its access, and whether it produces an artifact.
const (
	Judging   Job = "readiness"
	Drafting  Job = "plan"
	Writing   Job = "write"
	Reviewing Job = "review"
	Authoring Job = "document"
	Composing Job = "spec"
)

// The gates.
const (
	// Checks is the repository's set-up, test and lint commands.
	Checks Job = "checks"
	// Red passes if the repository's test command fails.
	Red       Job = "red"
	Command   Job = "command"
	FirstLine Job = "first-line"
	Fits      Job = "schema"
)

var gates = []Job{Checks, Red, Command, FirstLine, Fits}

// Stage is one row of a flow.
type Stage struct {
	Name Name `json:"name" yaml:"stage"`

	Role plan.Role `json:"role,omitempty" yaml:"role"`
	// Tier takes the place of the role's own.
	Tier config.Tier `json:"tier,omitempty" yaml:"tier"`
	// Assigned lets the role that the planner gave a task take this one's place.
	Assigned bool `json:"assigned,omitempty" yaml:"assigned"`
	// Advises has the readiness stage also weigh the feature against the project.
	Advises bool `json:"advises,omitempty" yaml:"advises"`
	// Beside runs the stage at the same time as another, whose edges it shares.
	Beside Name `json:"beside,omitempty" yaml:"beside"`
	// ForEach calls the role once for each of the first AtMost list items in an artifact.
	ForEach Artifact `json:"for_each,omitempty" yaml:"for_each"`
	AtMost  int      `json:"at_most,omitempty" yaml:"at_most"`
	// OverLines leaves out a review unless the change is larger.
	OverLines int `json:"over_lines,omitempty" yaml:"over_lines"`

	Gate     Job      `json:"gate,omitempty" yaml:"gate"`
	Command  string   `json:"command,omitempty" yaml:"command"`
	Artifact Artifact `json:"artifact,omitempty" yaml:"artifact"`
	Pattern  string   `json:"pattern,omitempty" yaml:"pattern"`
	Schema   Schema   `json:"schema,omitempty" yaml:"schema"`

	// The artifacts in Includes are pasted into the brief. Those in Names are files that it points to.
	Includes []Artifact `json:"includes,omitempty" yaml:"includes"`
	Names    []Artifact `json:"names,omitempty" yaml:"names"`
	Produces Artifact   `json:"produces,omitempty" yaml:"produces"`

	OnSuccess   Name `json:"on_success,omitempty" yaml:"on_success"`
	OnFailure   Name `json:"on_failure,omitempty" yaml:"on_failure"`
	Retries     int  `json:"retries,omitempty" yaml:"retries"`
	OnExhausted Name `json:"on_exhausted,omitempty" yaml:"on_exhausted"`

	// Loading works out the rest.
	Point Point `json:"point" yaml:"-"`
	Job   Job   `json:"job" yaml:"-"`
	// Charged is the stage whose retries a failure uses up: this one, or the producer of the artifact that it checks.
	Charged Name `json:"charged,omitempty" yaml:"-"`
	// Offered holds what the stages before produce and nobody requires. It is included if it is there.
	Offered []Artifact `json:"offered,omitempty" yaml:"-"`
}

// requires lists the artifacts without which the stage cannot run.
func (s *Stage) requires() []Artifact {
	all := slices.Concat(s.Includes, s.Names, []Artifact{s.ForEach, s.Artifact})
	return slices.DeleteFunc(all, func(a Artifact) bool { return a == "" })
}

// Flow is a loaded flow. Each point is entered at its first stage.
type Flow struct {
	Name   string   `json:"name"`
	Stages []*Stage `json:"stages"`
}

// Stage returns the stage with that name, or nil.
func (f *Flow) Stage(name Name) *Stage {
	return f.find(func(s *Stage) bool { return s.Name == name })
}

// Producer returns the stage that produces an artifact, or nil.
func (f *Flow) Producer(a Artifact) *Stage {
	return f.find(func(s *Stage) bool { return s.Produces == a })
}

func (f *Flow) find(wanted func(*Stage) bool) *Stage {
	if f == nil {
		return nil
	}
	if i := slices.IndexFunc(f.Stages, wanted); i >= 0 {
		return f.Stages[i]
	}
	return nil
}

// Has reports whether any stage does the job.
func (f *Flow) Has(job Job) bool { return f.find(func(s *Stage) bool { return s.Job == job }) != nil }

// Group lists a stage and those that run beside it.
func (f *Flow) Group(name Name) []*Stage {
	return slices.DeleteFunc(slices.Clone(f.Stages), func(s *Stage) bool { return s.Name != name && s.Beside != name })
}

// Entry is where a point's walks begin.
func (f *Flow) Entry(p Point) Name {
	if s := f.find(func(s *Stage) bool { return s.Point == p && s.Beside == "" }); s != nil {
		return s.Name
	}
	return Done
}

// path lists the stages that a walk meets from one on, if none fails.
func (f *Flow) path(from Name) []*Stage {
	var stages []*Stage
	for s := f.Stage(from); s != nil && !slices.Contains(stages, s); s = f.Stage(s.OnSuccess) {
		stages = append(stages, s)
	}
	return stages
}

// FirstWriter is the stage from which a task is done again.
func (f *Flow) FirstWriter() Name {
	for _, s := range f.path(f.Entry(EachTask)) {
		if s.Job == Writing {
			return s.Name
		}
	}
	return ""
}

// Position counts a stage among the agents' stages of a run in which nothing
// fails. One that handles a failure has the number of the stage that failed.
func (f *Flow) Position(name Name) (n, of int) {
	for _, point := range Points {
		for _, s := range f.path(f.Entry(point)) {
			if s.Role == "" {
				continue
			}
			of++
			handles := slices.ContainsFunc(f.path(s.OnFailure), func(h *Stage) bool { return h.Name == name })
			if slices.Contains(f.Group(s.Name), f.Stage(name)) || (n == 0 && handles) {
				n = of
			}
		}
	}
	return n, of
}

// Calls counts the agents that work at a point if no stage fails.
func (f *Flow) Calls(p Point) (calls int) {
	for _, s := range f.path(f.Entry(p)) {
		if s.Role != "" {
			calls += len(f.Group(s.Name))
		}
	}
	return calls
}

// LeftOut names the safeguards of the standard flow that this one lacks.
func (f *Flow) LeftOut() []string {
	reviews := func(role plan.Role) func(*Stage) bool {
		return func(s *Stage) bool { return s.Role == role && s.Point != FinishedStack }
	}
	var missing []string
	for _, safeguard := range []struct {
		name string
		is   func(*Stage) bool
	}{
		{"the advisor", func(s *Stage) bool { return s.Advises }},
		{"code review", reviews("code-reviewer")},
		{"security review", reviews("security-reviewer")},
		{"QA", func(s *Stage) bool { return s.Role == "qa" }},
	} {
		if f.find(safeguard.is) == nil {
			missing = append(missing, safeguard.name)
		}
	}
	return missing
}
