// Package run holds the state of one build of one issue.
//
// A Run records facts: what was asked, what agents and gates returned, and
// what is on the forge. What happens next, and whether the run is parked, is
// worked out from those facts each time, so a park lifts by itself when its
// cause ends. The types are stored as JSON, and their tags are the format.
package run

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/stack"
)

// ID names a run, also in the markers on what it writes.
type ID string

// NewID returns an ID that no other run has, in this database or another.
func NewID() ID { return ID(strings.ToLower(rand.Text()[:16])) }

// Run is one build of one issue.
type Run struct {
	ID ID `json:"id"`
	// Ordinal counts the issue's runs, from 1.
	Ordinal int `json:"ordinal"`
	// Earlier counts those of them that began to build.
	Earlier int   `json:"earlier,omitempty"`
	Issue   Issue `json:"issue"`
	// Since is the forge's time of the trigger. Nothing that the run wrote is older.
	Since time.Time `json:"since"`
	// Priority orders the queue, from 1 (first) to 4.
	Priority int `json:"priority"`
	// ByLabel is set if the run must stop when its label is taken off.
	ByLabel bool `json:"by_label,omitempty"`
	// Unattended runs need no approval of their plans.
	Unattended bool `json:"unattended,omitempty"`
	Approved   bool `json:"approved,omitempty"`
	SinglePR   bool `json:"single_pr,omitempty"`
	// PauseAfter is the last wave that is approved, if not all are.
	PauseAfter int `json:"pause_after,omitempty"`
	// DraftsSpec is set on a run that writes a spec for the issue, and builds nothing.
	DraftsSpec bool `json:"drafts_spec,omitempty"`
	// FlowName is the flow that was asked for. Flow is kept from the first set-up on.
	FlowName string     `json:"flow_name,omitempty"`
	Flow     *flow.Flow `json:"flow,omitempty"`
	Goal     Goal       `json:"goal,omitzero"`
	// Turns counts the rounds of repair that the run has begun by itself.
	Turns int `json:"turns,omitempty"`
	// BudgetUSD takes the place of the settings' cap, once a person has raised it.
	BudgetUSD float64    `json:"budget_usd,omitempty"`
	Overrides []Override `json:"overrides,omitempty"`

	// By is who asked for the run.
	By        forge.Login `json:"by,omitempty"`
	Extension *Extension  `json:"extension,omitempty"`

	Spec Spec `json:"spec"`
	// Dropped lists the criteria that were lost when the spec was frozen anew, from a text that no trusted user wrote.
	Dropped []Narrowing `json:"dropped,omitempty"`
	// Notes is what trusted users wrote after the spec was frozen, up to the last resume.
	Notes []Note `json:"notes,omitempty"`
	// Blockers lists the open issues that the run waits for.
	Blockers []Ref `json:"blockers,omitempty"`
	// Collisions were found when the plan was made. A run that Yields waits for those runs to end.
	Collisions []Collision `json:"collisions,omitempty"`
	Yields     bool        `json:"yields,omitempty"`

	// SetUp is set once Settings, Team, Guidance and the stack's trunk have been read.
	SetUp    bool              `json:"set_up,omitempty"`
	Settings config.Repository `json:"settings"`
	Team     Team              `json:"team,omitzero"`
	// Guidance is the repository's own advice to agents, from the default branch.
	Guidance string   `json:"guidance,omitempty"`
	Rules    Rulebook `json:"rules,omitzero"`
	// Start is the commit on which the spec is judged and planned. Origin is the first, on the trunk: there a proof must fail.
	Start  git.ID `json:"start,omitempty"`
	Origin git.ID `json:"origin,omitempty"`
	// OnRedTrunk is set once a person has chosen to build on a trunk that fails its gate.
	OnRedTrunk bool  `json:"on_red_trunk,omitempty"`
	TrunkGate  *Gate `json:"trunk_gate,omitempty"`

	Verdict   *Verdict  `json:"verdict,omitempty"`
	Planning  Planning  `json:"planning,omitzero"`
	Tasks     []*Task   `json:"tasks,omitempty"`
	Deferred  []*Task   `json:"deferred,omitempty"`
	Waves     []*Wave   `json:"waves,omitempty"`
	Verifying Verifying `json:"verifying,omitzero"`
	// Marks says how each criterion is shown, and Foreseen which tests and gate files the plans meant to change.
	Marks    map[Digest]Showing `json:"marks,omitempty"`
	Foreseen []Grant            `json:"foreseen,omitempty"`
	// Obsolete lists the tickets of a replaced plan that are still to be closed.
	Obsolete []forge.Number `json:"obsolete,omitempty"`

	Stack stack.Stack `json:"stack"`
	// Gates holds the result for each tree that was gated on its way into the stack, and for each floor, by its commit.
	Gates     map[git.ID]*Gate `json:"gates,omitempty"`
	Reviews   map[int]*Review  `json:"reviews,omitempty"`
	Fixes     []*Fix           `json:"fixes,omitempty"`
	Resolving Attempts         `json:"resolving,omitzero"`
	// FinalGate is that of the trunk, after the last layer.
	FinalGate *Gate `json:"final_gate,omitempty"`
	Seen      Seen  `json:"seen,omitzero"`
	// Consenting counts the tries of the reviewer who is asked about changes to tests.
	Consenting  Attempts     `json:"consenting,omitzero"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`

	// Hold is a person's request, by a label, that all work stop.
	Hold *Park `json:"hold,omitempty"`
	// NewSpec links to a spec that was posted after work had started.
	NewSpec string `json:"new_spec,omitempty"`
	// Fault is an error that trying again did not mend.
	Fault string `json:"fault,omitempty"`
	// Unreached is an error that the last look at the forge met, and that the next may not.
	Unreached string `json:"unreached,omitempty"`
	// FellBack lists the steps whose preferred model was unavailable. Halt says why no agent may start until a resume.
	FellBack []Step `json:"fell_back,omitempty"`
	Halt     *Park  `json:"halt,omitempty"`
	// Ending is how the run is to end. It has ended once Ended is set.
	Ending Ending    `json:"ending,omitempty"`
	Ended  time.Time `json:"ended,omitzero"`
	// Revivals counts the times that the run was taken up again after it had stopped.
	Revivals int `json:"revivals,omitempty"`

	// Phase, Parks and Running are what the conductor last concluded.
	Phase   Phase  `json:"phase"`
	Parks   []Park `json:"parks,omitempty"`
	Running []Step `json:"running,omitempty"`

	Shown Shown  `json:"shown,omitzero"`
	Trace []Span `json:"trace,omitempty"`
	Spent
	// Estimated is set if some of the cost is that of a model with no price.
	Estimated bool `json:"estimated,omitempty"`
	// PastDailyCap is set once a person has given the run a budget while it waited for the next day.
	PastDailyCap bool `json:"past_daily_cap,omitempty"`
}

// Issue is the issue that a run builds.
type Issue struct {
	Number forge.Number `json:"number"`
	Title  string       `json:"title"`
	URL    string       `json:"url"`
	// Epic is the issue that this one is a part of, if any.
	Epic *Ref `json:"epic,omitempty"`
}

// Ref names another issue. Repo is empty for the run's own repository.
type Ref struct {
	Repo   string       `json:"repo,omitempty"`
	Number forge.Number `json:"number"`
}

func (r Ref) String() string { return r.Repo + r.Number.String() }

// Phase says in a word where a run stands.
type Phase string

// The phases.
const (
	Waiting          Phase = "waiting"
	Judging          Phase = "checking the spec"
	Refused          Phase = "needs information"
	Drafting         Phase = "planning"
	AwaitingApproval Phase = "waiting for approval"
	Building         Phase = "building"
	Checking         Phase = "verifying"
	Proposing        Phase = "drafting a spec"
	InReview         Phase = "in review"
	Closing          Phase = "closing"
	Parked           Phase = "parked"
	Over             Phase = "over"
)

// Ending is how a run ends.
type Ending string

// The endings. Abandoned means that a person closed the issue.
const (
	Shipped   Ending = "done"
	Proposed  Ending = "spec drafted"
	Cancelled Ending = "cancelled"
	Abandoned Ending = "stopped"
)

// Shown records what the run has told people, so that it says each thing once.
type Shown struct {
	Status       forge.CommentID `json:"status,omitempty"`
	StatusDigest Digest          `json:"status_digest,omitempty"`
	// StatusAt is the time of its last edit, and Stretch names the work that was under way then.
	StatusAt time.Time `json:"status_at,omitzero"`
	Stretch  Digest    `json:"stretch,omitempty"`
	// Parks holds those that a person has been called for, while they last.
	Parks []Digest `json:"parks,omitempty"`
	// Phase is the last in which a person was called, for the spec of that Version.
	Phase   Phase `json:"phase,omitempty"`
	Version int   `json:"version,omitempty"`
	// Calls counts the comments that called for a person.
	Calls int `json:"calls,omitempty"`
}

// Live reports whether the run has yet to end. No run is not live.
func (r *Run) Live() bool { return r != nil && r.Ended.IsZero() }

// CalledOff reports whether a person has ended the run, or asked for that.
func (r *Run) CalledOff() bool { return r.Ending == Cancelled || r.Ending == Abandoned }

// MaxTurns is the most rounds of repair that the run may begin between resumes.
func (r *Run) MaxTurns() int { return cmp.Or(r.Goal.MaxTurns, DefaultTurns) }

// OnePull reports whether all waves go into one pull request.
func (r *Run) OnePull() bool { return r.SinglePR || r.Settings.SinglePR }

// Started reports whether any task has started.
func (r *Run) Started() bool { return len(r.Waves) > 0 }

// Passed reports whether the tree has passed the gate.
func (r *Run) Passed(tree git.ID) bool { return r.Gates[tree] != nil && r.Gates[tree].Passed() }

// Title shapes a commit's subject or a pull request's title by the repository's template.
func (r *Run) Title(kind ChangeType, description string) string {
	return strings.NewReplacer(
		"{type}", string(kind), "{description}", strings.Join(strings.Fields(description), " "), "{issue}", r.Issue.Number.String(),
	).Replace(r.Settings.Title)
}
