package run

import "wavestack/pipeline/flow"

// Cause is a kind of reason to wait for a person. Each has its wording in the report package.
type Cause string

// The causes.
const (
	HeldByLabel    Cause = "held-by-label"
	LabelRemoved   Cause = "label-removed"
	IssueEdited    Cause = "issue-edited"
	NoCopy         Cause = "no-copy"
	SpecEdited     Cause = "spec-edited"
	SpecChanged    Cause = "spec-changed"
	Faulted        Cause = "faulted"
	Unreached      Cause = "unreached"
	NoModel        Cause = "no-model"
	OverBudget     Cause = "over-budget"
	OverDailyCap   Cause = "over-daily-cap"
	CallTooDear    Cause = "call-too-dear"
	OutOfTurns     Cause = "out-of-turns"
	Advised        Cause = "advised"
	UnknownRole    Cause = "unknown-role"
	NoTestCommand  Cause = "no-test-command"
	RedTrunk       Cause = "red-trunk"
	StageFailed    Cause = "stage-failed"
	StageBlocked   Cause = "stage-blocked"
	Blockers       Cause = "blockers"
	Unreadable     Cause = "unreadable"
	RuleBroken     Cause = "rule-broken"
	Narrowed       Cause = "narrowed"
	NoConsent      Cause = "no-consent"
	Questioned     Cause = "questioned"
	NothingChanged Cause = "nothing-changed"
	PullClosed     Cause = "pull-closed"
	Unresolved     Cause = "unresolved"
	RedLayer       Cause = "red-layer"
	RedFloor       Cause = "red-floor"
	RedChecks      Cause = "red-checks"
	FixFailed      Cause = "fix-failed"
	TooManyRounds  Cause = "too-many-rounds"
	RedLanding     Cause = "red-landing"
)

// Park is one reason why a run waits for a person.
type Park struct {
	Cause Cause `json:"cause"`
	// Stage is set if a course is stuck, at Point.
	Stage flow.Name  `json:"stage,omitempty"`
	Point flow.Point `json:"point,omitempty"`
	// Subject names the task, wave, label or pull request.
	Subject string `json:"subject,omitempty"`
	// Detail is a program's or a model's own words.
	Detail string `json:"detail,omitempty"`
}
