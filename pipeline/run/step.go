package run

import (
	"fmt"
	"slices"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
)

// Step is one agent call or gate. Equal steps do the same work, so a step that
// is wanted again while it runs is not started twice.
type Step struct {
	Call
	// Subject is the task, fix, wave or tree that the step is about.
	Subject string `json:"subject,omitempty"`
	Round   int    `json:"round,omitempty"`
	Base    git.ID `json:"base"`
	// Input is a digest of whatever else would change the step's result.
	Input Digest `json:"input,omitempty"`
	// Fallback has the tier's second model do the step.
	Fallback bool `json:"fallback,omitempty"`
}

// Key identifies the step in its run.
func (s Step) Key() Digest {
	return DigestOf(string(s.Stage), s.Subject, fmt.Sprint(s.Item, s.Round, s.Fallback), string(s.Base), string(s.Input))
}

// Attempts returns the count of failures for an agent's step that is the bot's own, or nil.
func (r *Run) Attempts(step Step) *Attempts {
	switch id := plan.ID(step.Subject); step.Stage {
	case flow.Split:
		if r.Planning.Splits[id] == nil {
			put(&r.Planning.Splits, id, &Attempts{})
		}
		return r.Planning.Splits[id]
	case flow.Fix:
		return &r.Fix(step.Subject).Attempts
	case flow.Resolve:
		return &r.Resolving
	case flow.TestChanges:
		return &r.Consenting
	default:
		return nil
	}
}

// Excuse is what kept an agent from its work.
type Excuse string

// The excuses. CapSpent is the run's cap or the day's.
const (
	ModelDown  Excuse = "model-down"
	KeyRefused Excuse = "key-refused"
	CallSpent  Excuse = "call-spent"
	CapSpent   Excuse = "cap-spent"
)

// Outcome is what a step came to. Which fields are set depends on its stage.
type Outcome struct {
	// Failure says why the step has no result that can be used.
	Failure string `json:"failure,omitempty"`
	// Excuse is set if that is no fault of the work, and so uses up no try.
	Excuse Excuse `json:"excuse,omitempty"`

	Casting     Casting       `json:"casting,omitzero"`
	Started     time.Time     `json:"started"`
	Duration    time.Duration `json:"duration"`
	Tokens      int64         `json:"tokens,omitempty"`
	CostUSD     float64       `json:"cost_usd,omitempty"`
	Estimated   bool          `json:"estimated,omitempty"`
	BriefTokens int           `json:"brief_tokens,omitempty"`

	Verdict    *Verdict    `json:"verdict,omitempty"`
	Draft      *Draft      `json:"draft,omitempty"`
	Proposal   *Proposal   `json:"proposal,omitempty"`
	Parts      []plan.Task `json:"parts,omitempty"`
	Work       *Work       `json:"work,omitempty"`
	Document   string      `json:"document,omitempty"`
	Findings   []Finding   `json:"findings,omitempty"`
	Points     []Point     `json:"points,omitempty"`
	Gate       *Gate       `json:"gate,omitempty"`
	Seen       Seen        `json:"seen,omitzero"`
	Judgements []Judgement `json:"judgements,omitempty"`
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
	// Tests is how many passed, if the output says.
	Tests int `json:"tests,omitempty"`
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
