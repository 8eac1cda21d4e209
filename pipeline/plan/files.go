package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// lockFiles lists what changes together with each manifest, in lower case.
var lockFiles = map[string][]string{
	"cargo.toml":     {"cargo.lock"},
	"composer.json":  {"composer.lock"},
	"gemfile":        {"gemfile.lock"},
	"go.mod":         {"go.sum"},
	"go.work":        {"go.work.sum"},
	"mix.exs":        {"mix.lock"},
	"package.json":   {"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"},
	"pipfile":        {"pipfile.lock"},
	"pubspec.yaml":   {"pubspec.lock"},
	"pyproject.toml": {"uv.lock", "poetry.lock", "pdm.lock"},
}

// IsLockFile reports whether a package manager writes the file.
func IsLockFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	for _, locks := range lockFiles {
		if slices.Contains(locks, name) {
			return true
		}
	}
	return false
}

// Covers reports whether the file is within one of the paths, folders or globs.
func Covers(entries []string, file string) bool {
	target := pattern{segments: segmentsOf(file)}
	return slices.ContainsFunc(patternsOf(entries), target.overlaps)
}

func checkPath(entry string) error {
	clean := cleanPath(entry)
	switch {
	case strings.TrimSpace(entry) == "":
		return fmt.Errorf("the path %q is empty", entry)
	case path.IsAbs(clean), clean == "..", strings.HasPrefix(clean, "../"):
		return fmt.Errorf("the path %q leaves the repository", entry)
	case !doublestar.ValidatePattern(clean):
		return fmt.Errorf("the glob %q is malformed", entry)
	}
	return nil
}

func cleanPath(entry string) string {
	return path.Clean(strings.ReplaceAll(strings.TrimSpace(entry), `\`, "/"))
}

// segmentsOf folds letter case and accents' encodings, which some file systems ignore.
func segmentsOf(entry string) []string {
	return strings.Split(strings.ToLower(norm.NFC.String(cleanPath(entry))), "/")
}

// pattern is a path or a glob. A folder is the glob for all that is in it.
type pattern struct {
	segments []string
	glob     bool
}

const wildcards = "*?[]{}"

func patternsOf(entries []string) []pattern {
	var patterns []pattern
	for _, entry := range entries {
		for _, choice := range expandBraces(strings.TrimSpace(entry)) {
			segments := segmentsOf(choice)
			if segments[0] == "." {
				segments = []string{"**"}
			} else if strings.HasSuffix(choice, "/") || strings.HasSuffix(choice, `\`) {
				segments = append(segments, "**")
			}
			glob := slices.ContainsFunc(segments, hasWildcard)
			patterns = append(patterns, pattern{segments, glob})
			last := len(segments) - 1
			for _, lock := range lockFiles[segments[last]] {
				patterns = append(patterns, pattern{append(segments[:last:last], lock), glob})
			}
		}
	}
	return patterns
}

// expandBraces spells out the first {a,b}, whose choices may span folders.
func expandBraces(entry string) []string {
	before, rest, _ := strings.Cut(entry, "{")
	inside, after, closed := strings.Cut(rest, "}")
	if !closed || !strings.Contains(inside, ",") || strings.Contains(inside, "{") {
		return []string{entry}
	}
	var choices []string
	for choice := range strings.SplitSeq(inside, ",") {
		choices = append(choices, before+choice+after)
	}
	return choices
}

func hasWildcard(segment string) bool { return strings.ContainsAny(segment, wildcards) }

func (p pattern) literalPart() []string {
	if i := slices.IndexFunc(p.segments, hasWildcard); p.glob && i >= 0 {
		return p.segments[:i]
	}
	return p.segments
}

// overlaps reports whether some file could fall under both patterns.
func (p pattern) overlaps(q pattern) bool {
	return p.leadsTo(q) || q.leadsTo(p) || intersect(p.segments, q.segments, map[[2]int]bool{})
}

// leadsTo reports whether p is a folder, written without its slash, on the way to q.
func (p pattern) leadsTo(q pattern) bool {
	return len(p.segments) < len(q.segments) && slices.Equal(p.segments, q.segments[:len(p.segments)])
}

// intersect reports whether one path can match both lists. Remembering what
// was tried keeps a run of ** from taking exponential time.
func intersect(a, b []string, tried map[[2]int]bool) bool {
	if len(a) == 0 || len(b) == 0 {
		return !slices.ContainsFunc(slices.Concat(a, b), func(s string) bool { return s != "**" })
	}
	if a[0] != "**" && b[0] != "**" {
		return namesIntersect(a[0], b[0]) && intersect(a[1:], b[1:], tried)
	}
	state := [2]int{len(a), len(b)}
	if tried[state] {
		return false
	}
	tried[state] = true
	return intersect(a[1:], b, tried) || intersect(a, b[1:], tried)
}

// namesIntersect compares two segments. It takes brackets both as a class and
// as text, because web frameworks name files like [id].tsx. Two globs are
// taken to meet unless their fixed ends rule it out.
func namesIntersect(a, b string) bool {
	if !strings.ContainsAny(a, "*?{") || !strings.ContainsAny(b, "*?{") {
		return a == b || doublestar.MatchUnvalidated(a, b) || doublestar.MatchUnvalidated(b, a)
	}
	headA, headB := a[:strings.IndexAny(a, wildcards)], b[:strings.IndexAny(b, wildcards)]
	tailA, tailB := a[strings.LastIndexAny(a, wildcards)+1:], b[strings.LastIndexAny(b, wildcards)+1:]
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}
