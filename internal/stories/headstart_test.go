package stories

import (
	"strings"
	"testing"
)

// In this plan 003 needs only 001, and 004 shares a file with 002.
const twoChains = `{"title": "write the letters", "tasks": [
	{"id": "001", "title": "write a", "files": ["a.txt"], "criteria": ["AC-1"]},
	{"id": "002", "title": "write b", "files": ["b.txt"], "criteria": ["AC-2"]},
	{"id": "003", "title": "write c", "files": ["c.txt"], "criteria": ["AC-3"], "depends_on": ["001"]},
	{"id": "004", "title": "write d", "files": ["d.txt", "b.txt"], "criteria": ["AC-4"]}]}`

func withHeadStart(t *testing.T) *story {
	t.Helper()
	s := start(t, gitea, map[string]string{".wavestack.yaml": "test: sh test.sh\nhead_start: true\n"})
	s.on("plan", answers(twoChains))
	s.on("task 003", runs("cp a.txt c.txt"))
	s.on("task 004", runs("cp b.txt d.txt"))
	return s
}

func (s *story) expectTwoLayers(second string) {
	s.Helper()
	s.waitForLabel("review")
	pulls := s.pulls()
	equal(s, "layers", len(pulls), 2)
	equal(s, "the first layer", s.diff(pulls[0]), "a.txt b.txt")
	equal(s, "the second layer", s.diff(pulls[1]), "c.txt d.txt")
	equal(s, "its files", s.files(pulls[1].Head.Ref), second+" notes.txt:one")
}

func TestATaskWithAHeadStartBeginsEarlyAndJoinsItsOwnWave(t *testing.T) {
	s := withHeadStart(t)
	release := s.hold("task 002")
	s.trigger()
	s.waitForComment(s.issue, "| 003 write c | AC-3 | #4 | built |")
	equal(t, "calls of the task that shares a file with 002", len(s.asked("task 004")), 0)
	equal(t, "pull requests", len(s.pulls()), 0)
	s.restartBot()
	release()
	s.expectTwoLayers("a.txt:a b.txt:b c.txt:a d.txt:b")
	s.expectCalls(map[string]int{"task 001": 1, "task 003": 1, "task 004": 1})
}

func TestAHeadStartIsRedoneOnlyIfAReviewChangesWhatItBuiltOn(t *testing.T) {
	s := withHeadStart(t)
	s.on("code-review 1", inTurn(finds("blocker", "a.txt", "Shout the a."), answers(noFindings)))
	s.on("rework", runs("echo A >a.txt"))
	release := s.hold("rework")
	s.trigger()
	s.waitUntil("all four are built", func() bool { return strings.Count(s.status(), "| built |") == 4 })
	release()
	s.expectTwoLayers("a.txt:A b.txt:b c.txt:A d.txt:b")
	s.expectCalls(map[string]int{"task 003": 2, "task 004": 1})
}

func TestAHeadStartIsRedoneIfALowerTaskChangesItsFilesUnplanned(t *testing.T) {
	s := withHeadStart(t)
	s.on("task 002", func(call) act {
		return act{Script: "echo b | tee b.txt >>notes.txt", Result: `{"status": "done", "summary": "Done.", "extra_files": [{"path": "notes.txt", "reason": "It lists b."}]}`}
	})
	s.on("plan", answers(strings.Replace(twoChains, `["c.txt"]`, `["c.txt", "notes.txt"]`, 1)))
	s.on("task 003", runs("cp notes.txt c.txt"))
	release := s.hold("task 002")
	s.trigger()
	s.waitForComment(s.issue, "| 003 write c | AC-3 | #4 | built |")
	release()
	s.waitForLabel("review")
	s.contains(s.files(s.pulls()[1].Head.Ref), "c.txt:one c.txt:b")
}

func TestAHeadStartIsRedoneWhenTheTaskBelowIs(t *testing.T) {
	s := withHeadStart(t)
	s.on("task 001", inTurn(runs("echo BROKEN >a.txt"), runs("echo a >a.txt")))
	release := s.hold("task 002")
	s.trigger()
	s.waitForComment(s.issue, "| 003 write c | AC-3 | #4 | built |")
	release()
	s.expectTwoLayers("a.txt:a b.txt:b c.txt:a d.txt:b")
	s.expectCalls(map[string]int{"task 001": 2, "task 003": 2})
}

func TestATaskThatFailsEarlyIsTriedAgainInItsOwnWave(t *testing.T) {
	s := withHeadStart(t)
	s.on("task 003", runs("cp b.txt c.txt")) // the plan does not say that it needs 002
	release := s.hold("task 002")
	s.trigger()
	s.waitForAgent("task 003", 2)
	release()
	s.expectTwoLayers("a.txt:a b.txt:b c.txt:b d.txt:b")
	s.expectCalls(map[string]int{"task 003": 3})
}

func TestNoHeadStartGoesPastTheApprovedWave(t *testing.T) {
	s := withHeadStart(t)
	s.build("/build")
	s.waitForCall(1)
	s.say("/build approve --first-wave")
	s.waitForPulls(1)
	s.settle()
	s.expectCalls(map[string]int{"task 003": 0, "task 004": 0})
}
