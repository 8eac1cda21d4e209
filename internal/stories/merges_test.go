package stories

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestEachStyleOfMergeLeavesTheRestOfTheStackClean(t *testing.T) {
	for _, style := range []style{byMerge, bySquash, byRebase} {
		for deleted, on := range map[bool]*site{false: quick, true: stock} {
			t.Run(fmt.Sprintf("%s, branch deleted: %t", style, deleted), func(t *testing.T) {
				s := start(t, on, nil)
				pulls := s.stack()
				s.review(reviewer, pulls[1], approve, "Good.")
				s.push("main", "notes.txt", "two\n")

				s.merge(pulls[0], style, deleted)
				s.waitUntilClosed(3)
				s.waitForDiff(pulls[1], "main", "a.txt c.txt")
				equal(t, "the top layer's diff", s.diff(pulls[2]), "d.txt")
				s.waitUntil("the map marks the merged layer", func() bool { return strings.Contains(s.pull(pulls[2].Index).Body, "(merged)") })
				s.waitUntil("the forge has checked the layer", func() bool { return s.pull(pulls[1].Index).Mergeable })
				approval := s.get[[]struct{ Stale, Dismissed bool }](fmt.Sprintf("/pulls/%d/reviews", pulls[1].Index))[0]
				equal(t, "the approval is stale", approval.Stale || approval.Dismissed, false)
				kept := s.git("git ls-remote origin 'refs/wavestack/*-L*/*'")
				switch {
				case s.site.native:
					equal(t, "tips that the bot rewrote, where the forge restacks", kept, "")
				case style == byMerge:
					equal(t, "the head, which needs no push", s.head(pulls[1]), pulls[1].Head.Sha)
				default:
					s.contains(kept, pulls[1].Head.Sha, pulls[2].Head.Sha)
				}

				s.merge(pulls[1], style, deleted)
				s.waitForDiff(pulls[2], "main", "d.txt")
				s.merge(pulls[2], style, deleted)
				s.waitUntilClosed(s.issue)
				equal(t, "the trunk", s.files("main"), "a.txt:A b.txt:b c.txt:c d.txt:d notes.txt:two")
				equal(t, "the branches", s.git("git for-each-ref --format='%(refname:short)' refs/remotes/origin/write*"), "")
				equal(t, "parks", len(s.commentsWith(s.issue, "parked")), 0)
			})
		}
	}
}

func TestLayersMergedInQuickSuccessionAllLand(t *testing.T) {
	s := start(t, stock, nil)
	for _, pull := range s.stack() {
		s.waitUntil("it targets the trunk", func() bool { return s.pull(pull.Index).Base.Ref == "main" })
		s.merge(pull, byMerge, true)
	}
	s.waitUntilClosed(s.issue)
	equal(t, "the trunk", s.files("main"), allLetters)
	equal(t, "pull requests", len(s.pulls()), 3)
}

func TestALayerCanBeMergedWhileLaterWavesBuild(t *testing.T) {
	s := start(t, quick, nil)
	release := s.hold("task 003")
	s.trigger()
	first := s.waitForPulls(1)[0]
	s.waitForAgent("task 003", 1)
	s.push("main", "notes.txt", "two\n")
	s.merge(first, bySquash, true)
	s.waitUntilClosed(3)
	release()
	s.waitForLabel("review")
	pulls := s.pulls()
	s.waitForDiff(pulls[1], "main", "a.txt c.txt")
	equal(t, "calls", len(s.asked("task 003")), 1)
	s.land(pulls[1:]...)
}

func TestMergesWhileTheBotWasDownAreFoundEvenIntoADeadBranch(t *testing.T) {
	s := start(t, loose, nil)
	pulls := s.stack()
	s.stopBot(syscall.SIGTERM)
	s.merge(pulls[0], bySquash, false)
	s.merge(pulls[1], bySquash, false) // into the branch of the first
	s.startBot()

	rescue := s.waitForPulls(4)[3]
	s.waitForDiff(rescue, "main", "a.txt c.txt")
	s.waitForDiff(pulls[2], rescue.Head.Ref, "d.txt")
	s.waitUntilClosed(3)
	equal(t, "the stranded layer's ticket", s.read(4).State, "open")
	s.land(rescue, pulls[2])
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestALayerMergedIntoTheOneBelowBecomesPartOfIt(t *testing.T) {
	s := start(t, loose, nil)
	pulls := s.stack()
	if onGitea, ok := s.place.(giteaPlace); ok {
		if s.place.merge(pulls[1].Index, bySquash, true) == nil {
			t.Fatal("Gitea merged the second layer before the first")
		}
		onGitea.dependency(http.MethodDelete, pulls[1].Index, pulls[0].Index)
	}
	s.merge(pulls[1], bySquash, true)

	s.waitForDiff(pulls[2], pulls[0].Head.Ref, "d.txt")
	s.waitUntil("the first layer lists the second's ticket", func() bool { return strings.Contains(s.pull(pulls[0].Index).Body, "#4 write c") })
	equal(t, "the second layer's ticket", s.read(4).State, "open")
	s.contains(s.land(pulls[0], pulls[2]), "(#2, #3, #4)")
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestALayerClosedUnmergedParksWithTheChoices(t *testing.T) {
	s := start(t, quick, nil)
	pulls := s.stack()
	s.setState(pulls[0].Index, "closed")
	s.contains(s.waitForCall(2), "#6 was closed", "Reopen it", "/build resume", "/build cancel")
	s.setState(pulls[0].Index, "open")
	s.waitForLabel("review")

	// The next layer is then pointed at the trunk by Gitea, and closed too by GitHub.
	s.git("git push --quiet origin :" + pulls[0].Head.Ref)
	s.waitForCall(3)
	s.ask(s.issue, "/build resume")
	s.waitForLabel("review")
	s.settle()
	open := slices.DeleteFunc(s.pulls(), func(p pull) bool { return p.State != "open" })
	slices.SortFunc(open, func(a, b pull) int { return strings.Compare(a.Head.Ref, b.Head.Ref) })
	s.contains(open[0].Body, "the place of #6")
	s.waitForDiff(open[1], open[0].Head.Ref, "a.txt c.txt")
	s.land(open...)
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestALayerPushedStraightToTheTrunkHasLanded(t *testing.T) {
	s := begin(t, quick, nil)
	s.sweep = "2s"
	s.addWebhook()
	s.startBot()
	pulls := s.stack()
	s.git("git push --quiet origin " + pulls[0].Head.Sha + ":main")
	s.waitUntilClosed(pulls[0].Index)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt")
	s.contains(s.ask(pulls[0].Index, "/build status"), "open pull requests of a live run")
	s.land(pulls[1:]...)
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestARedTrunkAfterTheLastLayerLeavesTheIssueOpen(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	s.push("main", "notes.txt", "BROKEN\n")
	s.merge(pull, bySquash, true)
	s.contains(s.waitForCall(2), "trunk fails", "a file is broken")
	equal(t, "state", s.read(s.issue).State, "open")

	mend := s.push("main", "notes.txt", "mended\n")
	s.say("/build resume")
	s.contains(s.land(), "passed at "+mend[:7])
}

func TestRestackByMergeNeverForcePushes(t *testing.T) {
	s := start(t, quick, map[string]string{".wavestack.yaml": "test: sh test.sh\nrestack: merge\n"})
	pulls := s.stack()
	s.merge(pulls[0], bySquash, true)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt")
	equal(t, "the top layer's diff", s.diff(pulls[2]), "d.txt")
	for _, pull := range pulls[1:] {
		equal(t, "commits that were rewritten", s.git(fmt.Sprintf("git rev-list origin/%s..%s", pull.Head.Ref, pull.Head.Sha)), "")
	}
	s.land(pulls[1:]...)
	equal(t, "the trunk", s.files("main"), allLetters)
	equal(t, "old tips", s.git("git ls-remote origin 'refs/wavestack/*-L*/*'"), "")
}

func TestASinglePullRequestOnAnotherTrunk(t *testing.T) {
	s := start(t, quick, map[string]string{".wavestack.yaml": "test: sh test.sh\nsingle_pr: true\ntrunk: release/2\n"})
	s.git("git push --quiet origin origin/main:refs/heads/release/2")
	pulls := s.stack()
	equal(t, "pull requests", len(pulls), 1)
	equal(t, "title", pulls[0].Title, "feat: write the letters")
	equal(t, "commits", s.git("git log --format=%s origin/release/2.."+s.head(pulls[0])), "feat: write d\nfeat: write c\nfeat: write a; write b")
	s.contains(s.land(pulls...), "`release/2`")
	equal(t, "the trunk", s.files("release/2"), allLetters)
	equal(t, "the default branch", s.files("main"), "notes.txt:one")
}
