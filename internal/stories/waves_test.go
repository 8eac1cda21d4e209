package stories

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFailingTaskParksAndResumeRedoesOnlyIt(t *testing.T) {
	s := start(t, either, nil)
	s.on("task 002", runs("echo half >b.txt; echo the compiler is on fire; exit 3"))
	s.trigger()
	s.contains(s.waitForCall(1), "Task 002 failed", "the compiler is on fire", "/build resume")
	s.contains(s.asked("task 002")[1].Brief, "the compiler is on fire", "previous.patch")
	equal(t, "labels", s.labels(), "ready-for-agent ready-for-human")
	equal(t, "pull requests", len(s.pulls()), 0)

	s.on("task 002", runs("echo b >b.txt"))
	s.say("The fire is out.")
	s.say("/build resume")
	s.waitForLabel("review")
	equal(t, "labels", s.labels(), "ready-for-agent review")
	equal(t, "calls for the sibling", len(s.asked("task 001")), 1)
	s.contains(s.asked("task 002")[2].Brief, "The fire is out.")
	equal(t, "the top layer", s.files(s.pulls()[2].Head.Ref), allLetters)
}

func widePlan(tasks int) string {
	list := []string{`{"id": "001", "title": "task 1", "files": ["001.txt"], "criteria": ["AC-1", "AC-2", "AC-3", "AC-4"]}`}
	for n := 2; n <= tasks; n++ {
		list = append(list, fmt.Sprintf(`{"id": "%03d", "title": "task %[1]d", "files": ["%03[1]d.txt"]}`, n))
	}
	return `{"tasks": [` + strings.Join(list, ",") + `]}`
}

// wide has the agent plan that many independent tasks, each of which writes one file.
func (s *story) wide(tasks int) {
	s.on("plan", answers(widePlan(tasks)))
	for n := 1; n <= tasks; n++ {
		s.on(fmt.Sprintf("task %03d", n), runs(`echo x >"$WAVESTACK_SUBJECT.txt"`))
	}
}

func TestFiveTasksRunAtOnce(t *testing.T) {
	s := start(t, gitea, nil)
	s.wide(7)
	var releases []func()
	for n := 1; n <= 7; n++ {
		releases = append(releases, s.hold(fmt.Sprintf("task %03d", n)))
	}
	s.trigger()
	s.waitForAgent("task", 5)
	equal(t, "tasks that are running", strings.Count(s.ask(s.issue, "/build status"), "running"), 5)
	for _, release := range releases {
		release()
	}
	s.waitForLabel("review")
	equal(t, "calls", len(s.asked("task")), 7)
}

func TestAThirdFailedTaskStopsTheWaveAtOnce(t *testing.T) {
	s := start(t, gitea, nil)
	s.wide(4)
	s.hold("task 004")
	for _, task := range []string{"task 001", "task 002", "task 003"} {
		s.on(task, runs("exit 1"))
	}
	release := s.hold("task 003")
	s.trigger()
	working := s.waitForAgent("task 004", 1)
	release()
	s.contains(s.waitForCall(1), "Task 001 failed", "Task 002 failed", "Task 003 failed")
	s.waitUntil("the fourth is stopped", func() bool { return working.ctx.Err() != nil })
}

func TestTasksThatPassAloneAndFailTogetherAreMendedByTheLater(t *testing.T) {
	s := start(t, gitea, map[string]string{"test.sh": "if [ -f 002.txt ] && cmp -s 001.txt 002.txt; then echo 'two files are alike'; exit 1; fi\n"})
	s.wide(3)
	s.on("task 002", runs(`if [ -f 001.txt ]; then echo y; else echo x; fi >002.txt`))
	pulls := s.stack()
	equal(t, "the layer", s.files(pulls[0].Head.Ref), "001.txt:x 002.txt:y 003.txt:x notes.txt:one")
	s.contains(s.asked("task 002")[1].Brief, "two files are alike")
	equal(t, "calls", len(s.asked("task")), 4)
}

func TestAnAgentThatIsBlockedParksAndItsAssumptionsAreShown(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.on("task 001", answers(`{"status": "blocked", "summary": "Upper or lower case?"}`))
	s.trigger()
	s.contains(s.waitForCall(1), "blocked", "Upper or lower case?")
	equal(t, "calls", len(s.asked("task")), 1)

	s.on("task 001", func(call) act {
		return act{Script: "seq 501 >a.txt", Result: `{"status": "done", "summary": "Fixes #1.", "assumptions": ["Digits will do, @maintainer."]}`}
	})
	s.say("/build resume")
	s.waitForLabel("review")
	body := s.pulls()[0].Body
	s.contains(body, "Digits will do, `@maintainer", "501 lines")
	s.lacks(body, "Fixes #1")
}

func TestAFileOutsideThePlanNeedsAReason(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.on("task 001", func(c call) act {
		script := "echo a >a.txt; echo two >notes.txt; mkdir tests; echo true >tests/new.sh; echo x >go.sum"
		if c.Round == 1 {
			return act{Script: script}
		}
		return act{Script: script, Result: `{"status": "done", "summary": "Done.", "extra_files": [{"path": "notes.txt", "reason": "It counts the files."}]}`}
	})
	pulls := s.stack()
	s.contains(s.asked("task")[1].Brief, "no reason for changing them: notes.txt\n")
	s.contains(pulls[0].Body, "`notes.txt`: It counts the files.")
	equal(t, "the diff", s.diff(pulls[0]), "a.txt go.sum notes.txt tests/new.sh")
}

func TestATaskThatNeedsASiblingsFileIsRedoneAfterIt(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneWave))
	s.on("task 001", func(call) act {
		return act{Script: "echo a >a.txt; echo more >>b.txt", Result: `{"status": "done", "summary": "Done.", "extra_files": [{"path": "b.txt", "reason": "It lists a."}]}`}
	})
	equal(t, "the layer", s.files(s.stack()[0].Head.Ref), "a.txt:a b.txt:b b.txt:more notes.txt:one")
	equal(t, "calls", len(s.asked("task")), 3)
}

func TestTasksThatCollideOnALockFileAreDoneInTurn(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneWave))
	s.on("task 001", runs("echo a | tee a.txt >>go.sum"))
	s.on("task 002", runs("echo b | tee b.txt >>go.sum"))
	equal(t, "the lock file", s.git("git show "+s.stack()[0].Head.Sha+":go.sum"), "a\nb")
}

func TestAnEmptyWaveGivesNoLayerAndItsTicketSaysWhy(t *testing.T) {
	s := start(t, either, nil)
	s.on("task 003", runs("true"))
	s.on("task 004", runs("echo d >d.txt"))
	pulls := s.stack()
	equal(t, "pull requests", len(pulls), 2)
	s.land(pulls...)
	s.contains(s.botComments(4)[0], "changed nothing")
	s.waitUntilClosed(5)
}

func TestARunThatChangesNothingParks(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneWave))
	s.on("task 001", runs("true"))
	s.on("task 002", runs("true"))
	s.trigger()
	s.contains(s.waitForCall(1), "No task changed anything")
	s.on("task 001", runs("echo a >a.txt"))
	s.say("/build resume")
	s.waitForLabel("review")
	s.land(s.pulls()...)
	s.contains(s.botComments(2)[0], "Landed")
	s.contains(s.botComments(3)[0], "changed nothing")
}

func TestNewCommandsAreRunOnTheLayersThatAreOpen(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	s.push("main", ".wavestack.yaml", project[".wavestack.yaml"]+"lint: test ! -e a.txt\n")
	s.unlabel("ready-for-agent")
	s.waitForCall(2)
	s.say("/build resume")
	s.contains(s.waitForCall(3), fmt.Sprint("#", pull.Index), "test ! -e a.txt")
}

func TestWithNoTestCommandNothingIsPaidFor(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack.yaml": ""})
	s.on("plan", answers(oneTask))
	s.trigger()
	s.contains(s.waitForCall(1), "No test command", ".wavestack.yaml")
	s.say("/build resume")
	s.contains(s.waitForCall(2), "No test command")
	equal(t, "calls", len(s.asked("task")), 0)

	s.push("main", "Makefile", "test:\n\tsh test.sh\n")
	s.say("/build resume")
	s.waitForLabel("review")
	s.contains(s.pulls()[0].Body, "`make test")
}

func TestAFolderCalledTestDoesNotMakeTheGatePass(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack.yaml": "", "Makefile": "verify: test\ntest:\n\tsh test.sh\n"})
	s.on("plan", answers(oneTask))
	s.on("task 001", runs("echo BROKEN >a.txt; mkdir test; touch test/new.sh"))
	s.trigger()
	s.contains(s.waitForCall(1), "Task 001 failed", "a file is broken")
}

func TestBadRepositorySettingsParkWithTheirCause(t *testing.T) {
	s := start(t, either, map[string]string{".wavestack.yaml": "tets: sh test.sh\n"})
	s.trigger()
	s.contains(s.waitForCall(1), ".wavestack.yaml", `unknown key "tets"`)
	s.push("main", ".wavestack.yaml", "test: sh test.sh\ntitle: '{description} ({issue})'\n")
	s.say("/build resume")
	equal(t, "title", s.waitForPulls(2)[1].Title, "write c (#1)")
}

func TestARedTrunkParksAndLayerOneMustStillPass(t *testing.T) {
	s := start(t, either, map[string]string{"a.txt": "BROKEN\n"})
	s.on("plan", answers(oneTask))
	s.on("task 001", func(c call) act {
		return act{Script: []string{"echo still BROKEN >a.txt", "echo a >a.txt"}[c.Round-1]}
	})
	s.trigger()
	s.contains(s.waitForCall(1), "trunk fails", "a file is broken")
	equal(t, "calls", len(s.asked("task")), 0)

	s.say("/build resume")
	s.waitForLabel("review")
	equal(t, "the layer", s.files(s.pulls()[0].Head.Ref), "a.txt:a notes.txt:one")
}

func TestARefusedPushParksWithGitsMessage(t *testing.T) {
	s := start(t, either, nil)
	s.place.protect("*-L2", true)
	s.trigger()
	s.contains(strings.ToLower(s.waitForCall(1)), "git push", "protected branch")

	s.place.protect("*-L2", false)
	s.say("/build resume")
	s.waitForLabel("review")
	equal(t, "pull requests", len(s.pulls()), 3)
}
