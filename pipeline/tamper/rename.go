package tamper

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/proof"
)

// hidden names keep a file from the usual run of its tests.
var hidden = regexp.MustCompile(`(^|/)[_.][^_/][^/]*(/.*)?\.go$|_(windows|darwin|plan9|js|wasm|wasip1|android|ios|aix|solaris|\w+bsd|arm|386|s390x|mips\w*)_test\.go$`)

// joinRenames makes one edit of a deleted file and the new one that is most like it.
func joinRenames(edits []Edit) []Edit {
	edits = slices.Clone(edits)
	for i := range edits {
		gone := edits[i]
		if !gone.Deleted {
			continue
		}
		lines := lineSet(gone.Before)
		best, most := -1, len(lines)/2
		for j, edit := range edits {
			if !edit.Added || !runsAlike(gone.Path, edit.Path) {
				continue
			}
			if edit.After == gone.Before {
				best = j
				break
			}
			if n := shared(lines, edit.After); n > most {
				best, most = j, n
			}
		}
		if best >= 0 {
			edits[i], edits[best] = Edit{}, Edit{Path: edits[best].Path, Before: gone.Before, After: edits[best].After}
		}
	}
	return slices.DeleteFunc(edits, func(edit Edit) bool { return edit.Path == "" })
}

// runsAlike reports whether a runner that finds the one file would find the other.
func runsAlike(from, to string) bool {
	sameLanguage := path.Ext(from) == path.Ext(to) || isCode(from) && lexers[path.Ext(from)] == lexers[path.Ext(to)]
	return sameLanguage && proof.IsTestData(from) == proof.IsTestData(to) &&
		(proof.HasTestName(to) || !proof.HasTestName(from)) && (hidden.MatchString(from) || !hidden.MatchString(to))
}

func lineSet(text string) map[string]bool {
	lines := map[string]bool{}
	for line := range strings.Lines(text) {
		lines[strings.TrimSpace(line)] = true
	}
	return lines
}

func shared(lines map[string]bool, text string) (n int) {
	for line := range lineSet(text) {
		if lines[line] {
			n++
		}
	}
	return n
}

// isFound reports whether the usual runner would find tests that are moved to the file.
func isFound(file string) bool {
	needsName := slices.Contains([]string{".go", ".py", ".rb", ".sh"}, path.Ext(file))
	return !hidden.MatchString(file) && (proof.HasTestName(file) || !needsName)
}
