package proof

import (
	"fmt"
	"regexp"
	"strings"

	"wavestack/internal/markdown"
)

// Stub is a mark of unfinished work.
type Stub struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func (s Stub) String() string {
	return fmt.Sprintf("A stub marker was added at %s:%d, which voids the evidence: %s", s.Path, s.Line, markdown.Code(s.Text))
}

const (
	comment    = `(^|\s)(//+|#+|/?\*+|--|<!--|;+)\s*`
	unfinished = `(not (yet )?implemented|unimplemented|implement me)`
	// These two are whole messages. A "todo: " in lower case is how the errors of a package of that name begin.
	saysTodo       = `["'](todo[.!]*["']|(?-i:TODO): \pL)`
	saysUnfinished = `["']` + unfinished + `( yet)?([.!]*["']|:)`
)

// The patterns go by a word's place, so that context.TODO() and the states of a to-do list are no stubs.
var (
	reminder = anyOf(
		comment+`@?(TODO|FIXME|XXX)\b`,
		`(?i:`+comment+`((todo|fixme)\s*[:(]|`+unfinished+`|stub\W*$))`,
		`^(TODO|FIXME|TBD)(\(\w+\))?: \pL+( \pL[^=]*[^,;({\[])?\.?$`, // inside a docstring or a block comment
		`(?i:\bskip[( ](`+saysTodo+`|`+saysUnfinished+`))`)
	// placeholder is a line that, in code, would be a member of an enum.
	placeholder = regexp.MustCompile(`^(TODO|FIXME|TBD)([:(]|\W*$)`)
	prose       = regexp.MustCompile(`(?i)\.(mdx?|rst|adoc|txt)$`)

	// givesUp is code that stands in for the work.
	givesUp = anyOf(
		`\b(todo|unimplemented)!\(|\b(raise|throw new) NotImplemented(Error|Exception)\b`,
		`(^|[=\s])TODO\([^()]*\)( [}/].*)?$`,
		`\b(return|echo) ["']TODO: \pL`,
		`(?i:\b(panic!?|throw|raise|fatal|errors\.New|Errorf|(Runtime)?(Error|Exception))[( ]`+saysTodo+`)`,
		`(?i:\b(panic|throw|raise|return|echo|fatal)\b[^"']*`+saysUnfinished+`)`)
	status501 = regexp.MustCompile(`\b(501|StatusNotImplemented|NOT_IMPLEMENTED)\b`)
)

// isStub lets test code give up: a fake does so in the methods that it has no use for, and a test that does so fails.
func isStub(file, line string, inTests bool) bool {
	return reminder.MatchString(line) || prose.MatchString(file) && placeholder.MatchString(line) ||
		!inTests && givesUp.MatchString(line) && !status501.MatchString(line)
}

// StubMarkers lists the markers that a file has after a change and had not before it.
// One that only moved is not new. For a new file, before is empty.
func StubMarkers(path string, before, after []byte) []Stub {
	if IsTestData(path) {
		return nil
	}
	old := map[string]int{}
	for line := range strings.Lines(string(before)) {
		old[markdown.Flatten(line)]++
	}
	var stubs []Stub
	lines := strings.Split(strings.TrimPrefix(string(after), "\ufeff"), "\n")
	inTests := IsTest(path)
	for i, line := range lines {
		line = markdown.Flatten(line)
		inTests = inTests || line == "mod tests {" // with which a Rust file ends
		if old[line]--; old[line] >= 0 || !isStub(path, line, inTests) {
			continue
		}
		if abstract := strings.Contains(strings.Join(lines[max(0, i-3):i], ""), "abstractmethod"); !abstract {
			stubs = append(stubs, Stub{path, i + 1, markdown.Clip(100, line)})
		}
	}
	return stubs
}
