package markdown

import "regexp"

// aside is HTML that shows nothing from its start to its closing mark.
type aside struct {
	start *regexp.Regexp
	end   string
}

var (
	// inlineAsides are those that Markdown passes on from a paragraph.
	inlineAsides = []aside{
		{regexp.MustCompile(`^<!--`), "-->"},
		{regexp.MustCompile(`^<\?`), "?>"},
		{regexp.MustCompile(`^<!\[CDATA\[`), "]]>"},
		{regexp.MustCompile(`^<![A-Za-z]`), ">"},
		{regexp.MustCompile(`^<script[\s>]`), "</script>"},
		{regexp.MustCompile(`^<style[\s>]`), "</style>"},
	}
	// blockAsides are a browser's, which takes more for a comment than Markdown does.
	blockAsides = append(inlineAsides[:len(inlineAsides):len(inlineAsides)], aside{regexp.MustCompile(`^<(?:[!?]|/[^A-Za-z])`), ">"})

	// Each has the tag's name and its attributes as groups: as Markdown reads a tag, and as a browser does.
	strictTag  = regexp.MustCompile(`^<([A-Za-z][A-Za-z\d-]*)((?:\s+[A-Za-z_:][\w.:-]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'=<>` + "`" + `]+))?)*)\s*/?>`)
	lenientTag = regexp.MustCompile(`^</?([A-Za-z][^\s/>]*)((?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*)(?:>|$)`)
	address    = regexp.MustCompile(`(?i)\s(?:href|src)=(?:"[^"\s]*"|'[^'\s]*'|[^\s"']+)`)
)

// aside hides the one that starts here, if any, and returns the place after it, or 0 if it is left open.
func (s span) aside(at int, kinds []aside) (end int, found bool) {
	for _, kind := range kinds {
		if !kind.start.MatchString(s.text[at:]) {
			continue
		}
		end = s.past(at+len("<!"), kind.end) // <!--> is a whole comment
		s.hide(at, end)
		return end, true
	}
	return 0, false
}

// tag hides the attributes of the one that starts here, but for an address, and returns the place after it, or 0.
// The name stays, since <name> and List<T> are what their authors meant to be read.
func (s span) tag(at int, grammar *regexp.Regexp) int {
	found := grammar.FindStringSubmatchIndex(s.text[at:])
	if found == nil {
		return 0
	}
	start, end := at+found[4], at+found[5]
	if kept := address.FindStringIndex(s.text[start:end]); kept != nil {
		s.hide(start, start+kept[0])
		start += kept[1]
	}
	s.hide(start, end)
	return at + found[1]
}

// html reads a block that goes to the browser as it is. There backticks protect
// nothing, and a comment or a tag that is left open swallows the rest of the page.
func (s span) html() {
	for at := 0; at < len(s.text); at++ {
		if s.text[at] == '&' {
			s.entity(at)
		}
		if s.text[at] != '<' {
			continue
		}
		end, isAside := s.aside(at, blockAsides)
		if !isAside {
			end = s.tag(at, lenientTag)
		}
		if (isAside && end == 0) || (end > 0 && s.text[end-1] != '>') {
			s.page.swallowed = min(s.page.swallowed, s.offset+at)
			return
		}
		at = max(at, end-1)
	}
}
