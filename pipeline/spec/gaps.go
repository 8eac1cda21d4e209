package spec

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/markdown"
)

// findGaps returns the gaps in order, at most one a line.
func findGaps(blocks []*block, drafts []draft) []Gap {
	if len(blocks) == 0 {
		return []Gap{{Line: 1, Message: "the spec is empty: say what to build and how to tell that it works"}}
	}
	gaps := []Gap{}
	for _, b := range blocks {
		gaps = append(gaps, openQuestions(b)...)
		if b.unclear {
			gaps = append(gaps, Gap{b.line, fmt.Sprintf("the list under %q may hold more criteria: if it does, make their title a heading, and if not, make this line one",
				markdown.Clip(maxLabel, unwrap(b.text)))})
		}
	}
	for i, d := range drafts {
		for _, b := range d {
			if start, end := findPlaceholder(b); start < end {
				gaps = append(gaps, Gap{
					Line: b.from(start).line,
					Message: fmt.Sprintf("AC-%d holds the placeholder %q: replace it with what must be true, or put it in backticks if it is meant literally",
						i+1, unwrap(b.text[start:end])),
				})
			}
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return cmp.Compare(a.Line, b.Line) })
	return slices.CompactFunc(gaps, func(a, b Gap) bool { return a.Line == b.Line })
}

// Without brackets or capitals, "needs clarification" is ordinary English.
var clarification = regexp.MustCompile(`(?:NEEDS[\s_-]CLARIFICATION|(?i:\[needs[\s_-]clarification))[*_]*(?:\s*[:—–-]\s*([^\]\n]{0,200}))?(\]?[*_]*\s+(?i:markers?|tags?)\b)?`)

func openQuestions(b *block) []Gap {
	if !strings.Contains(strings.ToLower(b.prose), "clarification") {
		return nil
	}
	var gaps []Gap
	line, counted := b.line, 0
	for _, m := range clarification.FindAllStringSubmatchIndex(b.prose, -1) {
		line, counted = line+strings.Count(b.prose[counted:m[0]], "\n"), m[0]
		asks, mentioned, ticked := m[2] < m[3], m[4] >= 0, strings.EqualFold(b.box, "[x]")
		switch {
		case asks:
			gaps = append(gaps, Gap{line, fmt.Sprintf("open question %q: replace the NEEDS CLARIFICATION marker with the answer", b.text[m[2]:m[3]])})
		case !mentioned && !ticked:
			gaps = append(gaps, Gap{line, "open question: replace the NEEDS CLARIFICATION marker with the answer"})
		}
	}
	return gaps
}
