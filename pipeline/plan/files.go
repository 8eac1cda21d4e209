package plan

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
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
	target := segmentsOf(file)
	return slices.ContainsFunc(patternsOf(entries), func(p pattern) bool {
		return p.leadsTo(target) || intersect(p, target, matchesName)
	})
}

// patternsOf returns all that a task with these entries may change, lock files included.
func patternsOf(entries []string) []pattern {
	var patterns []pattern
	for _, entry := range entries {
		for _, p := range parsePatterns(entry) {
			patterns = append(patterns, p)
			last := len(p) - 1
			for _, lock := range lockFiles[p[last]] {
				patterns = append(patterns, append(p[:last:last], lock))
			}
		}
	}
	return patterns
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

// Overlap lists the entries of ours that could be the same files as any of theirs.
func Overlap(ours, theirs []string) []string {
	var claimed fileSet
	for _, p := range patternsOf(theirs) {
		claimed.add(p)
	}
	return slices.DeleteFunc(slices.Clone(ours), func(entry string) bool {
		return !slices.ContainsFunc(patternsOf([]string{entry}), claimed.overlaps)
	})
}
