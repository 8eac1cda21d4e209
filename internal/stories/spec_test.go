package stories

import (
	"fmt"
	"testing"
)

func TestAPlaceholderIsRefusedWithNoModelAsked(t *testing.T) {
	s := start(t, either, nil)
	s.on("plan", answers(oneTask))
	s.open("## Acceptance criteria\n\n- It is fast\n- The limit is TBD\n")
	s.label("ready-for-agent")
	s.contains(s.waitForCall(1), "not ready", "Line 4", "TBD", "/build")
	equal(t, "labels", s.labels(), "needs-info ready-for-agent")
	equal(t, "calls", len(s.asked("readiness")), 0)
	equal(t, "tickets", len(s.tickets()), 0)

	comment := s.say("## Spec\n\n" + spec)
	s.waitForLabel("review")
	equal(t, "labels", s.labels(), "ready-for-agent review")
	s.contains(s.status(), fmt.Sprint("#issuecomment-", comment))
}

func TestAVagueSpecIsRefusedAndNotJudgedTwice(t *testing.T) {
	s := start(t, either, nil)
	s.on("readiness", answers(`{"ready": false, "advice": {"verdict": "approved"}, "gaps": [{"where": "line 5", "problem": "Which a?", "remedy": "Name the alphabet."}]}`))
	s.trigger()
	s.contains(s.waitForCall(1), "line 5", "Which a?", "Name the alphabet.")
	s.say("/build")
	s.contains(s.waitForCall(2), "Which a?")
	equal(t, "calls", len(s.asked("readiness")), 1)

	s.on("readiness", answers(ready))
	s.say("> Which a?\n\nThe Latin one.")
	s.say("/build --autonomous")
	s.waitForLabel("review")
	s.contains(s.asked("readiness")[1].Brief, "> Which a?", "The Latin one.")
}

const bugReport = "Running `cat a.txt` should print a, but the file is missing."

const derived = `{"ready": true, "advice": {"verdict": "approved"}, "derived_criteria": ["a.txt exists", "a.txt says a", "c", "d"]}`

func TestCriteriaAreDerivedFromAClearBugReport(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("readiness", answers(derived))
	s.on("plan", answers(oneTask))
	s.open(bugReport)
	s.label("ready-for-agent")
	s.waitForLabel("review")
	s.contains(s.status(), "AC-2 a.txt says a (derived)")
	s.contains(s.land(s.pulls()...), "AC-1 a.txt exists (derived)")
}

func TestStrictReadinessDerivesNothing(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack.yaml": "test: sh test.sh\nreadiness: strict\n"})
	s.on("readiness", answers(derived))
	s.open(bugReport)
	s.label("ready-for-agent")
	s.contains(s.waitForCall(1), "no acceptance criteria")
}

func TestASpecFileGovernsWhenItIsNamed(t *testing.T) {
	s := start(t, either, map[string]string{"docs/letters.md": "From the file.\n\n" + spec})
	s.open("See the design.")
	s.contains(s.ask(s.issue, "/build docs/missing.md"), "there is no file docs/missing.md")
	s.say("/build ./docs/letters.md")
	s.waitForCall(1)
	s.contains(s.status(), "/"+s.git("git rev-parse origin/main")+"/docs/letters.md")
	s.contains(s.asked("plan")[0].Brief, "From the file.", "See the design.")
}

const newSpec = "## Spec\n\n### Acceptance criteria\n\n- e.txt says e\n- b.txt says b\n"

func TestANewSpecParksAStartedRunAndResumeKeepsTheOld(t *testing.T) {
	s := start(t, either, nil)
	release := s.hold("task 003")
	s.trigger()
	s.waitForAgent("task 003", 1)
	s.say(newSpec)
	s.contains(s.waitForCall(1), "new spec", "/build replan", "/build resume")
	release()
	s.waitForComment(s.issue, "| #4 | built |")
	equal(t, "reviews, of the first wave alone", len(s.asked("code-review")), 1)

	s.say("/build resume")
	s.waitForLabel("review")
	s.lacks(s.asked("task 004")[0].Brief, "e.txt")
	equal(t, "calls for the task that was running", len(s.asked("task 003")), 1)
}

func TestReplanAdoptsANewSpecAndKeepsWhatIsBuilt(t *testing.T) {
	s := start(t, either, nil)
	s.hold("task 003")
	s.trigger()
	s.waitForPulls(1)
	s.say(newSpec)
	s.waitForCall(1)
	s.on("plan", answers(`{"tasks": [{"id": "001", "title": "write e", "files": ["e.txt"], "criteria": ["AC-1"]}]}`))
	s.on("task r2-001", runs("test -f b.txt; echo e >e.txt"))
	s.say("/build replan")
	s.waitForLabel("review")
	s.contains(s.waitForComment(4, "replaced"), "#1")
	s.waitUntilClosed(5)

	s.contains(s.land(s.pulls()...), "| AC-1 e.txt says e | #7 |", "| AC-2 b.txt says b | #3 |")
	equal(t, "the trunk", s.files("main"), "a.txt:a b.txt:b e.txt:e notes.txt:one")
}

func TestAnInvalidPlanGoesBackTwiceWithItsErrors(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(`{"tasks": [{"id": "001", "title": "write a", "criteria": ["AC-1"]}]}`))
	s.trigger()
	s.contains(s.waitForCall(1), "The stage `plan` failed", "AC-2 is owned by no leaf task")
	equal(t, "calls", len(s.asked("plan")), 3)
	s.contains(s.asked("plan")[1].Brief, "AC-4 is owned by no leaf task")
	equal(t, "tickets", len(s.tickets()), 0)
}

const bigTask = `{"tasks": [{"id": "002", "title": "write all", "files": ["a.txt", "b.txt", "c.txt", "d.txt"],
	"criteria": ["AC-1", "AC-2", "AC-3", "AC-4"]}]}`

func TestATaskThatIsTooBigIsSplit(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(bigTask))
	s.on("split 002", func(c call) act {
		second := `["c.txt", "d.txt"]`
		if c.Round == 1 {
			second = `["c.txt"]`
		}
		return act{Result: `{"tasks": [{"id": "002.001", "title": "first half", "files": ["a.txt", "b.txt"], "criteria": ["AC-1", "AC-2"]},
			{"id": "002.002", "title": "second half", "files": ` + second + `, "criteria": ["AC-3", "AC-4"]}]}`}
	})
	s.open(spec)
	s.say("/build")
	s.waitForCall(1)
	s.contains(s.asked("split")[1].Brief, `no part of task 002 has its file "d.txt"`)
	s.contains(s.status(), "002.001 first half", "002.002 second half")
	s.lacks(s.status(), "Warning")
}

func TestATaskThatCannotBeSplitRunsWithAWarning(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(bigTask))
	s.on("split", answers(`{"tasks": []}`))
	s.stack()
	s.contains(s.status(), "Warning: task 002")
}
