package stories

import (
	"fmt"
	"testing"
)

func finds(severity, file, message string) func(call) act {
	return answers(fmt.Sprintf(`{"findings": [{"severity": %q, "file": %q, "line": 1, "message": %q}]}`, severity, file, message))
}

func TestABlockerGoesBackAndAWarningGoesToPeople(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneWave))
	s.on("code-review", inTurn(finds("blocker", "a.txt", "It must be shouted."), finds("warning", "b.txt", "It is terse.")))
	s.on("rework", runs("echo A >a.txt"))
	pulls := s.stack()

	s.contains(s.asked("rework")[0].Brief, "on a.txt line 1", "It must be shouted.")
	s.contains(s.asked("code-review")[1].Brief, "It must be shouted.", "The developer changed the code")
	equal(t, "the layer", s.files(pulls[0].Head.Ref), "a.txt:A b.txt:b notes.txt:one")
	s.contains(pulls[0].Body, "**warning** `b.txt` line 1: It is terse.")
	s.contains(s.land(pulls...), "**Follow-ups:**\n\n- **warning** `b.txt` line 1: It is terse.", "| code-review | 1 objected, 1 passed | large | 2 | 2 |")
}

func TestABlockerThatOutlastsTwoRoundsParksUntilItIsOverruled(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.on("security-review", finds("blocker", "a.txt", "Anyone can read it."))
	s.on("rework", runs("true"))
	s.trigger()
	s.contains(s.waitForCall(1), "still finds blockers in wave 1", "a.txt:1: Anyone can read it.")
	equal(t, "rounds of rework", len(s.asked("rework")), 2)
	equal(t, "pull requests", len(s.pulls()), 0)

	s.contains(s.ask(s.issue, "/build resume --skip-review-gate"), "needs some text")
	s.say("/build resume --skip-review-gate “It is meant to be public”")
	s.contains(s.finish(), "`maintainer` overruled the review gate: \"It is meant to be public\"", "**overruled blocker** `a.txt`")
	equal(t, "rounds of rework", len(s.asked("rework")), 2)
}

func TestAReviewThatCannotBeReadBlocks(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.on("code-review", answers(`"Looks good!"`))
	s.trigger()
	s.contains(s.waitForCall(1), "`code-review` of wave 1 gave no answer that could be read")

	s.on("code-review", answers(noFindings))
	s.say("/build resume")
	s.waitForLabel("review")
	equal(t, "security reviews", len(s.asked("security-review")), 1)
}

func TestQAsFixesGoIntoTheHighestLayerThatTouchesTheirFiles(t *testing.T) {
	s := start(t, quick, nil)
	s.on("qa", inTurn(finds("blocker", "a.txt", "Louder."), finds("blocker", "notes.txt", "Say more."), answers(noFindings)))
	s.on("qa-fix", inTurn(runs("echo AA >a.txt"), runs("seq 60 >more.md")))
	s.on("fix-review", answers(noFindings))
	pulls := s.stack()
	if len(pulls) != 4 {
		t.Fatalf("got %d pull requests, want the three waves and one for the new file", len(pulls))
	}
	equal(t, "the first layer", s.files(pulls[0].Head.Ref), "a.txt:a b.txt:b notes.txt:one")
	equal(t, "the second layer", s.files(pulls[1].Head.Ref), "a.txt:AA b.txt:b c.txt:c notes.txt:one")
	equal(t, "the new layer", s.diff(pulls[3]), "more.md")
	equal(t, "reviews, of the large fix alone", len(s.asked("fix-review")), 1)
	s.contains(pulls[1].Body, "Louder.")
	s.land(pulls...)
	equal(t, "the trunk", s.files("main"), "a.txt:AA b.txt:b c.txt:c d.txt:d notes.txt:one")
}

func TestAFixThatNeedsTheLayersAboveGoesOnTop(t *testing.T) {
	s := start(t, gitea, map[string]string{"test.sh": "! grep -qs 'see d' b.txt || test -f d.txt\n"})
	s.on("qa", inTurn(finds("blocker", "b.txt", "Point to d."), answers(noFindings)))
	s.on("qa-fix", runs("echo see d >b.txt"))
	pulls := s.stack()
	equal(t, "the first layer", s.files(pulls[0].Head.Ref), "a.txt:a b.txt:b notes.txt:one")
	equal(t, "the top layer", s.diff(pulls[len(pulls)-1]), "b.txt")
}

func TestQAGetsThreeFixCycles(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.on("qa", finds("blocker", "a.txt", "Still too short."))
	s.on("qa-fix", runs("echo a >>a.txt"))
	s.trigger()
	s.contains(s.waitForCall(1), "`qa` still finds blockers in the finished stack", "Still too short.")
	equal(t, "fixes", len(s.asked("qa-fix")), 3)

	s.on("qa", answers(noFindings))
	s.say("/build resume")
	s.finish()
}
