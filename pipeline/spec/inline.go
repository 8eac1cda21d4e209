package spec

import "strings"

// hidden stands in for each byte of inline code or struck-through text.
const hidden = "\x1a"

// inline returns s without its HTML comments, and the same again with code and
// struck-through text hidden. Both have the line breaks of s, and an offset in
// one is valid in the other.
func inline(s string) (text, prose string) {
	if !strings.ContainsAny(s, "`~<") {
		return s, s
	}
	var t, p strings.Builder
	unclosed := map[string]bool{} // looking for each only once keeps this linear
	for s != "" {
		opener, closer := delimiters(s)
		n, closed := len(opener), false
		if closer != "" && !unclosed[closer] {
			if i := strings.Index(s[n:], closer); i >= 0 {
				n, closed = n+i+len(closer), true
			} else {
				unclosed[closer] = true
			}
		}
		span := s[:n]
		s = s[n:]
		switch {
		case !closed:
			t.WriteString(span)
			p.WriteString(span)
		case opener == "<!--":
			breaks := strings.Repeat("\n", strings.Count(span, "\n"))
			t.WriteString(breaks)
			p.WriteString(breaks)
		default:
			t.WriteString(span)
			p.WriteString(hide(span))
		}
	}
	return t.String(), p.String()
}

var spans = [][2]string{
	{"<!--", "-->"},
	{"~~", "~~"},
	{"<code>", "</code>"},
	{"<del>", "</del>"},
	{"<s>", "</s>"},
	{"<strike>", "</strike>"},
}

// delimiters returns what opens the span at the start of s and what would
// close it. For plain text it returns a run of that text and no closer.
func delimiters(s string) (opener, closer string) {
	if ticks := s[:len(s)-len(strings.TrimLeft(s, "`"))]; ticks != "" {
		return ticks, ticks
	}
	for _, span := range spans {
		if strings.HasPrefix(s, span[0]) {
			return span[0], span[1]
		}
	}
	if s[0] == '\\' && len(s) > 1 {
		return s[:2], ""
	}
	if i := strings.IndexAny(s[1:], "`~<\\"); i >= 0 {
		return s[:i+1], ""
	}
	return s, ""
}

func hide(span string) string {
	lines := strings.Split(span, "\n")
	for i, line := range lines {
		lines[i] = strings.Repeat(hidden, len(line))
	}
	return strings.Join(lines, "\n")
}
