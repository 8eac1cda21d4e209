package run

// Cause is a kind of reason to wait for a person. Each has its wording in the report package.
type Cause string

// The causes.
const (
	HeldByLabel    Cause = "held-by-label"
	LabelRemoved   Cause = "label-removed"
	SpecChanged    Cause = "spec-changed"
	Faulted        Cause = "faulted"
	NoVerdict      Cause = "no-verdict"
	NoTestCommand  Cause = "no-test-command"
	NoPlan         Cause = "no-plan"
	RedTrunk       Cause = "red-trunk"
	TaskFailed     Cause = "task-failed"
	TaskBlocked    Cause = "task-blocked"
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
	// Subject names the task, label or pull request.
	Subject string `json:"subject,omitempty"`
	// Detail is a program's or a model's own words.
	Detail string `json:"detail,omitempty"`
}
