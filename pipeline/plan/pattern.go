package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// pattern is the segments of a path or a glob. A folder is the glob for all that is in it.
type pattern []string

const wildcards = "*?[]{}"

// parsePatterns returns one pattern for each choice that the entry's braces offer.
func parsePatterns(entry string) []pattern {
	var patterns []pattern
	for _, choice := range expandBraces(strings.TrimSpace(entry)) {
		p := segmentsOf(choice)
		if p[0] == "." {
			p = pattern{"**"}
		} else if strings.HasSuffix(choice, "/") || strings.HasSuffix(choice, `\`) {
			p = append(p, "**")
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// segmentsOf folds letter case and accents' encodings, which some file systems ignore.
func segmentsOf(entry string) pattern {
	return strings.Split(strings.ToLower(norm.NFC.String(cleanPath(entry))), "/")
}

var innermostBraces = regexp.MustCompile(`\{[^{}]*,[^{}]*\}`)

// expandBraces spells out each {a,b}, whose choices may span folders. An entry
// with too many choices stands for the whole folder that holds them.
func expandBraces(entry string) []string {
	const maxChoices = 256
	var done []string
	for todo := []string{entry}; len(todo) > 0; todo = todo[1:] {
		if len(done)+len(todo) > maxChoices {
			fixed, _, _ := strings.Cut(entry, "{")
			folder, _ := path.Split(fixed)
			return []string{folder + "**"}
		}
		next := todo[0]
		m := innermostBraces.FindStringIndex(next)
		if m == nil {
			done = append(done, next)
			continue
		}
		for choice := range strings.SplitSeq(next[m[0]+1:m[1]-1], ",") {
			todo = append(todo, next[:m[0]]+choice+next[m[1]:])
		}
	}
	return done
}

func hasWildcard(segment string) bool { return strings.ContainsAny(segment, wildcards) }

func (p pattern) literalPart() []string {
	if i := slices.IndexFunc(p, hasWildcard); i >= 0 {
		return p[:i]
	}
	return p
}

// overlaps reports whether some file could fall under both patterns.
func (p pattern) overlaps(q pattern) bool {
	return p.leadsTo(q) || q.leadsTo(p) || intersect(p, q, namesMeet)
}

// leadsTo reports whether p is q, or a folder written without its slash on the way to q.
func (p pattern) leadsTo(q pattern) bool {
	return len(p) <= len(q) && slices.Equal(p, q[:len(p)])
}

// intersect reports whether one path can match both patterns, given how two segments compare.
func intersect(p, q pattern, meet func(a, b string) bool) bool {
	tried := map[[2]int]bool{} // keeps a run of ** from taking exponential time
	var from func(a, b pattern) bool
	from = func(a, b pattern) bool {
		if len(a) == 0 || len(b) == 0 {
			return !slices.ContainsFunc(slices.Concat(a, b), func(s string) bool { return s != "**" })
		}
		if a[0] != "**" && b[0] != "**" {
			return meet(a[0], b[0]) && from(a[1:], b[1:])
		}
		state := [2]int{len(a), len(b)}
		if tried[state] {
			return false
		}
		tried[state] = true
		return from(a[1:], b) || from(a, b[1:])
	}
	return from(p, q)
}

// matchesName takes brackets both as a class and as text, because web
// frameworks name files like [id].tsx.
func matchesName(glob, name string) bool {
	return glob == name || doublestar.MatchUnvalidated(glob, name)
}

// namesMeet takes two globs to meet unless their fixed ends rule it out: a
// needless wait costs less than a conflict.
func namesMeet(a, b string) bool {
	if !hasWildcard(a) || !hasWildcard(b) {
		return matchesName(a, b) || matchesName(b, a)
	}
	headA, headB := a[:strings.IndexAny(a, wildcards)], b[:strings.IndexAny(b, wildcards)]
	tailA, tailB := a[strings.LastIndexAny(a, wildcards)+1:], b[strings.LastIndexAny(b, wildcards)+1:]
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}
