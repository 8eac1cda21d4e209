package report

import (
	"fmt"
	"regexp"
	"strings"

	"wavestack/pipeline/run"
	"wavestack/stack"
)

// Key names a comment, ticket or pull request in a hidden marker. Anyone can
// copy a marker, so it counts only on what the bot's own account wrote.
type Key string

// Only the last line counts, because the text above may quote another marker.
var marker = regexp.MustCompile(`(?:^|\n)<!-- wavestack:(\S+) -->\s*$`)

// Mark puts the key under a text.
func (k Key) Mark(text string) string {
	return fmt.Sprintf("%s\n\n<!-- wavestack:%s -->", strings.TrimSpace(text), k)
}

// KeyOf returns the key under a text, if it has one.
func KeyOf(text string) Key {
	if found := marker.FindStringSubmatch(text); found != nil {
		return Key(found[1])
	}
	return ""
}

// TicketKey names a task's ticket.
func TicketKey(r *run.Run, t *run.Task) Key {
	return Key(fmt.Sprintf("ticket:%s:%d:%s", r.ID, r.Spec.Version, t.ID))
}

// PullKey names a layer's current pull request.
func PullKey(r *run.Run, l *stack.Layer) Key {
	return Key(fmt.Sprintf("layer:%s:%d:%d", r.ID, l.Number, len(l.Former)))
}

// ProposalKey names the comment that holds a run's drafted spec.
func ProposalKey(r *run.Run) Key { return Key("spec:" + r.ID) }

// IsProposal reports whether the key is a drafted spec's.
func (k Key) IsProposal() bool { return strings.HasPrefix(string(k), "spec:") }

// IsTicket reports whether the key is a ticket's.
func (k Key) IsTicket() bool { return strings.HasPrefix(string(k), "ticket:") }

// IsLayer reports whether the key is a pull request's.
func (k Key) IsLayer() bool { return strings.HasPrefix(string(k), "layer:") }
