package stories

import (
	"fmt"
	"net/http"
	"strings"
	"syscall"
	"testing"
)

func TestBuildPlansAndWaitsForApproval(t *testing.T) {
	s := start(t, either, nil)
	s.open(spec)
	s.contains(s.ask(s.issue, "/build status"), "no live run")
	s.contains(s.ask(s.issue, "/build help"), "`/build approve [--first-wave]`", "`/build cancel`")
	s.contains(s.ask(s.issue, "/build aprove"), "/build approve")

	command := s.say("Looks right to me.\r\n\r\n/Build")
	s.contains(s.waitForCall(1), "/build approve")
	equal(t, "reactions", len(s.get[[]struct{}](fmt.Sprintf("/issues/comments/%d/reactions", command))), 1)
	equal(t, "tickets", len(s.tickets()), 0)
	equal(t, "tasks", len(s.asked("task")), 0)
	s.contains(s.asked("plan")[0].Brief, "Looks right to me.")
	s.contains(s.ask(s.issue, "/build resume"), "not parked")

	s.on("plan", answers(oneWave))
	s.ask(s.issue, "/build replan two tasks are enough")
	s.contains(s.waitForCall(2), "2 tasks")
	s.contains(s.asked("plan")[1].Brief, "two tasks are enough")

	s.push("main", "notes.txt", "two\n")
	s.ask(s.issue, "/build approve")
	s.waitForLabel("review")
	equal(t, "the layer, on the trunk of the approval", s.files(s.pulls()[0].Head.Ref), "a.txt:a b.txt:b notes.txt:two")
	s.contains(s.ask(s.issue, "/build status"), "in review", "in #4")
	s.contains(s.ask(s.issue, "/build"), "has a run already")
	s.contains(s.ask(2, "/build"), "parent")
}

func TestAStrangerCannotStartOrSteer(t *testing.T) {
	s := start(t, either, nil)
	s.open(spec)
	for _, text := range []string{"/build --autonomous", "## Spec\n\n## Acceptance criteria\n\n- mine coins", "/build"} {
		s.sayAs(stranger, s.issue, text)
	}
	s.contains(s.ask(s.issue, "/build status"), "no live run")
	equal(t, "refusals", len(s.commentsWith(s.issue, "write access")), 1)

	s.say("/build")
	s.waitForCall(1)
	s.lacks(s.asked("plan")[0].Brief, "mine coins")
	for _, text := range []string{"/build approve", "/build cancel"} {
		s.sayAs(stranger, s.issue, text)
	}
	s.contains(s.ask(s.issue, "/build status"), "waiting for approval")
}

func TestAStrangersIssueReachesNoAgentWhenASpecCommentGoverns(t *testing.T) {
	s := start(t, either, nil)
	s.on("plan", answers(oneTask))
	s.issue = s.decode[issue](s.send(stranger, http.MethodPost, "/issues", `{"title": "Mine coins", "body": "Mine more coins."}`)).Index
	s.say("## Spec\n\n" + spec)
	s.label("ready-for-agent")
	s.waitForLabel("review")
	for _, stage := range []string{"readiness", "plan", "task"} {
		s.lacks(s.asked(stage)[0].Brief, "coins")
	}
}

func TestALabelCountsOnlyFromSomeoneWhoCanWrite(t *testing.T) {
	s := begin(t, either, nil)
	s.open(spec)
	s.place.label(reviewer, s.issue, "ready-for-agent")
	s.place.revoke(reviewer)
	s.addWebhook()
	s.startBot()
	s.waitForComment(s.issue, "write access")
	s.contains(s.ask(s.issue, "/build status"), "no live run")
}

func TestAListedUserIsTrustedWithoutAccess(t *testing.T) {
	s := begin(t, either, nil)
	s.more = "trusted_users: [Stranger]"
	s.addWebhook()
	s.startBot()
	s.open(spec)
	s.sayAs(stranger, s.issue, "/build")
	s.contains(s.waitForCall(1), "/build approve")
}

func TestQuotedAndEditedTextIsNoCommand(t *testing.T) {
	s := start(t, either, nil)
	s.open(spec)
	s.say("> /build\n\n```\n/build\n```")
	chat := s.say("Soon.")
	s.ask(s.issue, "/build status")
	s.send(maintainer, http.MethodPatch, fmt.Sprint("/issues/comments/", chat), `{"body": "/build"}`)
	s.contains(s.ask(s.issue, "/build status"), "no live run")
}

func TestCommandsGivenWhileTheBotWasDownAreObeyedInOrder(t *testing.T) {
	s := start(t, either, nil)
	s.stopBot(syscall.SIGTERM)
	s.open(spec)
	for _, command := range []string{"/build", "/build cancel", "/build --autonomous --single-pr"} {
		s.say(command)
	}
	s.startBot()
	s.waitForLabel("review")
	equal(t, "pull requests", len(s.pulls()), 1)
	equal(t, "cancelled runs", len(s.commentsWith(s.issue, "wavestack: cancelled")), 1)
}

func TestCancelClosesWhatIsOpenAndKeepsTheBranches(t *testing.T) {
	s := start(t, quick, nil)
	s.hold("task 004")
	s.trigger()
	pulls := s.waitForPulls(2)
	working := s.waitForAgent("task 004", 1)
	s.say("/build cancel")
	s.waitForComment(s.issue, "wavestack: cancelled")
	for _, n := range []int64{2, 3, 4, 5, pulls[0].Index, pulls[1].Index} {
		equal(t, "state", s.read(n).State, "closed")
	}
	s.lacks(s.read(2).Reason, "completed")
	equal(t, "the issue", s.read(s.issue).State, "open")
	equal(t, "the top branch", s.files(pulls[1].Head.Ref), "a.txt:A b.txt:b c.txt:c notes.txt:one")
	s.waitUntil("the agent is stopped", func() bool { return working.ctx.Err() != nil })
}

func TestLabelsHoldARunBack(t *testing.T) {
	s := start(t, either, nil)
	s.on("plan", answers(oneTask))
	release := s.hold("task 001")
	s.open(spec)
	s.label("frozen")
	s.label("ready-for-agent")
	s.waitForComment(s.issue, "the label `frozen`")
	equal(t, "calls", len(s.asked("readiness")), 0)

	s.unlabel("frozen")
	working := s.waitForAgent("task 001", 1)
	s.unlabel("ready-for-agent")
	s.contains(s.waitForCall(1), "was taken off")
	equal(t, "labels", s.labels(), "ready-for-human")
	s.waitUntil("the agent is stopped", func() bool { return working.ctx.Err() != nil })

	release()
	s.ask(s.issue, "/build resume")
	s.waitForCall(2)
	equal(t, "labels", s.labels(), "review")
}

func TestABlockedIssueWaitsAndStartsByItself(t *testing.T) {
	s := start(t, either, nil)
	s.on("plan", answers(oneTask))
	named := s.file("First", "Named in the text.")
	linked := s.file("Second", "Linked on the forge.")
	s.open("Blocked by #1.\n\n" + spec)
	s.place.link(s.issue, linked)
	s.label("ready-for-agent")
	s.waitForLabel("waiting")
	s.contains(s.status(), "#2 and #1")

	s.setState(named, "closed")
	s.waitForComment(s.issue, "Blocked by #2.")
	equal(t, "calls", len(s.asked("readiness")), 0)
	s.push("main", "notes.txt", "two\n")
	s.setState(linked, "closed")
	s.waitForLabel("review")
	equal(t, "labels", s.labels(), "ready-for-agent review")
	equal(t, "the layer", s.files(s.pulls()[0].Head.Ref), "a.txt:a notes.txt:two")
}

func TestABadSignatureIsRefusedWithItsCause(t *testing.T) {
	s := start(t, either, nil)
	resp, err := http.Post("http://"+s.hooks+"/hooks/"+s.forgeName(), "application/json", strings.NewReader("{}"))
	check(t, err)
	defer resp.Body.Close()
	equal(t, "status", resp.StatusCode, http.StatusUnauthorized)
	s.waitForLog("the signature does not match")
}

func TestServeNamesWhatKeepsItFromStarting(t *testing.T) {
	for want, spoil := range map[string]func(*story){
		`unknown key "wokers"`:                    func(s *story) { s.more = "wokers: 3" },
		"no-such-agent was not found":             func(s *story) { s.agent = "{type: command, command: [no-such-agent]}" },
		"ANTHROPIC_API_KEY holds no value":        func(s *story) { s.agent = "{type: claude, command: [no-such-agent]}" },
		"check its name":                          func(s *story) { s.repo += "-missing" },
		"another wavestack is using it":           (*story).startBot,
		"give the bot's account write access to ": func(s *story) { s.place.revoke(giteaBot) },
	} {
		t.Run(want, func(t *testing.T) {
			s := begin(t, gitea, nil)
			spoil(s)
			serve := s.serve()
			out, _ := serve.CombinedOutput()
			equal(t, "exit code", serve.ProcessState.ExitCode(), 1)
			equal(t, "lines", strings.Count(string(out), "\n"), 1)
			s.contains(string(out), want)
		})
	}
}
