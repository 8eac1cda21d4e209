package stories

import (
	"fmt"
	"strings"
	"testing"
)

const (
	shouts = `echo 'sh greet.sh $1 | tr a-z A-Z' >shout.sh
		echo '[ "$(sh shout.sh)" = HELLO ] || { echo FAIL; exit 1; }' >tests/shout_test.sh; `
	shoutProof = `{"criterion": "AC-2", "command": "sh tests/shout_test.sh", "files": ["tests/shout_test.sh"]}`
	shoutTask  = `{"id": "001", "title": "shout", "criteria": ["AC-2"], "files": ["shout.sh", "greet.sh"]}`
	addition   = `{"new_criteria": ["shout.sh shouts"]}`
)

func planOf(tasks ...string) func(call) act {
	return answers(`{"keep_passing": [], "tasks": [` + strings.Join(tasks, ",") + `]}`)
}

func after(id, earlier string) string {
	return fmt.Sprintf(`{"id": %q, "title": "go on", "depends_on": [%q]}`, id, earlier)
}

func TestALightExtensionHasItsOwnStackAndKeepsTheOldCriteriaPassing(t *testing.T) {
	s := startGreeter(t, nil)
	// The old proof is not among the tests that the gate runs.
	s.on("task 001", proves(greetsByName+"mv tests/name_test.sh tests/name.sh", strings.ReplaceAll(nameProof, "_test", "")))
	s.open(greetSpec)
	s.contains(s.ask(s.issue, `/build --extend "greet.sh is too quiet"`), "has not shipped")
	s.say("/build --autonomous")
	first := s.finish()
	records := s.note("write-the-letters-1/*/*")

	s.contains(s.ask(s.issue, `/build --extend ""`), "needs some text")
	s.contains(s.ask(s.issue, `/build --extend "Redesign it as a service"`), "scope creep", "Redesign", "--triage")
	equal(t, "the issue after a refusal", s.read(s.issue).State, "closed")

	s.on("readiness", answers(addition))
	s.on("plan", inTurn(planOf(shoutTask, after("002", "001")), planOf(shoutTask)))
	s.on("task 001", proves(shouts+`echo 'echo hello' >greet.sh`, shoutProof))
	s.on("qa-fix", runs(`echo 'echo hello $1' >greet.sh`))
	s.contains(s.ask(s.issue, `/build --extend "greet.sh is too quiet" --autonomous`), "Extension ext-", "light")
	top := s.reviewed()
	equal(t, "the issue", s.read(s.issue).State, "open")
	equal(t, "the branch", top.Head.Ref, "write-the-letters-r2-1-L1")
	s.contains(s.asked("plan")[2].Brief, "greets by name", "too quiet", "- greet (greet.sh", "a light extension can have at most 1")
	s.contains(s.asked("qa-fix")[0].Brief, "The proof of AC-1")

	s.contains(s.land(top), "Extension ext-", "All 2 criteria", "| still passes: `sh tests/name.sh` |", "| `sh tests/shout_test.sh` | fails | passes |")
	equal(t, "the first Resolution", s.commentsWith(s.issue, "## Resolution")[0], first)
	equal(t, "the first run's checkpoints", s.note("write-the-letters-1/*/*"), records)
	s.contains(s.note("write-the-letters-r2-1/ext-*/release"), "AC-2 (proved)")
}

func TestAMediumExtensionAsksFirstAndAnOverriddenTriageIsRecorded(t *testing.T) {
	s := startGreeter(t, nil)
	s.order(greetSpec)
	s.finish()

	s.on("readiness", answers(`{"questions": ["How loud?", "For whom?"]}`))
	s.on("plan", inTurn(planOf(shoutTask, after("002", "001"), after("003", "002")), planOf(shoutTask)))
	s.on("task 001", proves(shouts, shoutProof))
	s.say(`/build --extend "Migrate to shouting" --triage medium`)
	s.contains(s.waitForComment(s.issue, "How loud?"), "For whom?", "/build resume")
	s.contains(s.ask(s.issue, "/build resume"), "answer the questions")

	s.on("readiness", answers(addition))
	s.say("In capitals, for everyone.")
	s.say("/build resume")
	s.waitForComment(s.issue, "AC-2 shout.sh shouts (derived)")
	s.waitForComment(s.issue, "The plan is ready")
	s.contains(s.asked("readiness")[2].Brief, "In capitals, for everyone.", "How loud?")
	s.contains(s.asked("plan")[2].Brief, "a medium extension can have at most 2")
	s.say("/build approve")
	s.contains(s.land(s.reviewed()), "`maintainer` overruled the triage: \"medium in place of heavy\"", "All 2 criteria")
}
