package tamper

import (
	"regexp"
	"slices"
)

var (
	namedMark = anyOf(`^\w+ = ((pytest \. )?mark \. (skip|skipif|xfail)|unittest \. skip\w*)\b`)
	// reachesTests is the mark of a whole file, or a test that is handed to a mark.
	reachesTests = anyOf(`^pytestmark\b`, ` [tT]est\w* [,)]`)
)

// namesMark reports whether the statement only gives a name to a mark that skips, which does nothing until it is used.
func (n *node) namesMark() bool {
	return n.matches(namedMark) && !reachesTests.MatchString(shape(n.allTokens()))
}

// skipsIn returns the signs of a skip in a file, with the names that it gives to such marks.
func skipsIn(nodes []*node) *regexp.Regexp {
	var uses []string
	for _, n := range nodes {
		if n.namesMark() {
			uses = append(uses, `\b`+n.tokens[0]+`\b`)
		}
	}
	if uses == nil {
		return skip
	}
	return anyOf(append(uses, skip.String())...)
}

// isIdleMark reports whether a new statement names a mark, by a name that no old one uses.
func (n *node) isIdleMark(before []*node) bool {
	return n.namesMark() && !slices.Contains(flatten(before), n.tokens[0])
}
