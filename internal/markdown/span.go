package markdown

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/text"
)

// span is the text of one block, with spaces in place of the marks of the quotes and lists around it.
type span struct {
	page   *page
	offset int
	text   string
	// absent holds the closing marks that the rest of the text lacks, so that none is searched for twice.
	absent map[string]bool
}

func (p *page) spanOf(lines []text.Segment) span {
	s := span{page: p, absent: map[string]bool{}}
	var joined strings.Builder
	for i, line := range lines {
		if i == 0 {
			s.offset = line.Start
		}
		for _, c := range p.source[s.offset+joined.Len() : line.Start] {
			if c != '\n' {
				c = ' '
			}
			joined.WriteByte(c)
		}
		joined.Write(p.source[line.Start:line.Stop])
	}
	s.text = joined.String()
	return s
}

func (s span) hide(start, end int) { s.page.hide(s.offset+start, s.offset+end) }

// past returns the place after the next mark, or 0.
func (s span) past(from int, mark string) int {
	if !s.absent[mark] {
		if i := strings.Index(s.text[from:], mark); i >= 0 {
			return from + i + len(mark)
		}
		s.absent[mark] = true
	}
	return 0
}

const linkTitle = `(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\((?:[^()\\]|\\.)*\))`

var (
	linkDefinition = regexp.MustCompile(`^\s*\[((?s:[^\[\]\\]|\\.)+)\]:\s*(?:<[^<>\n]*>|[^\s<]\S*)(\s+` + linkTitle + `)?[ \t\r]*(?:\n|$)`)
	linkEnd        = regexp.MustCompile(`^(\s+` + linkTitle + `)?\s*\)`)
	angled         = regexp.MustCompile(`^<[^<>\n]*>`)
	bareAddress    = regexp.MustCompile(`(?i)(https?://|ftp://|www\.)[^\s<]*`)
	entity         = regexp.MustCompile(`^&#?\w{1,32};`)
)

// prose reads a paragraph, a heading or a cell from left to right, as the first of two overlapping things wins.
func (s span) prose(mayDefine bool) {
	at := 0
	for mayDefine {
		found := linkDefinition.FindStringSubmatchIndex(s.text[at:])
		if found == nil {
			break
		}
		start := s.offset + at + found[2] - 1
		s.page.definitions = append(s.page.definitions, definition{s.text[at+found[2] : at+found[3]], start, s.offset + at + found[1]})
		s.hide(at+found[4], at+found[5])
		at += found[1]
	}
	s.inline(at, s.text)
	// Some forges take a backtick in a bare address as part of it, so that it opens no code.
	if strings.Contains(s.text, "`") {
		if openers := bareAddress.ReplaceAllStringFunc(s.text, withoutBackticks); openers != s.text {
			s.inline(at, openers)
		}
	}
}

func withoutBackticks(text string) string { return strings.ReplaceAll(text, "`", "'") }

// inline goes by the marks in openers, which is the text or a copy that lacks some.
func (s span) inline(at int, openers string) {
	runs := map[int][]int{} // where the runs of backticks start, by length
	for _, run := range backticks.FindAllStringIndex(s.text, -1) {
		runs[run[1]-run[0]] = append(runs[run[1]-run[0]], run[0])
	}
	var open []int // brackets
	for at < len(s.text) {
		next := at + 1
		switch openers[at] {
		case '\\':
			next++
		case '`':
			length := len(s.text[at:]) - len(strings.TrimLeft(s.text[at:], "`"))
			next = at + length
			if i, _ := slices.BinarySearch(runs[length], next); i < len(runs[length]) {
				next = runs[length][i] + length
			}
		case '<':
			end, _ := s.aside(at, inlineAsides)
			if end == 0 {
				end = s.tag(at, strictTag)
			}
			next = max(next, end)
		case '&':
			s.entity(at)
		case '[':
			open = append(open, at)
		case ']':
			if last := len(open) - 1; last >= 0 {
				next, open = s.link(open[last], at), open[:last]
			}
		}
		at = next
	}
}

// entity hides one that spells an invisible character.
func (s span) entity(at int) {
	name := entity.FindString(s.text[at:])
	if withoutInvisible(html.UnescapeString(name)) == "" {
		s.hide(at, at+len(name))
	}
}

// link looks at what follows a pair of brackets, and returns where to read on.
func (s span) link(open, closing int) int {
	next := closing + 1
	isImage := strings.HasSuffix(s.text[:open], "!")
	if isImage && strings.HasPrefix(s.text[next:], "[") && !strings.HasPrefix(s.text[next:], "[]") {
		s.hide(open+1, closing)
	}
	if !strings.HasPrefix(s.text[next:], "(") {
		return next
	}
	rest := afterAddress(strings.TrimLeft(s.text[next+1:], " \t\r\n"))
	found := linkEnd.FindStringSubmatchIndex(rest)
	if found == nil {
		return next
	}
	from := len(s.text) - len(rest)
	s.hide(from+found[2], from+found[3])
	if isImage {
		s.hide(open+1, closing)
	} else if strings.TrimSpace(s.text[open+1:closing]) == "" {
		s.hide(open, from+found[1])
	}
	return from + found[1]
}

// afterAddress returns what follows the address of a link, or nothing if it is none.
func afterAddress(text string) string {
	if address := angled.FindString(text); address != "" {
		return text[len(address):]
	}
	const deepest = 32 // as in GitHub's parser
	for i, depth := 0, 0; i < len(text) && depth <= deepest; i++ {
		switch c := text[i]; {
		case c <= ' ' && depth > 0:
			return ""
		case c <= ' ', c == ')' && depth == 0:
			return text[i:]
		case c == '\\':
			i++
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return ""
}
