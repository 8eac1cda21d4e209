// Package testtool finds the real programs and files that tests run against.
// They come from the project's own folder and never from PATH, so that a test
// cannot start a developer's own agent by accident.
package testtool

import (
	"os"
	"path/filepath"
	"testing"
)

// start is read before any test can change the working folder.
var start, _ = os.Getwd()

// Path returns the program of this name in .tools/bin. If it is missing the
// test is skipped, except in CI, where a skip would hide the gap.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	return find(tb, "bin", name, name)
}

// File returns the file of this name in .tools/share: "api.github.com.json" or
// "webhooks-examples.json". If it is missing the test stops as with [Path].
func File(tb testing.TB, name string) string {
	tb.Helper()
	return find(tb, "share", name, "github-description")
}

func find(tb testing.TB, folder, name, tool string) string {
	tb.Helper()
	path := filepath.Join(moduleRoot(tb), ".tools", folder, name)
	if _, err := os.Stat(path); err != nil {
		stop := tb.Skipf
		if os.Getenv("CI") != "" {
			stop = tb.Fatalf
		}
		stop("%s is missing: fetch it with `scripts/tools.sh %s`", name, tool)
	}
	return path
}

func moduleRoot(tb testing.TB) string {
	tb.Helper()
	for dir := start; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			tb.Fatalf("found no go.mod in or above %q", start)
		}
	}
}
