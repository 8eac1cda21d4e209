package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	shortRef = `(?:([\w.-]+/[\w.-]+)|(?i:pr|issue))?#(\d+)`
	issueURL = `https?://([^/\s]+)/(?:[^/\s]+/)*?([\w.-]+/[\w.-]+)/(?:issues|pulls?)/(\d+)`
)

var (
	reference = regexp.MustCompile(`^[*_]*(?:` + shortRef + `|` + issueURL + `)(?:\b|_)`)
	link      = regexp.MustCompile(`\[([^\[\]]*)\]\(([^()\s]*)[^()]*\)`)
	remark    = regexp.MustCompile(`\([^()]*\)`)
	tokens    = regexp.MustCompile(`https?://[^\s<>()|,;]*[^\s<>()|,;.]|[\w.-]+/[\w.-]+#\d+|#\w+|[\pL\d]+(?:['’.#-][\pL\d]+)*|[,;.!?&+|\n—–。]`)
)

func mayHoldRef(prose string) bool {
	return strings.Contains(prose, "#") || strings.Contains(prose, "/issues/") || strings.Contains(prose, "/pull")
}

func opensWithRef(prose string) bool { return reference.MatchString(withoutLinks(prose)) }

// withoutLinks replaces a link to an issue by its address and any other by its text.
func withoutLinks(prose string) string {
	return link.ReplaceAllStringFunc(prose, func(s string) string {
		m := link.FindStringSubmatch(s)
		if reference.MatchString(m[2]) {
			return m[2] + " "
		}
		return m[1]
	})
}

// mayBeColour reports whether a reference is written as a grey or a six-digit colour is.
func (r Ref) mayBeColour() bool {
	return r.Repo == "" && (r.Number < 1000 && r.Number%111 == 0 || 100000 <= r.Number && r.Number <= 999999)
}

// A token is a reference, or else a lower-case word or punctuation mark.
type token struct {
	ref  Ref
	word string
}

func (t token) isRef() bool { return t.word == "" }

// tokenize leaves out remarks in parentheses, but for those like "(#12)".
func tokenize(prose string) []token {
	prose = remark.ReplaceAllStringFunc(prose, func(s string) string {
		if reference.MatchString(s[1:]) {
			return s
		}
		return " "
	})
	var list []token
	for _, s := range tokens.FindAllString(prose, -1) {
		t := token{word: strings.ToLower(s)}
		if m := reference.FindStringSubmatch(s); m != nil && !strings.HasPrefix(m[2], "0") { // #008000 is a colour
			if n, err := strconv.ParseInt(m[2]+m[5], 10, 64); err == nil && n > 0 {
				t = token{ref: Ref{Host: m[3], Repo: m[1] + m[4], Number: n}}
			}
		}
		list = append(list, t)
	}
	return list
}

var (
	conjunctions = wordSet("and & + or plus und et y e")
	fillers      = wordSet("issue issues pr prs pull request requests ticket tickets both also on by")
	// relations say that the reference after them is something else than a blocker.
	relations = wordSet("none nothing not no blocks blocking unblocks enables related relates see cf follows " +
		"follow-up parent unlike like similar supersedes replaces closes fixes resolves was previously formerly " +
		"discussed tracked reported mentioned described")
	// clauseWords begin a new thought.
	clauseWords = wordSet(". ; ! ? 。 but which whether how what when if so because since as while then though " +
		"we i it this is are will should must")
)

// phraseReach is how many words may stand before a reference, as in "depends
// on the new parser from #12".
const phraseReach = 5

// enumeration returns the references that open tokens as "#1, #2 and #3" does.
func enumeration(tokens []token, reach int) []Ref {
	var refs []Ref
	for i, t := range tokens {
		switch {
		case t.isRef() && reach < 0:
			return refs
		case t.isRef():
			refs, reach = append(refs, t.ref), 0
		case relations[t.word] || clauseWords[t.word]:
			return refs
		case t.word == "," && refs == nil && i > 0, t.word == "|" && i > 0:
			return refs
		case t.word == ",":
			reach = 0
		case conjunctions[t.word] && refs != nil:
			reach = phraseReach
		case t.word == "\n" && (i == 0 || !tokens[i-1].isRef()), t.word == "|", fillers[t.word]:
		default:
			reach--
		}
	}
	return refs
}

// entry returns the references in one entry of a list of blockers. An issue's
// title may come first, and each line may hold another.
func entry(prose string) []Ref {
	tokens := tokenize(prose)
	first := slices.IndexFunc(tokens, token.isRef)
	if first < 0 || strings.HasPrefix(strings.ToLower(undecorated(prose)), "n/a") {
		return nil
	}
	for i, t := range tokens[:first] {
		if t.word == "." || relations[t.word] && (i < 2 || i >= first-3) {
			return nil
		}
	}
	var refs []Ref
	for i := first + 1; i <= len(tokens); i++ {
		if i == len(tokens) || tokens[i].isRef() && tokens[i-1].word == "\n" {
			refs, first = append(refs, enumeration(tokens[first:i], 0)...), i
		}
	}
	return refs
}
