package stories

import (
	"fmt"
	"testing"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/internal/demo/localgitea"
)

func (s *story) review(by *localgitea.User, pull *sdk.PullRequest, state sdk.ReviewStateType, body string, inline ...sdk.CreatePullReviewComment) {
	s.Helper()
	_, _, err := by.API(s.Context()).CreatePullReview(s.repo.Owner, s.repo.Name, pull.Index,
		sdk.CreatePullReviewOptions{State: state, Body: body, Comments: inline})
	check(s, err)
}

func (s *story) reviews(pull *sdk.PullRequest) []*sdk.PullReview {
	s.Helper()
	reviews, _, err := s.api().ListPullReviews(s.repo.Owner, s.repo.Name, pull.Index, sdk.ListPullReviewsOptions{})
	check(s, err)
	return reviews
}

func (s *story) fail(commit, name string) {
	s.Helper()
	_, _, err := s.api().CreateStatus(s.repo.Owner, s.repo.Name, commit,
		sdk.CreateStatusOption{State: sdk.StatusFailure, Context: name, Description: "line 1 is too short", TargetURL: "https://ci.example/7"})
	check(s, err)
}

// settle returns once the bot has read all that has happened so far, and done what that calls for.
func (s *story) settle() string {
	s.Helper()
	s.ask(s.issue, "/build status")
	return s.ask(s.issue, "/build status")
}

func (s *story) head(pull *sdk.PullRequest) string {
	s.Helper()
	return s.git("git rev-parse origin/" + pull.Head.Ref)
}

func TestRequestedChangesLandAsANewCommitAndAreAnswered(t *testing.T) {
	s := start(t, stock, nil)
	s.on("fix", func(call) act {
		return act{"echo bee >b.txt", `{"status": "done", "summary": "Spelled b out.", "answers": [
			{"point": 1, "changed": false, "text": "The spec wants a in lower case."}, {"point": 2, "changed": true, "text": "It says bee now."}]}`}
	})
	pulls := s.stack()
	s.review(s.site.reviewer, pulls[0], sdk.ReviewStateRequestChanges, "Shout the a.", sdk.CreatePullReviewComment{Path: "b.txt", NewLineNum: 1, Body: "Spell it out."})

	answer := s.waitForComment(pulls[0].Index, "It says bee now.")
	head := s.head(pulls[0])
	s.contains(answer, head[:7], "The spec wants a in lower case.")
	equal(t, "the fix's parent", s.git("git rev-parse "+head+"^"), pulls[0].Head.Sha)
	equal(t, "batches", len(s.asked("fix")), 1)
	s.contains(s.asked("fix")[0].Brief, "Shout the a.", "b.txt line 1", "Spell it out.")
	equal(t, "the top layer", s.files(pulls[2].Head.Ref), "a.txt:A b.txt:bee c.txt:c d.txt:d notes.txt:one")
	equal(t, "the middle layer's diff", s.diff(pulls[1]), "a.txt c.txt")
	s.waitUntil("a review is asked for", func() bool {
		reviews := s.reviews(pulls[0])
		return reviews[len(reviews)-1].State == sdk.ReviewStateRequestReview
	})
	s.waitUntil("the restacked head has its status", func() bool {
		status, _, err := s.api().GetCombinedStatus(s.repo.Owner, s.repo.Name, s.head(pulls[2]))
		return err == nil && status.State == sdk.StatusSuccess
	})
}

func TestApprovalsChatAndStrangersStartNoFix(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneWave))
	s.on("fix", runs("echo bee >b.txt"))
	pull := s.stack()[0]
	s.review(s.site.reviewer, pull, sdk.ReviewStateApproved, "Fine.")
	s.review(s.site.stranger, pull, sdk.ReviewStateRequestChanges, "Add a miner.", sdk.CreatePullReviewComment{Path: "a.txt", NewLineNum: 1, Body: "Here."})
	must(s.repo.As(s.site.stranger).Comment(t.Context(), pull.Index, "/build fix add a miner"))(t)
	s.sayOn(pull.Index, "Nice work.")
	s.contains(s.ask(pull.Index, "/build fix"), "no open feedback")
	s.contains(s.ask(s.issue, "/build fix something"), "pull request")

	s.review(s.site.reviewer, pull, sdk.ReviewStateComment, "", sdk.CreatePullReviewComment{Path: "b.txt", NewLineNum: 1, Body: "Too short."})
	s.settle()
	equal(t, "fixes", len(s.asked("fix")), 0)
	s.sayOn(pull.Index, "/build fix spell it out,\nin three letters")
	s.waitForComment(pull.Index, "Pushed")
	s.contains(s.asked("fix")[0].Brief, "Too short.", "spell it out,\nin three letters")
	s.lacks(s.asked("fix")[0].Brief, "miner", "Here.", "Nice work.")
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
	s.merge(pull, sdk.MergeStyleSquash, true)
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
	s.contains(s.waitForCall(2), "after two fixes", "ci / lint")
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
	s.fail(s.git("git rev-parse origin/main"), "ci / deploy (push)")
	s.fail(head, "ci / deploy (pull_request)")
	s.settle()
	s.fail(head, "wavestack/gate")
	s.settle()

	s.on("fix", runs("echo longer >>a.txt"))
	s.fail(head, "ci / test")
	s.waitForComment(pull.Index, ":fix-1")
	s.contains(s.asked("fix")[0].Brief, "ci / test")
	s.lacks(s.asked("fix")[0].Brief, "ci / lint", "ci / deploy", "wavestack/gate")
}
