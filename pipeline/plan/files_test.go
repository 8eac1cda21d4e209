package plan_test

import (
	"strings"
	"testing"

	"wavestack/pipeline/plan"
)

func testPairs(t *testing.T, want string, pairs [][2]string) {
	t.Helper()
	for _, pair := range pairs {
		for first := range pair {
			tasks := tasksOf(t, "{id: 1}, {id: 2}")
			tasks[0].Files, tasks[1].Files = []string{pair[first]}, []string{pair[1-first]}
			if got := wavesOf(t, tasks); got != want {
				t.Errorf("%s then %s: waves = %s, want %s", pair[first], pair[1-first], got, want)
			}
		}
	}
}

func TestTasksWithOverlappingFilesNeverShareAWave(t *testing.T) {
	testPairs(t, "1 | 2", [][2]string{
		{"api/user.go", "API/User.go"},
		{"api/user.go", "./api//user.go"},
		{"api/user.go", `api\user.go`},
		{"caf\u00e9.md", "cafe\u0301.md"},
		{"docs/", "docs/guide/a.md"},
		{"docs", "docs/guide/a.md"},
		{"docs", "docs/*.md"},
		{".", "a.go"},
		{"web/**/*.css", "web/a.css"},
		{"web/**/*.css", "web/deep/"},
		{"**/*_test.go", "api/user*"},
		{"[ab].go", "[bc].go"},
		{"[ab].go", "a*.go"},
		{"app/[id]/page.tsx", "app/[id]/"},
		{"{a,b}/{c/d,e}.go", "b/c/d.go"},
		{"{a,b/{c,d}}/x.go", "b/d/x.go"},
		{"gen/" + strings.Repeat("{a,b}", 40), "gen/other"},
		{"go.mod", "go.sum"},
		{"web/package.json", "web/pnpm-lock.yaml"},
		{"crates/*/Cargo.toml", "crates/cli/Cargo.lock"},
	})
}

func TestTasksWithDisjointFilesShareAWave(t *testing.T) {
	testPairs(t, "1 2", [][2]string{
		{"api/user.go", "api/user_test.go"},
		{"doc/", "docs/a.md"},
		{"doc", "docs/a.md"},
		{"*.go", "api/user.go"},
		{"web/**/*.css", "web/**/*.js"},
		{"**/*.css", "Makefile"},
		{"app/[id]/page.tsx", "app/[id]/layout.tsx"},
		{"{a,b}/{c,d}.go", "a/e.go"},
		{"web/package.json", "api/package-lock.json"},
		{"go.mod", "yarn.lock"},
		{strings.Repeat("**/", 40) + "a", strings.Repeat("**/", 40) + "b"},
	})
}

func TestAnEntryCoversTheFilesWithinIt(t *testing.T) {
	for _, c := range []struct {
		entry, file string
		want        bool
	}{
		{"api/user.go", "api/User.go", true},
		{"api", "api/v1/user.go", true},
		{"api/", "api/v1/user.go", true},
		{"app/[id]/*.tsx", "app/[id]/page.tsx", true},
		{"go.mod", "go.sum", true},
		{"go.sum", "go.mod", false},
		{"api/user.go", "api", false},
		{"api/*.go", "api/v1/user.go", false},
		{"app/d.tsx", "app/[id].tsx", false},
		{"app/use*.tsx", "app/[id].tsx", false},
	} {
		if got := plan.Covers([]string{c.entry}, c.file); got != c.want {
			t.Errorf("Covers(%s, %s) = %t, want %t", c.entry, c.file, got, c.want)
		}
	}
}

func TestALockFileIsKnownByItsName(t *testing.T) {
	for file, want := range map[string]bool{"go.sum": true, "cli/Cargo.lock": true, "go.mod": false, "door.lock": false} {
		if got := plan.IsLockFile(file); got != want {
			t.Errorf("IsLockFile(%s) = %t, want %t", file, got, want)
		}
	}
}
