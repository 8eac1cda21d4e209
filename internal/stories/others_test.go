package stories

import (
	"strings"
	"testing"
)

func (s *story) waitForFiles(pull pull, files string) {
	s.Helper()
	s.waitUntil(pull.Head.Ref+" holds "+files, func() bool { return s.files(pull.Head.Ref) == files })
}

func TestAPersonsCommitIsKeptAndCarriedUpward(t *testing.T) {
	s := start(t, stock, nil)
	pulls := s.stack()
	s.push(pulls[1].Head.Ref, "mine.txt", "mine\n")
	s.waitForFiles(pulls[2], "a.txt:A b.txt:b c.txt:c d.txt:d mine.txt:mine notes.txt:one")
	equal(t, "the lowest head", s.head(pulls[0]), pulls[0].Head.Sha)

	s.merge(pulls[0], bySquash, true)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt mine.txt")
	equal(t, "the commits", s.git("git log --format='%an: %s' origin/main.."+s.head(pulls[1])), "maintainer: Write mine.txt\n"+s.place.botName()+": feat: write c")
}

func TestAPersonsPushThatRacesWithOursIsKept(t *testing.T) {
	s := begin(t, quick, nil) // with no webhook, the bot meets the commit only when its own push is refused
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo A >a.txt"))
	release := s.hold("fix")
	s.trigger()
	s.startBot()
	s.waitForLabel("review")
	pull := s.pulls()[0]
	s.sayOn(pull.Index, "/build fix shout")
	s.restartBot()
	s.waitForAgent("fix", 1)

	mine := s.push(pull.Head.Ref, "mine.txt", "mine\n")
	release()
	s.waitForComment(pull.Index, "Pushed")
	equal(t, "the fix's parent", s.git("git rev-parse "+s.head(pull)+"^"), mine)
	equal(t, "the layer", s.files(pull.Head.Ref), "a.txt:A mine.txt:mine notes.txt:one")
}

func TestAPersonsRedCommitParksUntilItIsMended(t *testing.T) {
	s := start(t, quick, nil)
	pulls := s.stack()
	s.push(pulls[0].Head.Ref, "b.txt", "BROKEN\n")
	s.contains(s.waitForCall(2), "#6", "a file is broken")
	equal(t, "the head above", s.head(pulls[1]), pulls[1].Head.Sha)
	equal(t, "fixes", len(s.asked("fix")), 0)
	s.push(pulls[0].Head.Ref, "b.txt", "bee\n")
	s.waitForFiles(pulls[2], "a.txt:A b.txt:bee c.txt:c d.txt:d notes.txt:one")
	s.waitForLabel("review")
}

func TestATrunkThatMovesWithoutConflictCostsNoPush(t *testing.T) {
	s := start(t, quick, nil)
	pulls := s.stack()
	s.push("main", "notes.txt", "two\n")
	s.settle()
	for _, pull := range pulls {
		equal(t, "the head", s.head(pull), pull.Head.Sha)
	}
}

func TestAnAgentResolvesAConflictWithTheTrunk(t *testing.T) {
	s := start(t, stock, nil)
	s.on("resolve", func(call) act {
		return act{Script: "grep -q '^<<<<<<<' b.txt; printf 'beta\\nb\\n' >b.txt", Result: `{"status": "done", "summary": "Kept both lines."}`}
	})
	pulls := s.stack()
	s.push("main", "b.txt", "beta\n")
	s.waitForFiles(pulls[2], "a.txt:A b.txt:beta b.txt:b c.txt:c d.txt:d notes.txt:one")
	s.waitUntil("the pull request says what was resolved", func() bool {
		return strings.Contains(s.pull(pulls[0].Index).Body, "`b.txt`: Kept both lines.")
	})
	equal(t, "calls", len(s.asked("resolve")), 1)
	s.land(pulls...)
}

func TestAConflictThatStaysParksAndNamesItsFiles(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneWave))
	s.on("resolve", runs("true"))
	pull := s.stack()[0]
	s.push("main", "b.txt", "beta\n")
	s.contains(s.waitForCall(2), "conflict in #4", "Files: b.txt", "still holds conflict markers")
	equal(t, "the head", s.head(pull), pull.Head.Sha)

	s.git(`git checkout --quiet ` + pull.Head.Ref + `
		git merge --quiet --strategy-option=ours origin/main
		git push --quiet`)
	s.waitForLabel("review")
	s.land(pull)
}

func TestAStackWaitsForARedTrunkAndPaysNoAgentToMendIt(t *testing.T) {
	s := start(t, quick, nil)
	pulls := s.stack()
	s.push("main", "notes.txt", "BROKEN\n")
	s.merge(pulls[0], bySquash, true)
	s.contains(s.waitForCall(2), "trunk fails its own gate", "a file is broken")
	s.push("main", "notes.txt", "one\n")
	s.waitForFiles(pulls[2], allLetters)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt")
	s.waitForLabel("review")
	equal(t, "fixes", len(s.asked("fix")), 0)
}
