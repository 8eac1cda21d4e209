// Package spec reads what a Markdown spec asks for: its acceptance criteria,
// the issues that block it, and the gaps that need no model to see.
//
// A spec is read in three steps. Goldmark's tree is flattened into blocks, cut
// where a reader would see something new begin, which is more often than
// Markdown does. Headings and labels then place each block in a section with a
// topic. Last, criteria, blockers and gaps are each collected in one pass.
package spec

import (
	"regexp"
	"slices"
	"strings"
)

// CriterionID names a criterion by its place in the spec: AC-1, AC-2 and so on.
type CriterionID string

// Criterion is one thing that must hold when the work is done.
type Criterion struct {
	ID CriterionID `json:"id"`
	// Text is the author's Markdown, word for word. Wrapped lines are joined,
	// and what is nested under the criterion follows on lines of its own.
	Text string `json:"text"`
	Line int    `json:"line"`
	// Derived marks a criterion that a model inferred from the rest of the spec.
	Derived bool `json:"derived,omitempty"`
}

// Gap is something that the author must settle before work can start.
type Gap struct {
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Ref is an issue named together with its repository.
type Ref struct {
	// Host is empty unless the issue was given as a URL.
	Host   string `json:"host,omitempty"`
	Repo   string `json:"repo"`
	Number int64  `json:"number"`
}

// Document is what Read finds in a spec. Lines count from 1.
type Document struct {
	Title    string      `json:"title"`
	Criteria []Criterion `json:"criteria"`
	// BlockedBy holds the blockers written as #N, and BlockedByRefs those
	// written as owner/name#N or as a URL.
	BlockedBy     []int64 `json:"blocked_by"`
	BlockedByRefs []Ref   `json:"blocked_by_refs,omitempty"`
	Gaps          []Gap   `json:"gaps"`
}

// Read parses a spec. Any text is a spec, though perhaps one with gaps.
func Read(markdown string) Document {
	blocks := parse(markdown)
	outline(blocks)
	drafts := findCriteria(blocks)

	doc := Document{
		Title:     title(blocks),
		Criteria:  number(drafts),
		BlockedBy: []int64{},
		Gaps:      findGaps(blocks, drafts),
	}
	for _, ref := range findBlockers(blocks) {
		if ref.Repo == "" {
			doc.BlockedBy = append(doc.BlockedBy, ref.Number)
		} else {
			doc.BlockedByRefs = append(doc.BlockedByRefs, ref)
		}
	}
	return doc
}

func title(blocks []*block) string {
	for _, b := range blocks {
		if b.kind == heading && b.level == 1 && !b.quoted {
			return b.text
		}
	}
	return ""
}

// A version or a title may follow the name, but no word that changes its sense.
const afterName = `( v?\d[\d.]*)?([^\pL\d]*$|[*_ ]*[:：(\[—–]| - | for )`

var (
	specHeading  = regexp.MustCompile(`(?i)^spec(ification)?` + afterName)
	briefHeading = regexp.MustCompile(`(?i)^agent brief` + afterName)
)

// IsSpecComment reports whether a comment is meant to govern the issue: it
// opens with a "Spec" heading or holds an "Agent Brief" heading. Quotations
// and code do not count.
func IsSpecComment(markdown string) bool {
	blocks := slices.DeleteFunc(parse(markdown), func(b *block) bool { return b.quoted })
	for i, b := range blocks {
		if b.kind != heading {
			continue
		}
		name := strings.TrimSpace(undecorated(b.text))
		if i == 0 && specHeading.MatchString(name) || briefHeading.MatchString(name) {
			return true
		}
	}
	return false
}
