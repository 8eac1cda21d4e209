// Package proof decides what a test run shows about a criterion.
//
// An agent makes a Claim: this command, with these test files, shows that
// criterion. The bot runs the command with the change, and on the base commit
// with only the tests added. Read turns each run's output into an Outcome, and
// Judge turns the two into a Verdict. This package runs nothing itself.
package proof

import (
	"cmp"
	"fmt"
	"strings"

	"wavestack/internal/git"
	"wavestack/internal/markdown"
	"wavestack/pipeline/spec"
)

// Claim is an agent's word on how to show that a criterion is met.
type Claim struct {
	Criterion spec.CriterionID `json:"criterion" jsonschema:"the criterion's id, such as AC-1"`
	Command   string           `json:"command" jsonschema:"a shell command, run from the repository's root, that runs only this criterion's tests: it must fail without your change and pass with it"`
	Files     []string         `json:"files,omitempty" jsonschema:"the test files behind the command, with the test helpers that they need, and no product code"`
}

// Evidence is what the bot saw when it tried a claim.
type Evidence struct {
	Claim
	// Kept marks a criterion that need only keep passing.
	Kept bool `json:"kept,omitempty"`
	// Base is the commit without the change, and Commit the one with it.
	Base   git.ID `json:"base"`
	Commit git.ID `json:"commit"`
	// Without and With are zero if the verdict was clear before that run.
	Without Outcome `json:"without,omitzero"`
	With    Outcome `json:"with,omitzero"`
	Verdict Verdict `json:"verdict"`
	// Reason is one sentence on why the verdict is Weak or Refused.
	Reason string `json:"reason,omitempty"`
}

// Refusal says why the evidence does not hold, with the output that shows it.
func (e Evidence) Refusal() string {
	return strings.TrimSpace(fmt.Sprintf("The proof of %s, %s, was refused. %s\n%s", e.Criterion, markdown.Code(e.Command), e.Reason, cmp.Or(e.With.Output, e.Without.Output)))
}

// Verdict says how much a claim showed.
type Verdict string

const (
	// Proved tests fail without the change, and pass with it.
	Proved Verdict = "proved"
	// Weak tests pass, but no run shows that they can fail. A verifier must rule on them.
	Weak Verdict = "weak"
	// StillPasses is the best that a kept criterion can get.
	StillPasses Verdict = "still-passes"
	// Refused claims show nothing, and go back to the agent.
	Refused Verdict = "refused"
)

// Holds reports whether the claim was tried and not refused.
func (v Verdict) Holds() bool { return v == Proved || v == Weak || v == StillPasses }

// Outcome is one run of a command.
type Outcome struct {
	// Commit is what was checked out. Without the change, it is the base with the tests added.
	Commit git.ID `json:"commit,omitempty"`
	Result Result `json:"result"`
	// Counts are zero if the output gives none.
	Counts Counts `json:"counts,omitzero"`
	// Reported is set if the output is that of a test runner.
	Reported bool `json:"reported,omitempty"`
	// Output is the end of what was printed, unless the run passed.
	Output string `json:"output,omitempty"`
}

// Result says how a run ended, in words that fit a table's cell.
type Result string

// The results. Unbuilt is also a test that stops at a name or a file that is not there.
const (
	Passed   Result = "passes"
	Failed   Result = "fails"
	Unbuilt  Result = "does not build"
	NoTests  Result = "runs no test"
	Aborted  Result = "fails outside its tests"
	NoSetup  Result = "cannot be set up"
	TimedOut Result = "times out"
)

// Counts are numbers of tests.
type Counts struct {
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
}

// String gives "3 passed, 1 skipped", or nothing if there are no counts.
func (c Counts) String() string {
	if c == (Counts{}) {
		return ""
	}
	text := fmt.Sprintf("%d passed", c.Passed)
	if c.Failed > 0 {
		text += fmt.Sprintf(", %d failed", c.Failed)
	}
	if c.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", c.Skipped)
	}
	return text
}

func (c Counts) plus(d Counts) Counts {
	return Counts{c.Passed + d.Passed, c.Failed + d.Failed, c.Skipped + d.Skipped}
}
