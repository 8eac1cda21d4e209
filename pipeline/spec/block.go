package spec

import (
	"regexp"
	"strings"
	"unicode"
)

type kind int

const (
	paragraph kind = iota // also the text of a list item
	heading
	row        // of a table
	headerRow  // of a table, with the delimiter row
	code       // one line of a code block
	fence      // opens or closes a code block
	rule       // a thematic break
	summary    // opens a <details> element
	detailsEnd // closes one
)

// A block is a piece of the spec that reads as one thing.
type block struct {
	kind kind
	line int
	// text is the author's Markdown with its soft wraps, without list marker
	// and checkbox. In prose, code and struck-through text are hidden.
	text, prose string

	place
	marker string // "-" or "1." on the first block of a list item
	box    string // "[ ]" or "[x]" on the first block of a task item
	level  int    // of a heading
	lang   string // of code
	tight  bool   // Markdown sees no break between this block and the one before
	lead   lead
	label  label
	// belowPicture marks the block after an <img>, which is no block itself.
	belowPicture bool

	section *section // set by outline
	opens   bool     // the block is the title of its section
	unclear bool     // the block is a label that ends the criteria, though the list under it may hold more
}

// A place says what a block is nested in.
type place struct {
	depth  int // list items around the block, its own included
	indent int // columns that the markers of these items take
	quoted bool
}

// from returns the block without the first n bytes of its text.
func (b *block) from(n int) *block {
	rest := *b
	rest.text, rest.prose = b.text[n:], b.prose[n:]
	rest.line += strings.Count(b.text[:n], "\n")
	return &rest
}

// opensWith reports whether the block's first word is this lower-case one.
func (b *block) opensWith(word string) bool {
	first, _ := cutWord(undecorated(b.text))
	return strings.EqualFold(first, word)
}

func cutWord(s string) (word, rest string) {
	rest = strings.TrimLeftFunc(s, unicode.IsLetter)
	return s[:len(s)-len(rest)], rest
}

// A lead is what the first words of a block announce.
type lead int

const (
	noLead     lead = iota
	numbered        // "AC-1: …"
	scenario        // "Scenario: …"
	firstStep       // "Given …"
	laterStep       // "When …", "Then …", "And …"
	examples        // "Examples:", which belongs to a scenario outline
	gherkinTop      // "Feature: …", "Background:", a tag
)

const criterionName = `AC[-_ ]?#?\d+(?:[.-]\d+)*[a-z]?`

var (
	// criterionLabel wants punctuation or bold, since "AC-1 is met by …" only mentions one.
	criterionLabel = regexp.MustCompile(`^(?i:` +
		`(?:\*\*|__)` + criterionName + `[:.)]?(?:\*\*|__)(?:\s*[:.—–-])?|` +
		`[\[(]` + criterionName + `[\])]:?|` +
		criterionName + `(?:\s*[:：—–]|[.)](?:\s|$)|\s+-\s|$))\s*`)
	// boldCriterionLabel is a label whose bold runs on over a title.
	boldCriterionLabel = regexp.MustCompile(`^(\*\*|__)(?i:` + criterionName + `)\s*[:.—–-]\s*`)
	// afterScenario tells a title from a sentence that opens with "Scenario".
	afterScenario = regexp.MustCompile(`^(?i: outline| template)?(?: ?#?(?:[\d.]*|[A-Z])[*_ ]*(?:[:：—–]|- )| \d+(?:\. |[*_.]*$))`)
	tagLine       = regexp.MustCompile(`^@\S+(?: @\S+)*$`)

	scenarioWords = wordSet("scenario szenario scénario escenario cenário scenariusz сценарий シナリオ 场景 시나리오")
	firstSteps    = wordSet("given angenommen dado soit")
	laterSteps    = wordSet("when then and but wenn dann cuando entonces quand alors quando então")
	gherkinTops   = wordSet("feature background rule")
)

func leadOf(text string) lead {
	words := undecorated(text)
	first, rest := cutWord(words)
	word := strings.ToLower(first)
	switch {
	case word == "ac" && (criterionLabel.MatchString(text) || boldCriterionLabel.MatchString(text)):
		return numbered
	case scenarioWords[word] && afterScenario.MatchString(rest):
		return scenario
	case tagLine.MatchString(text):
		return gherkinTop
	case word == first: // a wrapped sentence, since keywords have a capital
		return noLead
	case firstSteps[word]:
		return firstStep
	case laterSteps[word]:
		return laterStep
	case word == "examples" && rest == ":":
		return examples
	case gherkinTops[word] && strings.HasPrefix(rest, ":") && words == text:
		return gherkinTop
	}
	return noLead
}

func (l lead) step() bool { return l == firstStep || l == laterStep }

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
