package forge

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"wavestack/internal/git"
)

// Number identifies an issue or a pull request in its repository.
type Number int64

func (n Number) String() string { return "#" + strconv.FormatInt(int64(n), 10) }

// Login is a user's name.
type Login string

// Is compares logins as forges do, without regard to letter case.
func (l Login) Is(other Login) bool { return strings.EqualFold(string(l), string(other)) }

// User is an account.
type User struct {
	Login Login
	Email string
	// Bot is set where the forge itself says that no person is behind the account.
	Bot bool
	// Shared is set on the bot's own account if a person may be using it too.
	Shared bool
}

// Access is what a forge can tell about a user's right to write code.
type Access int

// The answers. With AccessUnknown the bot's account cannot see enough to tell.
const (
	CannotWrite Access = iota
	CanWrite
	AccessUnknown
)

// Info describes a repository.
type Info struct {
	URL           string
	DefaultBranch string
}

// Issue is an issue or a pull request.
type Issue struct {
	Repo        string
	Number      Number
	Title, Body string
	Author      User
	Labels      []string
	Open        bool
	IsPull      bool
	URL         string
	Updated     time.Time
	History     History
}

// HasLabel reports whether the issue carries the label, in any letter case.
func (i Issue) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// CommentID identifies a comment in its repository.
type CommentID int64

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID      CommentID
	Author  User
	Body    string
	URL     string
	Created time.Time
	Edited  bool
	History History
}

// Label is a label, with what it takes to create it.
type Label struct {
	Name, Color, Description string
}

// Labelling is the adding of a label to an issue.
type Labelling struct {
	ID    int64
	Label string
	By    User
	At    time.Time
}

// PullState says what has become of a pull request.
type PullState string

// The states. Merged means merged into its base, which need not be the trunk.
const (
	PullOpen   PullState = "open"
	PullClosed PullState = "closed"
	PullMerged PullState = "merged"
)

// Pull is a pull request.
type Pull struct {
	Number      Number    `json:"number"`
	URL         string    `json:"url"`
	State       PullState `json:"state"`
	Head        string    `json:"head,omitempty"`
	Base        string    `json:"base"`
	MergeCommit git.ID    `json:"merge_commit,omitempty"`
	Author      Login     `json:"author,omitempty"`
	MergedBy    Login     `json:"merged_by,omitempty"`
	// Stacked is set in a native stack, where the forge itself restacks after a merge.
	Stacked bool `json:"stacked,omitempty"`
}

// Chain is the open pull requests of a stack, from the bottom up.
type Chain struct {
	Trunk string
	Pulls []Number
	// Linear is set if no branch holds a merge commit, which a native stack does not allow.
	Linear bool
}

// Stacking is how a forge holds a chain together.
type Stacking string

// With Native the forge shows and merges the stack as one. With Ordered it only
// refuses a merge out of turn. With Loose the branches are all that join them.
const (
	Native  Stacking = "native"
	Ordered Stacking = "ordered"
	Loose   Stacking = "loose"
)

// IssueDraft is an issue to file. A forge that can saves a write by linking it to its Parent at once, as AddChild would.
type IssueDraft struct {
	Title, Body string
	Label       Label
	Parent      Number
}

// PullDraft is a pull request to be opened.
type PullDraft struct {
	Head, Base  string
	Title, Body string
}

// Review is one person's review of a pull request.
type Review struct {
	ID              int64
	Author          User
	Body            string
	URL             string
	RequestsChanges bool
	Approves        bool
	// Dismissed is also set on a verdict that its author has replaced with a later one.
	Dismissed bool
	Comments  []InlineComment
	History   History
}

// InlineComment is a review's remark on one line.
type InlineComment struct {
	ID       int64
	Author   User
	Path     string
	Line     int
	Body     string
	URL      string
	Resolved bool
	History  History
}

// CloseReason says whether an issue's work was done.
type CloseReason string

// The reasons.
const (
	Completed  CloseReason = "completed"
	NotPlanned CloseReason = "not_planned"
)

// StatusState is a check's result.
type StatusState string

// The results.
const (
	StatusPending StatusState = "pending"
	StatusPassed  StatusState = "passed"
	StatusFailed  StatusState = "failed"
)

// Status is one check on a commit.
type Status struct {
	// ID is set by the forge, on the checks that Explain can say more about.
	ID          int64
	Name        string
	State       StatusState
	Description string
	URL         string
	// Summary, in Markdown, and Findings are shown where the forge has room for them. They are not read back.
	Summary  string
	Findings []Finding
}

// Finding is a remark that a check makes on a file.
type Finding struct {
	Path, Title, Message string
	// Line is 0 for the whole file.
	Line int
}

// Hint is what a webhook says may have changed. The truth is read from the forge afterwards.
type Hint struct {
	// Delivery and Event are the forge's own names, for the record.
	Delivery, Event string
	Repo            string
	// At most one of these is set. With none, the event is of no interest.
	Number Number
	Branch string
	Commit git.ID
	// NewComment is the comment that the event created, as it was first written.
	NewComment *Comment
	// Act is set if the event is evidence on the text or the labels of Number.
	Act *Act
}
