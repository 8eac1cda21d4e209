// Package forge is the vocabulary in which the bot talks to a code host.
//
// An adapter keeps its host's quirks to itself. Lists come back whole, and
// wherever a write can be repeated safely it can be: adding a label, a link or
// a reaction twice, or closing what is closed, succeeds and shows once.
// Creating an issue, a comment or a pull request cannot, so callers look first.
package forge

import (
	"context"
	"errors"
	"net/http"
	"time"

	"wavestack/internal/git"
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("not found")
	// ErrUnavailable is a fault that should pass by itself: no connection, an overload or a restart.
	ErrUnavailable = errors.New("the forge is unavailable")
	// ErrLogin is a token or a key that the forge does not take.
	ErrLogin = errors.New("the forge refuses the login")
	// ErrScope is a token that lacks a scope for the call.
	ErrScope = errors.New("the token lacks a scope")
	// ErrNoForge is an address at which something other than the forge's API answers.
	ErrNoForge = errors.New("there is no forge at this address")
	// ErrSignature is a webhook that the forge did not sign.
	ErrSignature = errors.New("the signature does not match: set the same secret on the webhook and in webhook_secret")
)

// Forge is one code host, seen through the bot's account.
type Forge interface {
	Repo(name string) Repo
	// ReadWebhook checks a delivery's signature and says what it is about.
	ReadWebhook(header http.Header, body []byte) (Hint, error)
}

// Repo is one repository.
type Repo interface {
	Issues
	Pulls

	// Self is the bot's account.
	Self(ctx context.Context) (User, error)
	Describe(ctx context.Context) (Info, error)
	// Access says whether the user may write code here.
	Access(ctx context.Context, user Login) (Access, error)
	// Members lists the users who can be given an issue. All who may write code are among them.
	Members(ctx context.Context) ([]User, error)
	// CheckRights names the first right that the bot lacks here, and how to grant it. It changes nothing.
	CheckRights(ctx context.Context) error
	// File reads a file from the default branch.
	File(ctx context.Context, path string) ([]byte, error)
	// FileURL links to a file as it is at a commit.
	FileURL(info Info, commit git.ID, path string) string
	Remote(ctx context.Context) (git.Remote, error)
}

// Issues is what a repository does with issues. A pull request is an issue too.
type Issues interface {
	Issue(ctx context.Context, n Number) (Issue, error)
	// Updated lists the issues that changed at or after a time. If author is set, it lists only theirs.
	Updated(ctx context.Context, since time.Time, author Login) ([]Issue, error)
	// Labelled lists the open issues that have a label.
	Labelled(ctx context.Context, label string) ([]Issue, error)
	CreateIssue(ctx context.Context, draft IssueDraft) (Issue, error)
	// Close closes an issue or a pull request. Not every forge keeps the reason.
	Close(ctx context.Context, n Number, why CloseReason) error
	// Reopen opens an issue that was closed.
	Reopen(ctx context.Context, n Number) error

	// Parent returns the issue that n is a part of. Its Number is 0 if there is none.
	Parent(ctx context.Context, n Number) (Issue, error)
	// AddChild makes one issue a part of another. It does nothing where the forge has no such link, or past its limits.
	AddChild(ctx context.Context, parent, child Number) error

	// Blockers lists the issues that the forge's own links put before n.
	Blockers(ctx context.Context, n Number) ([]Issue, error)
	// AddBlocker links two issues. It does nothing where links are turned off, or past their limits.
	AddBlocker(ctx context.Context, n, blocker Number) error
	// Unblock removes the links from n to its open blockers, with which a forge may refuse to close it.
	Unblock(ctx context.Context, n Number) error

	// Comments lists an issue's comments, oldest first.
	Comments(ctx context.Context, n Number) ([]Comment, error)
	CreateComment(ctx context.Context, n Number, body string) (Comment, error)
	EditComment(ctx context.Context, id CommentID, body string) error
	DeleteComment(ctx context.Context, id CommentID) error
	// Acknowledge reacts to a comment, to show that it was seen.
	Acknowledge(ctx context.Context, id CommentID) error

	// LastEdits lists the last edit to a text's body, and that to its title, as far as there were any.
	LastEdits(ctx context.Context, of History) ([]Edit, error)

	// EnsureLabels creates those of the labels that are missing.
	EnsureLabels(ctx context.Context, labels ...Label) error
	AddLabel(ctx context.Context, n Number, label Label) error
	RemoveLabel(ctx context.Context, n Number, name string) error
	// Labellings lists who added which label, oldest first.
	Labellings(ctx context.Context, n Number) ([]Labelling, error)
}

// Pulls is what a repository does with pull requests and their commits.
type Pulls interface {
	Pull(ctx context.Context, n Number) (Pull, error)
	CreatePull(ctx context.Context, draft PullDraft) (Pull, error)
	SetPullBody(ctx context.Context, n Number, body string) error
	// Retarget changes a pull request's base, if need be by taking its native stack apart.
	Retarget(ctx context.Context, n Number, base string) error
	// Stack links two or more open pull requests, each based on the one before, and says how it could.
	Stack(ctx context.Context, chain Chain) (Stacking, error)

	// Reviews lists the reviews that were submitted, oldest first.
	Reviews(ctx context.Context, n Number) ([]Review, error)
	// Reply answers an inline comment in its thread. It does nothing on a forge that cannot.
	Reply(ctx context.Context, n Number, inline int64, body string) error
	RequestReview(ctx context.Context, n Number, reviewer Login) error

	// Statuses lists the newest status of each check on a commit.
	Statuses(ctx context.Context, commit git.ID) ([]Status, error)
	// Explain returns what a failed check printed, as far as the forge shows it.
	Explain(ctx context.Context, status Status) (string, error)
	SetStatus(ctx context.Context, commit git.ID, status Status) error
}
