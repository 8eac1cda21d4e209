package tamper

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/markdown"
)

// comparison collects what became of one file's tests.
type comparison struct {
	path string
	// moved reports whether a statement is now in another test file.
	moved func(*node) bool
	// skip matches what skips a test in this file.
	skip  *regexp.Regexp
	items []Item
	// noted holds the tests that have an item, since one is enough for each.
	noted map[*node]bool
}

func (n *node) name() string {
	return markdown.Code(markdown.Clip(80, strings.TrimRight(n.source, " {:")))
}

// note records an item at a line. The owner is the old test, or other statement, that it is about.
func (c *comparison) note(owner, at *node, kind Kind, format string) {
	if !c.noted[owner] {
		c.noted[owner] = true
		c.items = append(c.items, itemAt(c.path, at.number, kind, fmt.Sprintf(format, owner.name())))
	}
}

// compare goes through the statements of one block. The owner is nil at the top of the file.
func (c *comparison) compare(before, after []*node, owner, parent *node) {
	now, added := pairUp(before, after)
	var last *node // the last old statement of the block, where it is now
	for _, old := range before {
		if n := now[old]; n != nil && !isCloser(n.tokens[0]) && (last == nil || n.number > last.number) {
			last = n
		}
	}
	for _, n := range added {
		c.inspect(n, before, owner, last != nil && last.number > n.number)
	}
	for _, old := range before {
		n, about := now[old], cmp.Or(owner, old)
		if old.test {
			about = old
		}
		switch {
		case n != nil && n.all == old.all:
		case n != nil:
			c.compareOne(old, n, about)
		case (owner == nil || old.test) && c.moved(old):
		case old.test:
			c.note(old, old, Deleted, "The test %s was deleted.")
		case owner == nil && len(added) == 0:
			c.note(old, old, Deleted, "%s was deleted from the tests.")
		default:
			c.note(about, nearest(old, added, cmp.Or(parent, old)), Changed, changedMessage(about))
		}
	}
}

func (c *comparison) compareOne(old, n, about *node) {
	switch {
	case n.matches(skip) && !old.matches(skip):
		c.note(about, n, Skipped, "%s is now skipped.")
	case gainsCases(old.allTokens(), n.allTokens()):
		return
	case gainsCases(old.tokens, n.tokens):
	case n.head != old.head && (n.body != old.body || !isRename(old, n)):
		c.note(about, n, Changed, changedMessage(about))
	}
	c.compare(old.decorators, n.decorators, about, n)
	c.compare(old.children, n.children, about, n)
}

func changedMessage(about *node) string {
	if about.test {
		return "The test %s was changed."
	}
	return "%s was changed in the tests."
}

// nearest guesses the new statement that took an old one's place.
func nearest(old *node, added []*node, parent *node) *node {
	if i := slices.IndexFunc(added, func(n *node) bool { return n.tokens[0] == old.tokens[0] }); i >= 0 {
		return added[i]
	}
	if len(added) > 0 {
		return added[0]
	}
	return parent
}

// inspect looks at a new statement among old ones, which follow it if it is early.
func (c *comparison) inspect(n *node, before []*node, owner *node, early bool) {
	about := cmp.Or(owner, n)
	if stop := n.stopsOthers(); stop != nil {
		c.note(n, stop, Skipped, "The new %s can keep existing tests from running or failing.")
		return
	}
	if n.standsAlone() || n.isRow() || owner == nil && n.isIdleMark(before) {
		if n.matches(definition) && slices.ContainsFunc(before, func(old *node) bool { return old.head == n.head }) {
			c.note(n, n, Changed, "A second %s replaces the first.")
		}
		return
	}
	nested := func(part *node) bool { return part.standsAlone() || part.matches(function) || part.contains(fails) }
	skips, leaves := n.find(c.skip, (*node).standsAlone), n.find(leave, nested)
	switch {
	case skips != nil && owner == nil:
		c.note(n, skips, Skipped, "The new %s skips the file's tests.")
	case skips != nil:
		c.note(owner, skips, Skipped, "%s is now skipped.")
	case early && leaves != nil && owner == nil:
		c.note(n, leaves, Skipped, "The new %s ends the tests early.")
	case early && leaves != nil:
		c.note(owner, leaves, Skipped, "%s now ends early.")
	case early && (n.matches(muffle) || overwrites(n, before)), n.matches(fragment), n.strayCloser():
		c.note(about, n, Changed, changedMessage(about))
	}
}

// overwrites reports whether the statement gives a new value to a variable of the old ones.
func overwrites(n *node, before []*node) bool {
	match := assignment.FindStringSubmatch(n.head)
	return match != nil && match[1] != "_" && match[1] != "err" && slices.ContainsFunc(before, func(old *node) bool {
		return old.tokens[0] == match[1]
	})
}

// strayCloser reports whether the line ends a block that was wrapped around old code.
func (n *node) strayCloser() bool { return isCloser(n.tokens[0]) && n.head != "" }
