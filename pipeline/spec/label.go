package spec

import (
	"regexp"
	"strings"
	"unicode"
)

// Ranks carry on from the six heading levels: a higher one nests in a lower.
const (
	boldRank = 7 + iota
	plainRank
)

// A label is a line that does a heading's job: "**Name**" or "Name:".
type label struct {
	rank  int // zero if the line is no label
	topic topic
	value int  // offset of the text that follows on the line, or zero
	bare  bool // a known name with neither bold nor colon
}

func (l label) alone() bool { return l.rank != 0 && l.value == 0 }

var (
	boldLabel = regexp.MustCompile(`^(?:\*\*\*?|__|<b>|<strong>)(.+?)(?:\*\*\*?|__|</b>|</strong>)( *[*_]?\([^)]*\)[*_]?)?( *[:：])? *`)
	htmlTag   = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)
	shortcode = regexp.MustCompile(`^:[a-z0-9_+-]+:`)
	numbering = regexp.MustCompile(`^(?:\d+(?:\.\d+)*(?:[.)、:]| |\x{fe0f}?\x{20e3})|(?:[IVX]+|[A-Z])[.)] |[一二三四五六七八九十]、)`)
)

const maxLabel = 100 // bytes; a longer line is a sentence

func labelOf(text string) label {
	start := len(text) - len(strings.TrimLeftFunc(skipShortcode(text), func(r rune) bool {
		return r == ' ' || r > unicode.MaxASCII && !unicode.IsLetter(r)
	}))
	head := text[start:min(len(text), start+maxLabel)]
	if m := boldLabel.FindStringSubmatch(head); m != nil {
		name, end := m[1], start+len(m[0])
		switch {
		case end == len(text) && (!strings.HasSuffix(name, ".") || topicOf(name) != unknown):
			return label{rank: boldRank, topic: topicOf(name)}
		case m[3] != "" || strings.HasSuffix(name, ":") || strings.HasSuffix(name, "："):
			return label{rank: boldRank, topic: topicOf(name), value: end}
		}
	}
	if end := strings.TrimRight(text, "*_"); strings.HasSuffix(end, ":") || strings.HasSuffix(end, "：") {
		return label{rank: plainRank, topic: topicOf(text)}
	}
	if i := strings.IndexAny(head, ":："); i > 0 {
		if t := topics[key(head[:i])]; t != unknown {
			return label{rank: plainRank, topic: t, value: len(text) - len(strings.TrimLeft(text[start+i:], ":： "))}
		}
	} else if len(text) < maxLabel/2 && !strings.HasSuffix(text, ".") {
		name, _, _ := strings.Cut(text, "(")
		if t := topics[key(name)]; t != unknown && !strings.ContainsAny(text, "`~") && !strings.HasPrefix(text, "![") {
			l := label{rank: plainRank, topic: t, bare: true}
			if t == blockers { // "Blocked by #4" holds its own content
				l.value = max(strings.Index(text, "#"), 0)
			}
			return l
		}
	}
	return label{}
}

func skipShortcode(s string) string {
	return s[len(shortcode.FindString(s)):]
}

// undecorated returns s without the emoji, emphasis and numbering that it opens with.
func undecorated(s string) string {
	s = strings.TrimLeftFunc(skipShortcode(s), isDecoration)
	return strings.TrimLeftFunc(s[len(numbering.FindString(s)):], isDecoration)
}

func isDecoration(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '`' && r != '~'
}

// key reduces a name to the lower-case words that topics is keyed by.
func key(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(undecorated(name)), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r)
	}), " ")
}

var (
	// A title may join several names, or add a remark to one.
	nameSeparators = strings.NewReplacer("：", ":", "(", ":", "（", ":", "[", ":", "{", ":", "/", ":", "|", ":",
		"&", ":", ",", ":", "—", ":", "–", ":", " - ", ":", " and ", ":")
	qualifier = regexp.MustCompile(`^(?:(?:the|our|key|proposed|suggested|draft|updated|revised|final|additional|overall|general|detailed|` +
		`non functional|functional|nonfunctional|technical|user|story|feature|mvp|measurable|testable|phase|here are) )+`)
)

// topicOf returns what a heading or label announces.
func topicOf(title string) topic {
	title = htmlTag.ReplaceAllString(title, "")
	if t := topics[key(title)]; t != unknown {
		return t
	}
	if announcesBlockers(title) {
		return blockers
	}
	if len(title) > 2*maxLabel {
		return unknown
	}
	found := unknown
	for i, part := range strings.Split(nameSeparators.Replace(strings.ToLower(undecorated(title))), ":") {
		name, _, _ := strings.Cut(key(part), " for ")
		t := topics[name]
		if t == unknown {
			name = name[len(qualifier.FindString(name)):]
			t = topics[name]
		}
		switch {
		case t == criteria && found != aside && (i == 0 || !weakNames[name]):
			return criteria
		case t != criteria && i == 0:
			found = t
		}
	}
	return found
}
