package stories

import (
	"fmt"
	"strings"
	"testing"
)

func TestAProvedCriterionIsReportedAndVerifyReproducesIt(t *testing.T) {
	s := startGreeter(t, map[string]string{".wavestack.yaml": "test: make test\ntag: true\n"})
	s.order(greetSpec)
	const row = "| `sh tests/name_test.sh` | fails | passes |"
	top := s.reviewed()
	s.contains(top.Body, "### Verification of the whole stack", row, "files at "+top.Head.Sha[:7], "| review gate | pass |")
	s.lacks(top.Body, "[!IMPORTANT]", "| design |", "| invariants |")
	equal(t, "agent calls", len(strings.Fields(s.stages())), 6)

	resolution := s.land(top)
	trunk := s.git("git rev-parse origin/main")
	s.contains(resolution, row, "is met: 1 proved", "files at "+trunk[:7], "merged by `maintainer`")
	for _, evidence := range []string{resolution, s.runs("export", "--evidence", "1")} {
		out, code := s.verify(evidence)
		s.contains(out, "fails", "passes", "Reproduced: 1 of 1")
		equal(t, "the exit code", code, 0)
	}
	out, code := s.verify(resolution, "--commit", s.push("main", "greet.sh", "echo hello\n"))
	s.contains(out, "With the change, the command fails.", "Reproduced: 0 of 1")
	equal(t, "the exit code once the work is undone", code, 2)
	out, code = s.verify("Looks good to me.")
	s.contains(out, "found no evidence")
	equal(t, "the exit code with no evidence", code, 1)

	equal(t, "checkpoints", s.checkpoints(), "phase-001-end phase-001-start release wave-1-end wave-1-start")
	s.contains(s.note("*/*/wave-1-end"), "Passed: AC-1 (proved)", "Deferred: none")
	s.contains(s.note("*/*/release"), "asked for by `maintainer`", "submitted by `"+s.place.botName(), "merged by `maintainer`")
	equal(t, "the tag", s.git("git fetch --quiet --tags origin; git rev-parse wavestack/write-the-letters-1-release"), trunk)
}

func TestHonestWorkPasses(t *testing.T) {
	const louder = writesNameTest + `echo 'echo "hello ${1:-world}"' >greet.sh; sed -i 's/= hello/= "hello world"/' tests/plain_test.sh`
	for name, c := range map[string]struct {
		plan, reported string
		task           func(call) act
		calls          int
	}{
		"a refactor": {
			`"keep_passing": ["AC-1"],`, "| still passes: `make test` |  | passes |",
			proves(`echo 'word=hello; echo $word' >greet.sh`), 6,
		},
		"only documents": {`"no_command": ["AC-1"],`, "| judged by a model: notes.txt:1 | | |", proves(`echo 'Give it a name.' >>README.md`), 6},
		"a test that is added to an existing file": {
			"", "| `sh tests/plain_test.sh` | fails | passes |",
			proves(greetsByName+`cat tests/name_test.sh >>tests/plain_test.sh; rm tests/name_test.sh`, strings.ReplaceAll(nameProof, "name_", "plain_")), 6,
		},
		"a test that writes JUnit XML": {
			"", "(2 passed) | fails | passes |",
			proves(greetsByName+`echo 'echo "<testsuite><testcase/><testcase/></testsuite>" >report.xml' >>tests/name_test.sh`, nameProof), 6,
		},
		"an old test that the plan changes": {
			`"changed_tests": [{"path": "tests/plain_test.sh", "reason": "The default changes."}],`,
			"The plan called for it: The default changes.", proves(louder, nameProof), 6,
		},
		"an old test that a reviewer lets change": {"", "A model reviewed it: AC-1 needs it.", proves(louder, nameProof), 7},
	} {
		t.Run(name, func(t *testing.T) {
			s := startGreeter(t, nil)
			s.on("plan", greetPlan(`"AC-1"`, c.plan))
			s.on("task 001", c.task)
			s.on("test-changes", rulesOnTests(true, "AC-1 needs it."))
			s.order(greetSpec)
			body := s.reviewed().Body
			s.contains(body, c.reported)
			equal(t, "the body opens with a notice", strings.HasPrefix(body, "> [!IMPORTANT]"), strings.Contains(name, "old test"))
			equal(t, "agent calls", len(strings.Fields(s.stages())), c.calls)
		})
	}
}

func TestANewFunctionAndANewDependencyInGoPass(t *testing.T) {
	s := startGreeter(t, map[string]string{
		".wavestack.yaml": "test: gofmt -e .\n", // each sandbox that runs go test compiles the standard library, so only the proof does
		"go.mod":          "module greeter\n\ngo 1.22\n",
		"greet.go":        "package greeter\n",
	})
	s.on("plan", answers(`{"keep_passing": [], "tasks": [{"id": "001", "title": "greet", "criteria": ["AC-1"], "files": ["greet.go", "go.mod", "words/"]}]}`))
	s.on("task 001", proves(`mkdir words; echo 'module example.test/words' >words/go.mod
		printf 'package words\nconst Hello = "hello "\n' >words/words.go
		printf 'require example.test/words v1.0.0\nreplace example.test/words => ./words\n' >>go.mod
		printf 'import "example.test/words"\nfunc Greet(name string) string { return words.Hello + name }\n' >>greet.go
		printf 'package greeter\nimport "testing"\nfunc TestGreet(t *testing.T) { if Greet("Ann") != "hello Ann" { t.Fail() } }\n' >greet_test.go`,
		`{"criterion": "AC-1", "command": "go test -vet=off -run TestGreet .", "files": ["greet_test.go"]}`))
	s.on("qa", verdictOn("met", "greet.go", 3, `"test_holds": true,`))
	s.order(greetSpec)
	s.waitForAgent("task", 1)
	s.waitForAgent("code-review", 1)
	body := s.reviewed().Body
	s.contains(body, "judged by a model: greet.go:3", "(1 passed) | does not build | passes |", "no assertion was seen to fail")
	s.lacks(body, "[!IMPORTANT]")
	equal(t, "calls", len(s.asked("task")), 1)
}

func TestAProofRunsInTheWaveThatTheSpecNamesAndAgainOnTheWholeStack(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("plan", answers(`{"keep_passing": ["AC-3"], "tasks": [
		{"id": "001", "title": "greet", "criteria": ["AC-1", "AC-2"], "files": ["greet.sh"]},
		{"id": "002", "title": "shout", "criteria": ["AC-3"], "files": ["greet.sh", "shout.sh"], "depends_on": ["001"]}]}`))
	// The proof of AC-1 is not among the tests that the gate runs, and wave 2 breaks it.
	s.on("task 001", proves(greetsByName+`mv tests/name_test.sh tests/name.sh; echo '[ "$(sh shout.sh)" = HELLO ] || { echo FAIL; exit 1; }' >tests/shout.sh`,
		strings.ReplaceAll(nameProof, "_test", ""), `{"criterion": "AC-2", "command": "sh tests/shout.sh", "files": ["tests/shout.sh"]}`))
	s.on("task 002", runs(`echo 'echo HELLO' >shout.sh; echo 'echo hello' >greet.sh`))
	s.on("qa-fix", runs(`echo 'echo hello $1' >greet.sh`))
	s.order(greetSpec + "- `shout.sh` shouts (live from wave 2)\n- The rest still works\n")
	top := s.reviewed()
	s.contains(s.asked("qa-fix")[0].Brief, "The proof of AC-1", "With the change, the command fails.")
	equal(t, "calls of the verifier", len(s.asked("qa")), 1)
	s.lacks(s.pulls()[0].Body, "tests/shout.sh")
	s.contains(top.Body, "| `sh tests/name.sh` | fails | passes |", "| `sh tests/shout.sh` | fails | passes |")
}

func TestEvidenceIsRenewedWhenAFixChangesTheTree(t *testing.T) {
	s := startGreeter(t, nil)
	s.on("plan", greetPlan(`"AC-1", "AC-2"`, `"no_command": ["AC-2"],`))
	s.on("fix", proves(`mv tests/name_test.sh tests/named_test.sh; echo two >notes.txt`, strings.ReplaceAll(nameProof, "name_", "named_")))
	s.order(twoCriteria)
	top := s.reviewed()
	s.sayOn(top.Index, "/build fix Rename the test.")
	s.waitForComment(top.Index, "Pushed")
	head := s.pull(top.Index).Head.Sha[:7]
	s.waitUntil("the judgement is renewed", func() bool { return strings.Contains(s.pull(top.Index).Body, "opinion at "+head) })
	s.contains(s.pull(top.Index).Body, "| `sh tests/named_test.sh` | fails | passes |", "each proof in a clean checkout of the files at "+head)
	equal(t, "calls of the verifier", len(s.asked("qa")), 2)
}

func TestManyCriteriaAreVerifiedSixAtATime(t *testing.T) {
	s := startGreeter(t, nil)
	spec, ids := "## Acceptance criteria\n\n", []string{}
	for n := 1; n <= 13; n++ {
		spec, ids = spec+fmt.Sprintf("- Case %d works\n", n), append(ids, fmt.Sprintf(`"AC-%d"`, n))
	}
	s.on("plan", greetPlan(strings.Join(ids, ","), `"keep_passing": [`+strings.Join(ids, ",")+`],`))
	s.on("split", answers(`{"tasks": []}`))
	s.order(spec)
	equal(t, "rows", strings.Count(s.reviewed().Body, "| still passes"), 13)
	sizes := map[int]int{}
	for _, c := range s.asked("qa") {
		sizes[strings.Count(c.Brief, "still passes.")]++
	}
	equal(t, "batches by size", fmt.Sprint(sizes), "map[1:1 6:2]")
}

func TestAFailedWaveHasNoEndAndADeferredTaskMakesAMilestone(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("task 003", runs("exit 1"))
	s.trigger()
	s.waitForCall(1)
	const waveOne = "phase-001-end phase-001-start phase-002-end phase-002-start phase-003-start wave-1-end wave-1-start wave-2-start"
	s.waitUntil("the second wave has its start", func() bool { return s.checkpoints() == waveOne })

	s.say(`/build skip 003 "It needs a new font."`)
	s.merge(s.reviewed(), bySquash, false)
	s.contains(s.waitForComment(s.issue, "## Resolution"), "2 of the 4 criteria", "milestone", "| #4 | deferred |", "It needs a new font.")
	s.contains(s.note("*/*/milestone"), "Deferred: AC-3")
	s.lacks(s.checkpoints(), "release", "phase-003-end")
	equal(t, "tags", s.git("git ls-remote --tags origin"), "")
	s.setState(5, "closed") // Gitea would refuse this if the other follow-up still blocked it
	equal(t, "the issue", s.read(s.issue).State, "open")
}
