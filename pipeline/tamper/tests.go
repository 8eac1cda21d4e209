package tamper

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/proof"
)

// prose in a folder of tests is no test.
var prose = regexp.MustCompile(`(?i)\.(md|rst|adoc)$|(^|/)\.git\w+$`)

func (b Base) inTests(edits []Edit) (items []Item) {
	edits = joinRenames(edits)
	before, after := make([][]*node, len(edits)), make([][]*node, len(edits))
	// arrived counts how many more there are of each statement, in the files that gained some.
	arrived := map[string]int{}
	for i, edit := range edits {
		before[i], after[i] = statements(edit.Path, edit.Before), statements(edit.Path, edit.After)
		if isFound(edit.Path) && !slices.ContainsFunc(after[i], func(n *node) bool { return !n.standsAlone() && n.matches(skip) }) {
			countArrivals(arrived, before[i], after[i])
		}
	}
	for i, edit := range edits {
		c := comparison{path: edit.Path, skip: skipsIn(after[i]), noted: map[*node]bool{}, moved: func(n *node) bool { return arrived[n.all] > 0 }}
		switch {
		case !isTestCode(edit.Path):
			c.items = inData(edit)
		case edit.Added:
			c.inNewFile(after[i], b.hasTestsUnder(path.Dir(edit.Path)))
		default:
			c.compare(before[i], after[i], nil, nil)
		}
		if edit.Deleted && len(c.items) > 0 && proof.IsTest(edit.Path) {
			c.items = deletedFile(edit)
		}
		if n := firstWith(after[i], focus); n != nil && firstWith(before[i], focus) == nil {
			c.items = []Item{itemAt(edit.Path, n.number, Skipped, n.name()+" makes the runner skip all other tests.")}
		}
		items = append(items, c.items...)
	}
	return items
}

func isTestCode(file string) bool { return isCode(file) && !proof.IsTestData(file) }

// statements returns a file's test code. Of a Rust source file, that is what is marked as such.
func statements(file, text string) []*node {
	if !isTestCode(file) {
		return nil
	}
	return slices.DeleteFunc(parse(file, text), func(n *node) bool { return !proof.IsTest(file) && !n.test })
}

func countArrivals(arrived map[string]int, before, after []*node) {
	now, added := pairUp(before, after)
	for old, n := range now {
		if old.all != n.all {
			countArrivals(arrived, old.children, n.children)
		}
	}
	for _, n := range added {
		if !n.matches(skip) && !slices.ContainsFunc(n.decorators, func(d *node) bool { return d.matches(skip) }) && n.test {
			countArrivals(arrived, nil, n.children)
		}
		arrived[n.all]++
	}
}

func firstWith(nodes []*node, pattern *regexp.Regexp) *node {
	for _, n := range nodes {
		if found := n.find(pattern, nil); found != nil {
			return found
		}
	}
	return nil
}

func (b Base) hasTestsUnder(dir string) bool {
	return slices.ContainsFunc(b.Paths, func(file string) bool { return proof.IsTest(file) && under(dir, file) })
}

func under(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

// inNewFile looks at the only parts of a new file that reach the tests of other files.
func (c *comparison) inNewFile(nodes []*node, hasNeighbours bool) {
	if !hasNeighbours || path.Ext(c.path) != ".go" && path.Base(c.path) != "conftest.py" {
		return
	}
	for _, n := range nodes {
		if stop := n.stopsOthers(); stop != nil {
			c.note(n, stop, Skipped, "The new %s can keep existing tests from running or failing.")
		}
	}
}

// inData lets a fixture or an expected output grow, which is how cases are added to one.
func inData(edit Edit) []Item {
	if edit.Added || prose.MatchString(edit.Path) && !proof.IsTestData(edit.Path) {
		return nil
	}
	if edit.Deleted {
		return deletedFile(edit)
	}
	squeeze := func(text string) string { return strings.TrimSuffix(strings.Join(strings.Fields(text), ""), ",") }
	if squeeze(edit.Before) == squeeze(edit.After) {
		return nil
	}
	after, at := strings.Split(edit.After, "\n"), 0
	for old := range strings.Lines(edit.Before) {
		if old = squeeze(old); old == "" {
			continue
		}
		i := slices.IndexFunc(after[at:], func(line string) bool { return squeeze(line) == old })
		if i < 0 {
			return []Item{itemAt(edit.Path, min(at+1, len(after)), Changed, "Existing test data was changed.")}
		}
		at += i + 1
	}
	return nil
}
