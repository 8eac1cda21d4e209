package report

import "wavestack/pipeline/run"

// Reply names a short answer to a command, in templates/replies.md.
type Reply string

// The replies.
const (
	Untrusted      Reply = "untrusted"
	Unproven       Reply = "unproven"
	EditedCommand  Reply = "edited-command"
	BadCommand     Reply = "bad-command"
	Declined       Reply = "declined"
	Failed         Reply = "failed"
	OnTicket       Reply = "on-ticket"
	OnOtherPull    Reply = "on-other-pull"
	IssueClosed    Reply = "issue-closed"
	Stopped        Reply = "stopped"
	Held           Reply = "held"
	NoRun          Reply = "no-run"
	AlreadyRunning Reply = "already-running"
	Restarted      Reply = "restarted"
	Approved       Reply = "approved"
	NothingToAllow Reply = "nothing-to-approve"
	Overruled      Reply = "overruled"
	NothingToAwait Reply = "nothing-to-await"
	NoLongerYields Reply = "no-longer-yields"
	Skipped        Reply = "skipped"
	StillDrafting  Reply = "still-drafting"
	Resumed        Reply = "resumed"
	NotParked      Reply = "not-parked"
	Replanning     Reply = "replanning"
	Cancelling     Reply = "cancelling"
	FixElsewhere   Reply = "fix-elsewhere"
	NothingToFix   Reply = "nothing-to-fix"
	Fixing         Reply = "fixing"
	NotShipped     Reply = "not-shipped"
	ScopeCreep     Reply = "scope-creep"
	Extending      Reply = "extending"
	KeepsItsSpec   Reply = "keeps-its-spec"
	Summary        Reply = "summary"
)

// Text words the reply. What detail holds depends on the reply, and most need no run.
func (reply Reply) Text(r *run.Run, detail string) string {
	// A reply may go on a pull request, where a comment's keywords count too.
	return defuse(render(string(reply), struct {
		View   view
		Detail string
	}{view{Run: r}, detail}))
}

// Usage is one line of help.
type Usage struct{ Command, Does string }

// Help lists the commands.
func Help(commands []Usage) string { return render("help", commands) }
