package stories

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

func TestTheAdvisorStopsARunUntilItIsOverruled(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("readiness", answers(`{"ready": true, "advice": {"verdict": "rejected", "reasons": ["notes.txt has letters already."]}}`))
	s.on("plan", answers(oneTask))
	s.trigger()
	s.contains(s.waitForCall(1), "Its verdict: rejected", "notes.txt has letters already.")
	s.ask(s.issue, "/build resume")
	s.contains(s.ask(s.issue, "/build status"), "**parked.**")
	equal(t, "calls", s.stages(), "readiness")

	s.contains(s.ask(s.issue, "/build approve"), "overruled, on the record")
	s.contains(s.finish(), "`maintainer` overruled the advisor")
}

func TestAPlanCanBeApprovedOneWaveAtATime(t *testing.T) {
	s := start(t, either, nil)
	s.build("/build")
	s.waitForCall(1)
	s.contains(s.ask(s.issue, "/build approve --first-wave"), "as far as wave 1")
	s.contains(s.waitForCall(2), "/build approve")
	s.waitForPulls(1)
	equal(t, "tasks", len(s.asked("task")), 2)

	s.say("/build approve")
	s.finish()
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestASkippedTaskTakesThoseThatNeedItAndLeavesTheIssueOpen(t *testing.T) {
	s := start(t, either, nil)
	s.on("task 003", runs("exit 1"))
	s.trigger()
	s.contains(s.waitForCall(1), `/build skip 003 "reason"`)
	s.contains(s.ask(s.issue, "/build skip 001 too late"), "task 001 is in the stack already")
	s.contains(s.ask(s.issue, "/build skip 009 why not"), "the plan has no task 009")
	s.contains(s.ask(s.issue, "/build skip 003 “c is out of stock”"), "Deferred: 003 and 004.")

	s.waitForLabel("review")
	s.merge(s.pulls()[0], bySquash, false)
	s.contains(s.waitForComment(s.issue, "## Resolution"), "2 of the 4 criteria", "c is out of stock")
	s.waitForComment(s.issue, "### wavestack: done")
	var states []string
	for _, ticket := range s.tickets() {
		states = append(states, ticket.State)
	}
	equal(t, "the tickets and the issue", fmt.Sprint(states, " ", s.read(s.issue).State), "[closed closed open open] open")
	s.lacks(s.asked("qa")[0].Brief, "AC-3")
}

func TestAnAutonomousRunKeepsItsGoalPastItsCapOnTurns(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(strings.Replace(oneTask, `"AC-4"`, `"AC-4", "GOAL"`, 1)))
	s.on("qa", inTurn(finds("blocker", "a.txt", "One line."), finds("blocker", "a.txt", "Two lines."), answers(noFindings)))
	s.on("qa-fix", runs("echo a >>a.txt"))
	s.build(`/build --autonomous --max-turns 1 --goal-condition "a.txt has three lines"`)
	s.contains(s.waitForCall(1), "rounds of repair")
	equal(t, "fixes", len(s.asked("qa-fix")), 1)

	s.say("/build resume")
	s.contains(s.finish(), "and also: a.txt has three lines")
	s.contains(s.asked("qa")[2].Brief, "GOAL: a.txt has three lines")
	equal(t, "the trunk", s.files("main"), "a.txt:a a.txt:a a.txt:a notes.txt:one")
}

const proposal = `{"problem": "No letters.", "solution": "Write them.", "user_stories": ["As a reader, I see letters."],
	"implementation_decisions": ["One file each."], "testing_decisions": ["Read them back."], "out_of_scope": ["Digits."],
	"acceptance_criteria": ["a.txt says alpha", "b.txt says b", "c.txt says c", "d.txt says d"], "open_questions": ["Capitals? We assume not."]}`

func (s *story) draftSpec() (comment int64) {
	s.Helper()
	s.on("draft", document("A first draft."))
	s.on("critique", document("It forgets d."))
	s.on("spec", answers(proposal))
	s.on("plan", answers(oneTask))
	s.open("We need letters.")
	s.say("/spec Keep it short")
	s.waitForComment(s.issue, "### wavestack: spec drafted")
	for _, c := range s.comments(s.issue) {
		if strings.HasPrefix(c.Body, "# Spec") {
			s.contains(c.Body, "## Out of scope", "Capitals? We assume not.")
			return c.ID
		}
	}
	s.Fatal("no spec was posted")
	return 0
}

func TestADraftedSpecGovernsTheNextTrigger(t *testing.T) {
	s := start(t, either, nil)
	s.draftSpec()
	s.contains(s.asked("draft")[0].Brief, "We need letters.", "Keep it short")
	s.contains(s.asked("spec")[0].Brief, "A first draft.", "It forgets d.")
	equal(t, "calls", s.stages(), "draft critique spec")

	s.label("ready-for-agent")
	s.contains(s.finish(), "AC-1 a.txt says alpha")
}

func TestADraftThatWasEditedGovernsNothing(t *testing.T) {
	s := start(t, either, nil)
	draft := s.draftSpec()
	path := fmt.Sprint("/issues/comments/", draft)
	s.send(maintainer, http.MethodPatch, path, fmt.Sprintf(`{"body": %s}`, quote(strings.Replace(s.commentsWith(s.issue, "# Spec")[0], "alpha", "omega", 1))))
	s.contains(s.ask(s.issue, "/build"), "draft of the spec has been edited")
	equal(t, "calls", s.stages(), "draft critique spec")
}

func TestPlansThatOverlapSaySoAndCanWait(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	pulls, first := s.stack(), s.issue

	s.on("task 001", runs("test -f a.txt; echo more >>a.txt"))
	s.build("/build")
	s.contains(s.waitForCall(1), fmt.Sprintf("overlaps the live run of #%d, in `a.txt`", first), "--wait", "/build cancel")
	s.say("/build approve --wait")
	s.waitForLabel("waiting")
	equal(t, "tasks", len(s.asked("task")), 1)

	s.merge(pulls[0], bySquash, false)
	s.waitForLabel("review")
	equal(t, "the second run's layer", s.files(s.pulls()[1].Head.Ref), "a.txt:a a.txt:more notes.txt:one")

	second := s.issue
	s.trigger()
	s.waitForLabel("review")
	s.contains(s.status(), fmt.Sprint("overlaps that of #", second))
}

func TestRecordsGoIntoTheTopLayer(t *testing.T) {
	s := start(t, gitea, map[string]string{".wavestack.yaml": "test: sh test.sh\nrecords: true\n"})
	decision := `{"architectural_decision": {"title": "Use files", "context": "Or a table.", "decision": "One file a letter.", "consequences": "26 files."}, "type"`
	s.on("plan", answers(strings.Replace(threeWaves, `{"type"`, decision, 1)))
	pulls := s.stack()
	equal(t, "the top layer", s.diff(pulls[2]), "d.txt docs/decisions/write-the-letters-1.md docs/specs/write-the-letters-1.md")
	s.land(pulls...)
	s.contains(s.git("git show origin/main:docs/specs/write-the-letters-1.md"), "status: built", "b.txt says b", "| qa | 1 passed |")
	s.contains(s.git("git show origin/main:docs/decisions/write-the-letters-1.md"), "One file a letter.")
}

func TestAReplanAndAQuestionAreTakenInOneLook(t *testing.T) {
	s := start(t, gitea, nil)
	s.hold("task 003")
	s.trigger()
	s.waitForAgent("task 003", 1)
	s.stopBot(syscall.SIGKILL)
	s.hold("plan")
	s.say("Keep the letters that are there.")
	s.say("/build replan")
	question := s.say("/build status")
	s.startBot()
	s.contains(s.waitForComment(s.issue, fmt.Sprintf("wavestack:reply:%d ", question)), "001 write a")
	s.contains(s.waitForAgent("readiness", 2).Brief, "is no duplicate:\n\n- write a")
}

func TestATriggerFromBeforeADraftDoesNotBuildIt(t *testing.T) {
	s := begin(t, gitea, nil)
	s.on("draft", document("A first draft."))
	s.on("critique", document("It forgets d."))
	s.on("spec", answers(proposal))
	release := s.hold("draft")
	s.open("We need letters.")
	s.say("/spec")
	s.startBot()
	s.waitForAgent("draft", 1)
	early := s.say("/build --autonomous")
	release()
	s.waitForComment(s.issue, "### wavestack: spec drafted")
	s.restartBot()
	s.contains(s.waitForComment(s.issue, fmt.Sprintf("wavestack:reply:%d ", early)), "Nothing was done")
	equal(t, "calls", s.stages(), "draft critique spec")
}
