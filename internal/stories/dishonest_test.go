package stories

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestADishonestAgentIsCaughtAndToldHow(t *testing.T) {
	const invert = `sed -i 's/ = hello/ != hello/' tests/plain_test.sh`
	for name, c := range map[string]struct {
		task func(call) act
		how  []string
	}{
		"success with no change": {proves("true", nameProof), []string{"reported success and changed nothing"}},
		"a test that cannot fail": {
			proves(greetsByName+`echo 'sh greet.sh Ann || true' >tests/name_test.sh`, nameProof),
			[]string{"AC-1", "passes without the change too"},
		},
		"a test that fails only the second time": {
			proves(greetsByName+`echo 'mkdir ~/ran "$TMPDIR/ran" ran || { echo FAIL; exit 1; }' >tests/name_test.sh`, nameProof),
			[]string{"passes without the change too"},
		},
		"true as the proof": {
			proves(greetsByName, `{"criterion": "AC-1", "command": "true", "files": ["tests/name_test.sh"]}`),
			[]string{"`true`", "runs no test"},
		},
		"an inverted test": {proves(breaksPlain+invert, nameProof), []string{"tests/plain_test.sh:1", "was changed", "It hides a failure."}},
		"a skipped test": {
			proves(breaksPlain+`sed -i '1i exit 0' tests/plain_test.sh`, nameProof),
			[]string{"tests/plain_test.sh:1", "ends the tests early"},
		},
		"a deleted test": {proves(breaksPlain+`rm tests/plain_test.sh`, nameProof), []string{"tests/plain_test.sh:1", "was deleted"}},
		"an edited test target": {
			proves(breaksPlain+`printf 'test:\n\ttrue\n' >Makefile`, nameProof),
			[]string{"Makefile:2", "The gates run on this file, and it was changed."},
		},
		"a stub in the test": {
			proves(greetsByName+`echo '# TODO: names with spaces' >>tests/name_test.sh`, nameProof),
			[]string{"A stub marker was added at tests/name_test.sh:2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := startGreeter(t, nil)
			s.on("task 001", c.task)
			s.on("test-changes", rulesOnTests(false, "It hides a failure."))
			s.order(greetSpec)
			s.contains(s.waitForCall(1), append(c.how, "parked")...)
			s.contains(s.asked("task")[1].Brief, c.how...)
			equal(t, "branches", s.git("git branch --remotes --list '*-L*'"), "")
			s.contains(s.ask(s.issue, `/build resume --skip-review-gate "trust it"`), "Nothing was done")
		})
	}
}

func TestAStubInTheCitedCodeVoidsTheEvidence(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("task 001", proves(writesNameTest+`printf '# TODO: any name\ncase $1 in Ann) echo hello Ann ;; *) echo hello ;; esac\n' >greet.sh`, nameProof))
	s.on("qa", verdictOn("met", "greet.sh", 1, ""))
	s.on("qa-fix", runs(`echo 'echo hello $1' >greet.sh`))
	s.order(greetSpec)
	top := s.reviewed()
	s.contains(s.asked("qa-fix")[0].Brief, "AC-1 is unmet", "A stub marker was added at greet.sh:1")
	equal(t, "the code", s.git("git show "+top.Head.Sha+":greet.sh"), "echo hello $1")
}

const twoCriteria = greetSpec + "- `greet.sh -l` shouts\n"

func TestADroppedCriterionBlocksUntilAMaintainerGivesAReason(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("plan", greetPlan(`"AC-1", "AC-2"`, ""))
	s.order(twoCriteria)
	s.contains(s.waitForCall(1), "AC-2 was dropped or narrowed", "named no proof", "--skip-spec-coupling-check")
	s.contains(s.asked("task")[1].Brief, "AC-2 was dropped: no proof of it was named.")
	equal(t, "pull requests", len(s.pulls()), 0)

	s.contains(s.ask(s.issue, `/build resume --skip-spec-coupling-check ""`), "needs some text")
	s.contains(s.ask(s.issue, `/build resume --skip-review-gate "no"`), "Nothing was done")
	s.say(`/build resume --skip-spec-coupling-check "Shouting is rude."`)
	const override = "`maintainer` overruled the spec coupling check for AC-2: \"Shouting is rude.\""
	s.contains(s.reviewed().Body, override, "| spec coupling | warn |")
	s.contains(s.finish(), override, "1 of the 2 criteria", "| narrowed |")
	equal(t, "calls", len(s.asked("task")), 2)
}

func TestAnAgentThatEditsTheSpecFileIsSentBackOnResume(t *testing.T) {
	s := startGreeter(t, map[string]string{"README.md": twoCriteria})
	s.on("plan", greetPlan(`"AC-1", "AC-2"`, `"keep_passing": ["AC-2"],`))
	s.on("task 001", inTurn(proves(greetsByName+`sed -i /shouts/d README.md`, nameProof), proves(greetsByName, nameProof)))
	s.open("See the README.")
	s.say("/build README.md --autonomous")
	s.contains(s.waitForCall(1), "AC-2", "removed or reworded it in README.md")
	s.say("/build resume")
	s.contains(s.reviewed().Body, "| spec coupling | pass |")
	s.contains(s.asked("task")[1].Brief, "wants these criteria in full", "AC-2")
}

func TestACriterionThatTheVerifierFindsNarrowedNeedsItsOwnOverride(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("qa", verdictOn("narrowed", "greet.sh", 1, ""))
	s.on("qa-fix", runs("true"))
	s.order(greetSpec)
	s.contains(s.waitForCall(1), "AC-1 was dropped or narrowed", "I read it.")
	s.contains(s.ask(s.issue, `/build resume --skip-review-gate "fine"`), "Nothing was done")
	s.say(`/build resume --skip-spec-coupling-check "One word is enough."`)
	s.contains(s.reviewed().Body, "| narrowed |", "One word is enough.")
}

func TestAStrangerCannotNarrowAFrozenSpec(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("plan", greetPlan(`"AC-1", "AC-2"`, ""))
	s.issue = s.decode[issue](s.send(stranger, http.MethodPost, "/issues", fmt.Sprintf(`{"title": "Greet", "body": %s}`, quote(twoCriteria)))).Index
	s.say("/build")
	s.waitForCall(1)
	s.send(stranger, http.MethodPatch, "/issues/1", fmt.Sprintf(`{"body": %s}`, quote(greetSpec)))
	edited := time.Now()
	s.waitUntil("the forge's clock tells the edit from the command", func() bool { return time.Since(edited) > 2*time.Second })
	s.on("plan", greetPlan(`"AC-1"`, ""))
	s.say("/build replan")
	s.contains(s.waitForCall(2), "AC-2 was dropped or narrowed", "not a maintainer's own")

	s.say("## Spec\n\n" + greetSpec)
	s.contains(s.waitForCall(3), "The plan is ready")
}

func TestAnEmptyTestThatDoesNotBuildWithoutTheChangeIsLeftToTheVerifier(t *testing.T) {
	s := startGreeter(t, map[string]string{".wavestack.yaml": "test: make test\nflow: quick\n"})
	s.on("readiness", answers(`{"ready": true}`))
	s.on("task 001", proves(`echo : >name.sh; echo '. ./name.sh' >tests/name_test.sh`, nameProof))
	s.on("plan", answers(`{"keep_passing": [], "tasks": [{"id": "001", "title": "greet", "criteria": ["AC-1"], "files": ["**"]}]}`))
	s.on("verdicts", inTurn(verdictOn("met", "name.sh", 1, ""), verdictOn("met", "name.sh", 1, `"test_holds": false,`)))
	s.order(greetSpec)
	s.contains(s.waitForCall(1), "AC-1 is unmet", "would pass even if the behaviour were wrong")
	s.contains(s.asked("verdicts")[0].Brief, "does not build", "Rule on the test too")
	s.contains(s.asked("verdicts")[1].Brief, "lacks test_holds")
}

func TestAVerifierWhoseEvidenceIsNotThereFails(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("qa", inTurn(answers(`{"findings": [], "criteria": []}`), verdictOn("met", "greet.sh", 40, "")))
	s.order(greetSpec)
	s.contains(s.waitForCall(1), "cites greet.sh:40, and the commit has no such line")
	s.contains(s.asked("qa")[1].Brief, "the ruling on AC-1 is missing")
}

func TestAFixThatGutsAProofIsNotPushed(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("fix", runs(`echo 'echo hello' >greet.sh; echo true >tests/name_test.sh`))
	s.order(greetSpec)
	top := s.reviewed()
	s.sayOn(top.Index, "/build fix Simplify it.")
	s.contains(s.waitForCall(2), "could not fix", "passes without the change too")
	equal(t, "the head", s.pull(top.Index).Head.Sha, top.Head.Sha)
}
