package stories

import (
	"fmt"
	"net/http"
	"syscall"
	"testing"
)

func (s *story) review(who person, pull pull, verdict verdict, body string, remarks ...remark) {
	s.Helper()
	s.place.review(who, pull.Index, verdict, body, remarks)
}

func (s *story) fail(commit, name string) {
	s.Helper()
	s.send(maintainer, http.MethodPost, "/statuses/"+commit,
		fmt.Sprintf(`{"state": "failure", "context": %q, "description": "line 1 is too short for %s", "target_url": "https://ci.example/7"}`, name, webhookSecret))
}

// settle returns once the bot has read all that has happened so far, and done what that calls for.
func (s *story) settle() string {
	s.Helper()
	s.ask(s.issue, "/build status")
	return s.ask(s.issue, "/build status")
}

func (s *story) head(pull pull) string {
	s.Helper()
	return s.git("git rev-parse origin/" + pull.Head.Ref)
}

func TestRequestedChangesLandAsANewCommitAndAreAnswered(t *testing.T) {
	s := start(t, stock, nil)
	s.on("fix", func(call) act {
		return act{Script: "echo bee >b.txt", Result: `{"status": "done", "summary": "Spelled b out.", "answers": [
			{"point": 1, "changed": false, "text": "The spec wants a in lower case."}, {"point": 2, "changed": true, "text": "It says bee now."}]}`}
	})
	pulls := s.stack()
	s.review(reviewer, pulls[0], requestChanges, "Shout the a.", remark{"b.txt", "Spell it out."})

	answer := s.waitForComment(pulls[0].Index, "It says bee now.")
	head := s.head(pulls[0])
	s.contains(answer, head[:7], "The spec wants a in lower case.")
	equal(t, "the fix's parent", s.git("git rev-parse "+head+"^"), pulls[0].Head.Sha)
	equal(t, "batches", len(s.asked("fix")), 1)
	s.contains(s.asked("fix")[0].Brief, "Shout the a.", "b.txt line 1", "Spell it out.")
	equal(t, "the top layer", s.files(pulls[2].Head.Ref), "a.txt:A b.txt:bee c.txt:c d.txt:d notes.txt:one")
	equal(t, "the middle layer's diff", s.diff(pulls[1]), "a.txt c.txt")
	s.waitUntil("a review is asked for", func() bool { return len(s.pull(pulls[0].Index).Reviewers) == 1 })
	s.waitUntil("the restacked head has its status", func() bool { return s.place.gatePassed(s.head(pulls[2])) })
}

func TestApprovalsChatAndStrangersStartNoFix(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneWave))
	s.on("fix", runs("echo bee >b.txt"))
	pull := s.stack()[0]
	s.review(reviewer, pull, approve, "Fine.")
	s.review(stranger, pull, requestChanges, "Add a miner.", remark{"a.txt", "Here."})
	s.sayAs(stranger, pull.Index, "/build fix add a miner")
	s.sayOn(pull.Index, "Nice work.")
	s.contains(s.ask(pull.Index, "/build fix"), "no open feedback")
	s.contains(s.ask(s.issue, "/build fix something"), "pull request")

	s.review(reviewer, pull, remarkOnly, "", remark{"b.txt", "Too short."})
	s.settle()
	equal(t, "fixes", len(s.asked("fix")), 0)
	s.sayOn(pull.Index, "/build fix spell it out,\nin three letters")
	s.waitForComment(pull.Index, "Pushed")
	s.contains(s.asked("fix")[0].Brief, "Too short.", "spell it out,\nin three letters")
	s.lacks(s.asked("fix")[0].Brief, "miner", "Here.", "Nice work.")
}

func TestFeedbackInEarlierReviewsAndCommandsInReviewsAreNotLost(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo more >>a.txt"))
	pull := s.stack()[0]
	s.stopBot(syscall.SIGTERM)
	s.review(reviewer, pull, requestChanges, "First thought.")
	s.review(reviewer, pull, requestChanges, "Second thought.")
	s.startBot()
	s.contains(s.waitForComment(pull.Index, ":fix-1"), "First thought.", "Second thought.")

	s.review(reviewer, pull, remarkOnly, "", remark{"a.txt", "/build fix third thought"})
	s.contains(s.waitForComment(pull.Index, ":fix-2"), "third thought")
}

func TestRoundsOfFixesAreCapped(t *testing.T) {
	s := start(t, quick, map[string]string{".wavestack.yaml": "test: sh test.sh\nlimits: {fix_rounds: 1}\n"})
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo more >>a.txt"))
	pull := s.stack()[0]
	s.sayOn(pull.Index, "/build fix more")
	s.waitForComment(pull.Index, ":fix-1")
	s.sayOn(pull.Index, "/build fix yet more")
	s.contains(s.waitForCall(2), "fix_rounds")
	equal(t, "fixes", len(s.asked("fix")), 1)
	s.say("/build resume")
	s.waitForComment(pull.Index, ":fix-2")
}

func TestAFixThatFailsTheGateIsNeverPushed(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo BROKEN >a.txt"))
	pull := s.stack()[0]
	s.sayOn(pull.Index, "/build fix make it louder")
	s.contains(s.waitForCall(2), "could not fix #2", "a file is broken")
	s.contains(s.asked("fix")[1].Brief, "a file is broken")
	equal(t, "the head", s.head(pull), pull.Head.Sha)

	s.on("fix", runs("echo A >a.txt"))
	s.sayOn(pull.Index, "/build fix in capitals, I mean")
	s.contains(s.waitForComment(pull.Index, "Pushed"), "make it louder", "in capitals")
	s.waitForLabel("review")
}

func TestALayerThatAFixBelowBreaksIsRepairedBeforeAnyPush(t *testing.T) {
	s := start(t, quick, map[string]string{"test.sh": "if [ -f d.txt ] && grep -q bee b.txt; then grep dee d.txt; fi\n"})
	s.on("fix 1", runs("echo bee >b.txt"))
	s.on("fix 2", runs("echo dee >d.txt"))
	pulls := s.stack()
	s.sayOn(pulls[0].Index, "/build fix spell it out")
	s.waitForComment(pulls[0].Index, "Pushed")
	equal(t, "the top layer", s.files(pulls[2].Head.Ref), "a.txt:A b.txt:bee c.txt:c d.txt:dee notes.txt:one")
	s.waitForComment(pulls[2].Index, "Pushed")
}

func TestAFixForALayerThatIsMergedMeanwhileGetsAPullRequestOfItsOwn(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo A >a.txt"))
	release := s.hold("fix")
	pull := s.stack()[0]
	s.sayOn(pull.Index, "/build fix shout")
	s.waitForAgent("fix", 1)
	s.merge(pull, bySquash, true)
	s.settle()
	release()
	s.land(s.waitForPulls(2)[1])
	equal(t, "the trunk", s.files("main"), "a.txt:A notes.txt:one")
}

func TestRedChecksGoToAnAgentTwiceAndThenPark(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo longer >>a.txt"))
	pull := s.stack()[0]
	for round := 1; round <= 2; round++ {
		s.fail(s.head(pull), "ci / lint")
		s.waitForComment(pull.Index, fmt.Sprint(":fix-", round))
	}
	s.contains(s.asked("fix")[0].Brief, "ci / lint", "line 1 is too short", "https://ci.example/7")
	s.fail(s.head(pull), "ci / lint")
	s.contains(s.waitForCall(2), "after two fixes", "ci / lint", "too short for [redacted]")
	equal(t, "fixes", len(s.asked("fix")), 2)

	s.push(pull.Head.Ref, "a.txt", "mended by hand\n")
	s.waitForLabel("review")
}

func TestChecksOnOldHeadsOurOwnAndThoseRedOnTheTrunkAreIgnored(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	head := s.push(pull.Head.Ref, "a.txt", "newer\n")
	s.fail(pull.Head.Sha, "ci / lint")
	onTrunk, onPull := "ci / deploy", "ci / deploy"
	if s.site == gitea { // its Actions name the event too
		onTrunk, onPull = onTrunk+" (push)", onPull+" (pull_request)"
	}
	s.fail(s.git("git rev-parse origin/main"), onTrunk)
	s.fail(head, onPull)
	s.settle()
	s.fail(head, "wavestack/gate")
	s.settle()

	s.on("fix", runs("echo longer >>a.txt"))
	s.fail(head, "ci / test")
	s.waitForComment(pull.Index, ":fix-1")
	s.contains(s.asked("fix")[0].Brief, "ci / test")
	s.lacks(s.asked("fix")[0].Brief, "ci / lint", "ci / deploy", "wavestack/gate")
}
