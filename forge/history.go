package forge

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
)

// History names the forge's record of the edits to one issue, comment or review.
// It is empty on a forge that keeps none that can be read.
type History string

// Edit is a change to a text after it was posted.
type Edit struct {
	By User
	At time.Time
}

// Act is what a webhook shows of someone's doing that the forge will not show later, or not at once.
type Act struct {
	Kind ActKind   `json:"kind"`
	By   User      `json:"by"`
	At   time.Time `json:"at"`
	// Comment is the one that was made. Label is the one that was added, where the forge says.
	Comment CommentID `json:"comment,omitempty"`
	Label   string    `json:"label,omitempty"`
	// Text stands for what an edit left, and otherwise for the issue as it read at that moment.
	Text Fingerprint `json:"text,omitempty"`
}

// ActKind says what was done.
type ActKind string

// The kinds.
const (
	Commented ActKind = "commented"
	Labelled  ActKind = "labelled"
	Edited    ActKind = "edited"
)

// Fingerprint stands for a text together with its author.
type Fingerprint string

// FingerprintOf hashes a text, which may have several parts. Every space counts, since four can turn a hidden comment into code.
func FingerprintOf(author User, parts ...string) Fingerprint {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q", strings.ToLower(string(author.Login)), parts))
	return Fingerprint(hex.EncodeToString(sum[:]))
}

// Fingerprint stands for the issue's title and body.
func (i Issue) Fingerprint() Fingerprint { return FingerprintOf(i.Author, i.Title, i.Body) }
