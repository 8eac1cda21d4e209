package tamper

import (
	"regexp"
	"slices"
	"strings"
)

// pairUp finds each old statement among the new ones: the same, or else with
// the same first line, or with more cases, or else as a test that differs only in its name, or has only that left.
func pairUp(before, after []*node) (now map[*node]*node, added []*node) {
	now, added = map[*node]*node{}, slices.Clone(after)
	for _, alike := range []func(a, b *node) bool{
		func(a, b *node) bool { return a.all == b.all },
		func(a, b *node) bool { return a.head == b.head },
		func(a, b *node) bool {
			return gainsCases(a.tokens, b.tokens) || gainsCases(a.allTokens(), b.allTokens())
		},
		func(a, b *node) bool {
			return a.body == b.body && len(a.children) > 0 && a.test && b.test && isRename(a, b)
		},
		func(a, b *node) bool { return a.test && b.test && a.title() != "" && a.title() == b.title() },
	} {
		for _, old := range before {
			if now[old] != nil {
				continue
			}
			if i := slices.IndexFunc(added, func(n *node) bool { return alike(old, n) }); i >= 0 {
				now[old] = added[i]
				added = slices.Delete(added, i, i+1)
			}
		}
	}
	return now, added
}

// isRename reports whether two first lines differ in one token. In a line with cases or a condition to skip, that need not be the name.
func isRename(a, b *node) bool {
	if a.matches(caseList) || a.matches(skip) {
		return false
	}
	x, y := strings.Fields(quotedText.ReplaceAllString(a.head, `""`)), strings.Fields(quotedText.ReplaceAllString(b.head, `""`))
	differences := 0
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			differences++
		}
	}
	return len(x) == len(y) && differences <= 1
}

var (
	quotedText = regexp.MustCompile(`".*"`)
	testTitle  = regexp.MustCompile(`^(?:async )?(?:func|def|fn|class) \w+|"[^"]*"`)
)

func (n *node) title() string { return testTitle.FindString(n.head) }
