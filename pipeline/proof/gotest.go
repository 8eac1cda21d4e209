package proof

import (
	"encoding/json"
	"regexp"
	"strings"
)

var (
	goResult  = regexp.MustCompile(`^--- (PASS|FAIL|SKIP): (\S+) \(|^ +--- (PASS|FAIL|SKIP): (\S+/\S+) \(`)
	goPackage = regexp.MustCompile(`^(ok  |FAIL|\?   )\t\S+`)
)

// withoutEvents turns the output of go test -json into that of go test -v.
// Events of several packages are mixed, so each package's are gathered.
func withoutEvents(output string) string {
	var plain strings.Builder
	pending := map[string][]string{}
	for line := range strings.Lines(output) {
		var event struct{ Action, Package, Test, Output string }
		if !strings.HasPrefix(line, "{") || json.Unmarshal([]byte(line), &event) != nil || event.Action == "" {
			plain.WriteString(line)
			continue
		}
		pending[event.Package] = append(pending[event.Package], event.Output)
		if event.Test == "" {
			plain.WriteString(strings.Join(pending[event.Package], ""))
			delete(pending, event.Package)
		}
	}
	for _, rest := range pending {
		plain.WriteString(strings.Join(rest, ""))
	}
	return plain.String()
}

// readGo reads go test. Without -v it names only the tests that fail, and so gives no counts.
func readGo(output string) (r report) {
	results := map[string]string{}
	for line := range strings.Lines(output) {
		if match := goResult.FindStringSubmatch(line); match != nil {
			results[match[2]+match[4]] = match[1] + match[3]
		}
		if !goPackage.MatchString(line) {
			continue
		}
		r.found = true
		if !strings.Contains(line, "[no tests to run]") {
			r.counts = r.counts.plus(countLeaves(results))
			r.uncounted = r.uncounted || len(results) == 0 && strings.HasPrefix(line, "ok")
		}
		clear(results)
	}
	r.counts, r.found = r.counts.plus(countLeaves(results)), r.found || len(results) > 0
	if !strings.Contains(output, "=== RUN") && r.counts.Failed > 0 {
		r.partial = true
	}
	return r
}

// countLeaves leaves out a test with subtests, which passes even if they are all skipped.
func countLeaves(results map[string]string) (counts Counts) {
	covered := map[string]bool{}
	for name, result := range results {
		for i := range len(name) {
			if name[i] == '/' && (results[name[:i]] != "FAIL" || result == "FAIL") {
				covered[name[:i]] = true
			}
		}
	}
	for name, result := range results {
		if !covered[name] {
			counts.add(result, 1)
		}
	}
	return counts
}
