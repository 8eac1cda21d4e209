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
)

// stubMarker goes by a word's place, so that context.TODO() and a test of a to-do list are no stubs.
var stubMarker = regexp.MustCompile(strings.Join([]string{
	comment + `@?(TODO|FIXME|XXX)\b`,
	`(?i)` + comment + `((todo|fixme)\s*[:(]|` + unfinished + `|stub\W*$)`,
	`(?-i)^(TODO|FIXME|TBD)([:(]|\W*$)`,
	`\b(todo|unimplemented)!\(|\b(raise|throw new) NotImplemented(Error|Exception)\b|[=\s]TODO\(`,
	`(?i)\b(panic!?|throw|raise|return|echo|fatal|skip)\b[^"']*["'](todo\W*["']|todo:|` + unfinished + `)`,
}, "|"))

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
	for i, line := range lines {
		line = markdown.Flatten(line)
		if old[line]--; old[line] >= 0 || !stubMarker.MatchString(line) {
			continue
		}
		if abstract := strings.Contains(strings.Join(lines[max(0, i-3):i], ""), "abstractmethod"); !abstract {
			stubs = append(stubs, Stub{path, i + 1, markdown.Clip(100, line)})
		}
	}
	return stubs
}
