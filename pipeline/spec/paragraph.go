package spec

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/text"
)

var (
	// Editors that export Markdown put backslashes before brackets and markers.
	checkbox = regexp.MustCompile(`^(?:\\?\[[ xX✓✔~-]?\\?\]|[☐☑☒])(?: +|$)`)
	// handMarker starts a list item that Markdown does not see as one.
	handMarker = regexp.MustCompile(`^(?:(?:\\?[-*+]|[–→]|\(?(?:\d{1,2}|[a-h])\)|(?:\d{1,2}|[a-h])\\?\.|[✅✔✓]\x{fe0f}?) +|(?:\d{1,2}[、．]|[①-⑳]) *)`)
	// gluedMarker lacks its space. It needs a checkbox or a sentence, unlike "-v" and "1.5".
	gluedMarker = regexp.MustCompile(`^(-|\d{1,2}[.)])(?:\[[ xX]\]|\p{Lu}\p{Ll}|[AI] )`)
	itemTag     = regexp.MustCompile(`(?i)^<li>(.*?)(?:</li>|$)`)
	summaryTag  = regexp.MustCompile(`(?i)^(?:<details[^>]*>\s*)?<summary[^>]*>(.*?)(?:</summary>|$)`)
	headingTag  = regexp.MustCompile(`(?i)^<h([1-6])[^>]*>(.*?)</h[1-6]>`)
	layoutTags  = regexp.MustCompile(`(?i)^(?:</?(?:details|summary|div|p|br|hr|img|ul|ol|center)\b[^>]*>\s*)+$`)
	linkAddress = regexp.MustCompile(`^\[[^\]]+\]: +(?:https?:|[./#<])\S*( +["(].*)?$`)
)

// paragraph adds the blocks of one Markdown paragraph. People start a label, a
// step or an item on the next line without a blank one, so it may hold several.
func (f *flattener) paragraph(segments []text.Segment, at place) {
	lines := make([]string, len(segments))
	for i, s := range segments {
		lines[i] = f.value(s)
	}
	allText, allProse := inline(strings.Join(lines, "\n"))
	texts, proses := strings.Split(allText, "\n"), strings.Split(allProse, "\n")

	var open *block  // takes the wrapped lines that follow
	var from, to int // those lines
	closeBlock := func() {
		if from < to {
			open.text += "\n" + strings.Join(texts[from:to], "\n")
			open.prose += "\n" + strings.Join(proses[from:to], "\n")
		}
		open, from, to = nil, 0, 0
	}
	for i, s := range segments {
		b := &block{line: f.lineAt(s.Start), place: at, tight: i > 0}
		b.text, b.prose = trim(texts[i], proses[i])
		b.classify()
		// Markdown adds an unindented line to the item above it, even a label.
		flush := i > 0 && f.source[s.Start-1] == '\n'
		switch {
		case b.text == "" && b.kind == paragraph:
			f.picture = f.picture || strings.Contains(proses[i], "<img")
			texts[i], proses[i] = "", "" // nothing that a reader sees
		case open != nil && b.continues(open, texts[i-1], flush):
			to = i + 1
		default:
			closeBlock()
			if flush && at.depth > 0 && !b.lead.step() {
				at = place{quoted: at.quoted}
				b.place = at
			}
			if b.marker != "" && f.marker == "" {
				b.depth, b.indent = b.depth+1, b.indent+len(b.marker)+1
			}
			f.add(b)
			if b.kind == paragraph && !b.label.alone() {
				open, from = b, i+1
			}
		}
	}
	closeBlock()
}

// classify works out what a line would be if it began a block.
func (b *block) classify() {
	if strings.HasPrefix(b.prose, "<") {
		b.classifyHTML()
		if b.kind != paragraph {
			return
		}
	}
	if linkAddress.MatchString(b.prose) {
		b.text, b.prose = "", ""
	}
	// "✅ Acceptance criteria:" is a label, though a tick may also mark an item.
	if b.label = labelOf(b.text); b.label.topic != unknown && b.label.alone() && !checkbox.MatchString(b.prose) {
		b.lead = leadOf(b.text)
		return
	}
	if marker := markerOf(b.prose); marker != "" && (b.tight || b.depth == 0) {
		*b = *b.from(len(marker))
		b.marker = strings.TrimSpace(marker)
	}
	if box := checkbox.FindString(b.prose); box != "" {
		*b = *b.from(len(box))
		b.box = strings.TrimSpace(box)
		if b.marker == "" && b.depth == 0 {
			b.marker = "-"
		}
	}
	if b.marker != "" || b.box != "" {
		b.label = label{}
	}
	b.lead = leadOf(b.text)
}

func markerOf(line string) string {
	if m := gluedMarker.FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return handMarker.FindString(line)
}

func (b *block) classifyHTML() {
	if m := summaryTag.FindStringSubmatchIndex(b.prose); m != nil {
		b.kind, b.text, b.prose = summary, b.text[m[2]:m[3]], b.prose[m[2]:m[3]]
	} else if m := headingTag.FindStringSubmatchIndex(b.prose); m != nil {
		b.level = int(b.prose[m[2]] - '0')
		b.kind, b.text, b.prose = heading, b.text[m[4]:m[5]], b.prose[m[4]:m[5]]
	} else if m := itemTag.FindStringSubmatchIndex(b.prose); m != nil {
		b.marker, b.text, b.prose = "-", b.text[m[2]:m[3]], b.prose[m[2]:m[3]]
	} else if layoutTags.MatchString(b.prose) {
		if strings.Contains(strings.ToLower(b.prose), "</details") {
			b.kind = detailsEnd
		}
		b.text, b.prose = "", ""
	}
}

// continues reports whether the line is only a soft wrap in the open block.
func (b *block) continues(open *block, previous string, flush bool) bool {
	first, _ := utf8.DecodeRuneInString(b.text)
	midSentence := unicode.IsLower(first) && !strings.HasSuffix(previous, ".")
	switch {
	case b.kind != paragraph || b.marker != "":
		return false
	case b.lead != noLead:
		return b.lead == laterStep && open.lead == noLead
	case b.label.rank == 0:
		return true
	case b.label.topic == criteria || b.label.topic == blockers:
		return b.label.bare && midSentence
	case open.depth > 0 && !flush:
		return true
	}
	return midSentence
}

// trim removes the spaces around text, and the same bytes from prose.
func trim(text, prose string) (string, string) {
	end := len(strings.TrimRight(text, " "))
	start := end - len(strings.TrimLeft(text[:end], " "))
	return text[start:end], prose[start:end]
}
