package spec

import (
	"regexp"
	"strconv"
	"strings"
)

// number turns drafts into criteria.
func number(drafts []draft) []Criterion {
	list := make([]Criterion, len(drafts))
	for i, d := range drafts {
		list[i] = Criterion{ID: CriterionID("AC-" + strconv.Itoa(i+1)), Text: d.markdown(), Line: d[0].line}
	}
	return list
}

// markdown returns the criterion as Markdown that can stand alone.
func (d draft) markdown() string {
	lines := []string{unwrap(withoutLabel(d[0]))}
	for _, b := range d[1:] {
		var prefix string
		indent := b.indent - d[0].indent
		if b.marker != "" {
			prefix = b.marker + " "
			indent -= len(prefix)
		}
		if b.box != "" {
			prefix += b.box + " "
		}
		if b.quoted {
			prefix = "> " + prefix
		}
		margin, text := strings.Repeat(" ", max(indent, 0)), b.text
		if b.kind == headerRow {
			text = strings.ReplaceAll(text, "\n", "\n"+margin)
		}
		if b.kind == paragraph {
			text = unwrap(text)
		}
		lines = append(lines, strings.TrimRight(margin+prefix+text, " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func unwrap(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// withoutLabel drops the author's own "AC-1:", which the ID replaces.
func withoutLabel(b *block) string {
	if b.lead != numbered {
		return b.text
	}
	if label := criterionLabel.FindString(b.text); label != "" {
		return b.text[len(label):]
	}
	return boldCriterionLabel.ReplaceAllString(b.text, "$1")
}

var (
	noAnswer  = regexp.MustCompile(`(?i)^[*_(]*(?:(?:no response|none(?: yet)?|n/?a)\.?|-*)[*_.)]?[*_]*$`)
	struckOut = regexp.MustCompile(`^(?:~~[^~]+~~|<del>[^<]+</del>|<s>[^<]+</s>)(?:\.| *\([^)]*\))?$`)
)

// void reports whether the draft says that there is no criterion, or withdraws one.
func (d draft) void() bool {
	text := withoutLabel(d[0])
	return len(d) == 1 && noAnswer.MatchString(text) || struckOut.MatchString(text)
}
