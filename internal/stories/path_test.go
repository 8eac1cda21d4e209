package stories

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/testtool"
)

func TestALabelLeadsToTicketsAStackAndAResolution(t *testing.T) {
	s := start(t, quick, nil)
	pulls := s.stack()

	tickets := s.tickets()
	if len(tickets) != 4 || len(pulls) != 3 {
		t.Fatalf("got %d tickets and %d pull requests, want 4 and 3", len(tickets), len(pulls))
	}
	s.contains(tickets[0].Body, "## Parent\n\n#1", "The first letter.", "a.txt says *a*", "`a.txt`")
	s.contains(tickets[2].Body, "## Blocked by\n\n- #2\n- #3")
	equal(t, "a ticket's label", tickets[0].Labels[0].Name, "filed-by/agent")
	s.contains(s.status(), "STANDARD", "| 2 | 003 write c | AC-3 | #4 |", "```mermaid")

	for i, base := range []string{"main", "write-the-letters-1-L1", "write-the-letters-1-L2"} {
		equal(t, "branch", pulls[i].Head.Ref, fmt.Sprint("write-the-letters-1-L", i+1))
		equal(t, "base", pulls[i].Base.Ref, base)
		equal(t, "commits", s.git(fmt.Sprintf("git rev-list --count origin/%s..%s", base, pulls[i].Head.Sha)), "1")
		equal(t, "the gate shows as passed", s.place.gatePassed(pulls[i].Head.Sha), true)
	}
	equal(t, "title", pulls[1].Title, "feat: write c")
	s.contains(pulls[1].Body, "#6", fmt.Sprint("#", pulls[2].Index), "#4 write c", "AC-3", "`sh test.sh` passed", "No lint command")
	s.contains(s.asked("task 003")[0].Brief, "003", "write c", "Four files, one letter each.", "a.txt is shouted", "004: write d", "tests")

	resolution := s.land(pulls...)
	equal(t, "the trunk", s.files("main"), allLetters)
	for _, ticket := range s.tickets() {
		equal(t, "ticket", ticket.State, "closed")
	}
	commits := strings.Fields(s.git("git log --reverse --format=%h --abbrev=7 -3 origin/main"))
	s.contains(resolution, commits[0]+" (#2, #3)", commits[1]+" (#4)", commits[2]+" (#5)", "passed at "+commits[2], "**Follow-ups:** none", "$3.25")
	s.contains(s.botComments(tickets[2].Index)[0], commits[1])
	equal(t, "labels", s.labels(), "ready-for-agent")
	equal(t, "comments: the status, the call for review and the Resolution", len(s.botComments(s.issue)), 3)
	if keyword := regexp.MustCompile(`(?i)(clos|fix|resolv)\w* #\d`).FindString(s.git("git log origin/main") + pulls[0].Body); keyword != "" {
		t.Errorf("found the closing keyword %q", keyword)
	}
}

func TestAOneTaskPlanUsesTheIssueAsItsTicket(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	pulls := s.stack()
	equal(t, "tickets", len(s.tickets()), 0)
	equal(t, "pull requests", len(pulls), 1)
	equal(t, "title", pulls[0].Title, "feat: Write the letters")
	s.lacks(pulls[0].Body, "### Stack")
	s.contains(s.land(pulls...), "| #1 |")
}

func TestTheSweepDoesItAllWithNoWebhook(t *testing.T) {
	s := begin(t, quick, nil)
	s.sweep = "1s"
	s.startBot()
	s.on("plan", answers(oneWave))
	s.land(s.stack()...)
	equal(t, "the trunk", s.files("main"), "a.txt:a b.txt:b notes.txt:one")
}

func TestARestartInMidWaveRedoesOnlyWhatWasCutShort(t *testing.T) {
	s := start(t, quick, nil)
	release := s.hold("task 002")
	s.trigger()
	s.waitForAgent("task 002", 1)
	s.waitForComment(s.issue, "| #2 | built |")

	s.stopBot(syscall.SIGKILL)
	check(t, os.RemoveAll(filepath.Join(s.dir, "wavestack-data", "work"))) // it is only a cache
	release()
	s.startBot()

	s.waitForLabel("review")
	for when, want := range map[string]int{"readiness": 1, "plan": 1, "task 001": 1, "task 002": 2, "task 003": 1} {
		equal(t, "calls for "+when, len(s.asked(when)), want)
	}
	equal(t, "tickets", len(s.tickets()), 4)
	equal(t, "status comments", len(s.commentsWith(s.issue, ":status -->")), 1)
	s.land(s.pulls()...)
	equal(t, "the trunk", s.files("main"), allLetters)
}

func TestKillsAtEveryTurnLeaveNothingTwice(t *testing.T) {
	s := start(t, quick, nil)
	s.trigger()
	for _, reached := range []func() bool{
		func() bool { return len(s.botComments(s.issue)) > 0 },
		func() bool { return len(s.tickets()) > 0 },
		func() bool { return s.git("git branch --remotes --list '*-L1'") != "" },
		func() bool { return len(s.pulls()) > 0 },
		func() bool { return len(s.pulls()) > 1 },
	} {
		s.waitUntil("the run has moved on", reached)
		s.stopBot(syscall.SIGKILL)
		s.startBot()
	}
	s.waitForLabel("review")
	equal(t, "tickets", len(s.tickets()), 4)
	equal(t, "pull requests", len(s.pulls()), 3)
	s.land(s.pulls()...)
	equal(t, "the trunk", s.files("main"), allLetters)
	equal(t, "comments", len(s.botComments(s.issue)), 3)
}

func TestClaudeCodeDoesAWholeRun(t *testing.T) {
	claude := testtool.Path(t, "claude")
	s := begin(t, quick, nil)
	model := httptest.NewServer(scriptedmodel.Handler("dummy", func(prompt string) []scriptedmodel.Call {
		switch {
		case strings.Contains(prompt, "# Judge whether"):
			return []scriptedmodel.Call{scriptedmodel.Report(ready)}
		case strings.Contains(prompt, "# Plan a feature"):
			return []scriptedmodel.Call{scriptedmodel.Report(withEvidence(prompt, oneWave))}
		case strings.Contains(prompt, "# Review "):
			return []scriptedmodel.Call{scriptedmodel.Report(withEvidence(prompt, noFindings))}
		case strings.Contains(prompt, "# Build task 001"):
			return []scriptedmodel.Call{scriptedmodel.Write("a.txt", "a\n"), scriptedmodel.Report(done)}
		}
		return []scriptedmodel.Call{scriptedmodel.Bash(`test "$ANTHROPIC_API_KEY" != dummy && echo b >b.txt`), scriptedmodel.Report(done)}
	}))
	t.Cleanup(model.Close)
	s.agent = fmt.Sprintf("{type: claude, command: [%q], api_url: %q, api_key: {env: MODEL_KEY}}", claude, model.URL)
	s.addWebhook()
	s.startBot()

	s.lacks(s.land(s.stack()...), ", $0.00<")
	equal(t, "the trunk", s.files("main"), "a.txt:a b.txt:b notes.txt:one")
}

func TestAnAgentSeesNothingOfTheBotOrOfOtherTasks(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneWave))
	s.on("task 002", runs(fmt.Sprintf(`
		test ! -e %q
		test -z "$(env | grep -e TOKEN -e SECRET -e dummy)"
		test "$(git cat-file --batch-all-objects --batch-check | grep -c commit)" = 1
		grep -q 'Write four letters' "$WAVESTACK_SPEC"
		echo b >b.txt`, s.dir)))
	release := s.hold("task 002")
	s.trigger()
	s.waitForComment(s.issue, "| #2 | built |")
	release()
	s.contains(s.waitForCall(1), "Ready for review")
	equal(t, "calls", len(s.asked("task 002")), 1)
}

func TestClosingTheIssueEarlyStopsTheRunAndSaysWhatWasDone(t *testing.T) {
	s := start(t, quick, nil)
	s.hold("task 004")
	s.trigger()
	pulls := s.waitForPulls(2)
	s.merge(pulls[0], bySquash, false)
	s.waitUntilClosed(3)
	working := s.waitForAgent("task 004", 1)

	s.setState(s.issue, "closed")
	s.contains(s.waitForComment(s.issue, "## Resolution"), "#2 and #3, in pull request #6", "| #4 | not done |", "#4 and #5", "pull request #7")
	s.waitUntil("the agent is stopped", func() bool { return working.ctx.Err() != nil })

	s.say("/build cancel")
	s.waitUntilClosed(pulls[1].Index)
	s.waitUntilClosed(5)
}

func TestAReopenedIssueTakesItsStoppedRunUpAgain(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneWave))
	pull := s.stack()[0]
	s.setState(s.issue, "closed")
	s.waitForComment(s.issue, "wavestack: stopped")
	s.contains(s.ask(pull.Index, "/build fix this"), "live run")
	s.setState(s.issue, "open")
	s.contains(s.ask(s.issue, "/build"), "/build resume", "/build cancel")
	s.ask(s.issue, "/build resume")
	s.waitForLabel("review")
	s.contains(s.land(pull), "shipped")
	equal(t, "tickets", len(s.tickets()), 2)
}

func TestAnIssueClosedWithItsLastMergeStillGetsItsEvidence(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	s.stopBot(syscall.SIGTERM)
	s.merge(pull, bySquash, true)
	s.setState(s.issue, "closed")
	s.startBot()
	s.contains(s.land(), "shipped", "passed at")
}

func TestARecurringIssueIsNeverClosed(t *testing.T) {
	s := start(t, quick, nil)
	s.on("plan", answers(oneTask))
	pulls := s.stack()
	s.label("recurring")
	s.merge(pulls[0], bySquash, true)
	s.waitForComment(s.issue, "wavestack: done")
	equal(t, "state", s.read(s.issue).State, "open")

	s.on("task 001", runs("echo again >a.txt"))
	s.say("/build --autonomous")
	equal(t, "the second run's branch", s.waitForPulls(2)[1].Head.Ref, "write-the-letters-r2-1-L1")
}
