package run

import (
	"fmt"
	"strings"
	"time"

	"wavestack/forge"
)

// RepoKey names a repository among all forges: forge/owner/name, in lower case.
type RepoKey string

// KeyOf names a repository on the forge that the settings call forgeName.
func KeyOf(forgeName, repo string) RepoKey { return RepoKey(strings.ToLower(forgeName + "/" + repo)) }

// ThreadKey names an issue or a pull request among all forges.
type ThreadKey struct {
	Repo   RepoKey
	Number forge.Number
}

func (k ThreadKey) String() string { return fmt.Sprint(k.Repo, k.Number) }

// Thread is what the bot remembers about an issue from run to run.
type Thread struct {
	// Comments holds the last comment that was read on the issue and on each of its pull requests.
	Comments map[forge.Number]forge.CommentID `json:"comments,omitempty"`
	// Labelling is the last adding of the starting label that was acted on.
	Labelling int64 `json:"labelling,omitempty"`
	// Reviews holds the reviews that were acted on.
	Reviews []int64 `json:"reviews,omitempty"`
	// Told holds the replies that are given only once.
	Told []string `json:"told,omitempty"`
	// Proposals holds the digests of the specs that the bot has posted, by which an edit is noticed.
	Proposals []Digest `json:"proposals,omitempty"`
	// Outbox holds the replies that are decided and perhaps not yet posted.
	Outbox []Notice `json:"outbox,omitempty"`
	Retry  Retry    `json:"retry,omitzero"`
	// Labels holds the labels that are the bot's own. One is false until it has been set.
	Labels map[string]bool `json:"labels,omitempty"`
	// Orders holds what operators have asked for, oldest first.
	Orders []*Order `json:"orders,omitempty"`
}

// Retry says since when the forge has refused a comment, a label or a description, and when that is tried again.
type Retry struct {
	Since time.Time `json:"since"`
	At    time.Time `json:"at"`
}

// Notice is a comment that must show exactly once.
type Notice struct {
	On   forge.Number `json:"on"`
	Key  string       `json:"key"`
	Body string       `json:"body"`
}
