package run

import (
	"slices"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
)

// Conclusion says in a word what a step came to.
type Conclusion string

// The conclusions. A step that ended after the run had moved on is discarded.
const (
	Passed      Conclusion = "passed"
	Objected    Conclusion = "objected"
	Failed      Conclusion = "failed"
	Asked       Conclusion = "blocked"
	Unavailable Conclusion = "model unavailable"
	Capped      Conclusion = "stopped at a cap"
	Discarded   Conclusion = "discarded"
)

// Span is one finished step. Its tags are also the format in which a trace is exported.
type Span struct {
	Stage   flow.Name `json:"stage"`
	Subject string    `json:"subject,omitempty"`
	Round   int       `json:"round,omitempty"`
	Commit  git.ID    `json:"commit,omitempty"`
	Casting
	Verdict Conclusion `json:"verdict"`
	Failure string     `json:"failure,omitempty"`
	// Commands is what a gate ran.
	Commands []string  `json:"commands,omitempty"`
	Findings []Finding `json:"findings,omitempty"`

	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Tokens  int64     `json:"tokens,omitempty"`
	CostUSD float64   `json:"cost_usd,omitempty"`
}

// Span describes the outcome of a step.
func (o Outcome) Span(step Step) Span {
	span := Span{
		Stage: step.Stage, Subject: step.Subject, Round: step.Round, Commit: step.Base, Casting: o.Casting, Verdict: Passed,
		Findings: o.Findings, Started: o.Started, Tokens: o.Tokens, CostUSD: o.CostUSD, Failure: o.Failure,
		// Duration.Seconds adds two floats, and so gives 1.8940000000000001.
		Seconds: float64(o.Duration.Round(time.Millisecond).Milliseconds()) / 1000,
	}
	if step.Stage == flow.Gate { // its subject is only a tree's hash
		span.Subject = ""
	}
	if o.Gate != nil {
		for _, check := range o.Gate.Checks {
			span.Commands = append(span.Commands, check.Command)
		}
	}
	for _, e := range o.Seen.Proofs {
		span.Commands = append(span.Commands, e.Command)
	}
	if len(o.Seen.Proofs) > 0 {
		span.Commands = slices.Compact(slices.Sorted(slices.Values(span.Commands)))
	}
	switch {
	case o.Excuse == ModelDown:
		span.Verdict = Unavailable
	case o.Excuse == CallSpent || o.Excuse == CapSpent:
		span.Verdict = Capped
	case o.Failure != "":
		span.Verdict = Failed
	case o.Work != nil && o.Work.Blocked != "":
		span.Verdict = Asked
	case len(o.Points) > 0, o.Seen.failed(), slices.ContainsFunc(o.Findings, func(f Finding) bool { return f.Severity == Blocker }),
		o.Gate != nil && !o.Gate.Passed() && step.Round == 0,
		o.Verdict != nil && (len(o.Verdict.Gaps) > 0 || o.Verdict.Advice.Stops()):
		span.Verdict = Objected
	}
	return span
}
