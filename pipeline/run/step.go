package run

import (
	"slices"
	"strconv"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
)

// Stage is a kind of step.
type Stage string

// The stages in which an agent works.
const (
	StageReadiness Stage = "readiness"
	StagePlan      Stage = "plan"
	StageSplit     Stage = "split"
	StageTask      Stage = "task"
	StageFix       Stage = "fix"
	StageResolve   Stage = "resolve"
)

// The stages in which the bot runs the repository's own commands.
const (
	StageTrunkGate Stage = "trunk-gate"
	StageGate      Stage = "gate"
	StageBlame     Stage = "blame"
	StageFinalGate Stage = "final-gate"
)

// Step is one agent call or gate. Equal steps do the same work, so a step that
// is wanted again while it runs is not started twice.
type Step struct {
	Stage Stage `json:"stage"`
	// Subject is the task, fix, wave or tree that the step is about.
	Subject string `json:"subject,omitempty"`
	Round   int    `json:"round,omitempty"`
	Base    git.ID `json:"base"`
	// Input is a digest of whatever else would change the step's result.
	Input Digest `json:"input,omitempty"`
}

// Key identifies the step in its run.
func (s Step) Key() Digest {
	return DigestOf(string(s.Stage), s.Subject, strconv.Itoa(s.Round), string(s.Base), string(s.Input))
}

// Attempts returns the count of failures for a step in which an agent works.
func (r *Run) Attempts(step Step) *Attempts {
	id := plan.ID(step.Subject)
	switch step.Stage {
	case StageReadiness:
		return &r.Judging
	case StagePlan:
		return &r.Planning.Attempts
	case StageSplit:
		if r.Planning.Splits == nil {
			r.Planning.Splits = map[plan.ID]*Attempts{}
		}
		if r.Planning.Splits[id] == nil {
			r.Planning.Splits[id] = &Attempts{}
		}
		return r.Planning.Splits[id]
	case StageTask:
		return &r.Task(id).Attempts
	case StageFix:
		return &r.Fix(step.Subject).Attempts
	case StageResolve:
		return &r.Resolving
	default:
		return nil
	}
}

// Outcome is what a step came to. Which fields are set depends on its stage.
type Outcome struct {
	// Failure says why the step has no result that can be used.
	Failure  string        `json:"failure,omitempty"`
	Duration time.Duration `json:"duration"`
	CostUSD  float64       `json:"cost_usd,omitempty"`

	Verdict *Verdict    `json:"verdict,omitempty"`
	Draft   *Draft      `json:"draft,omitempty"`
	Parts   []plan.Task `json:"parts,omitempty"`
	Work    *Work       `json:"work,omitempty"`
	Gate    *Gate       `json:"gate,omitempty"`
	// Culprit is the task whose merge turned Gate red.
	Culprit plan.ID `json:"culprit,omitempty"`
}

// Gate is the result of the repository's commands in a clean checkout of one commit.
type Gate struct {
	Commit git.ID  `json:"commit"`
	Checks []Check `json:"checks"`
	// Flaky is the check that failed the first time, if all passed the second.
	Flaky *Check `json:"flaky,omitempty"`
}

// Check is one command of a gate.
type Check struct {
	Command string `json:"command"`
	// Failure says how the command failed, and Output is the end of what it printed then.
	Failure string `json:"failure,omitempty"`
	Output  string `json:"output,omitempty"`
}

// Failed returns the check that failed, or nil.
func (g *Gate) Failed() *Check {
	if i := slices.IndexFunc(g.Checks, func(c Check) bool { return c.Failure != "" }); i >= 0 {
		return &g.Checks[i]
	}
	return nil
}

// Passed reports whether every check passed.
func (g *Gate) Passed() bool { return g.Failed() == nil }

// String describes a failed check, with its output.
func (c *Check) String() string { return c.Command + ": " + c.Failure + "\n\n" + c.Output }
