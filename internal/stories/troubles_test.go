package stories

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// refuse answers the requests that fit with a status, and passes on the rest.
func (w *wire) refuse(status int, fits func(wired) bool) {
	w.intercept(func(reply http.ResponseWriter, r wired) {
		if fits(r) {
			reply.WriteHeader(status)
		} else {
			r.pass(reply)
		}
	})
}

func (r wired) is(method, pathEnd string) bool {
	return r.Method == method && strings.HasSuffix(r.URL.Path, pathEnd)
}

func startWired(t *testing.T) (*story, *wire) {
	t.Helper()
	s, wire := beginWired(t)
	s.addWebhook()
	s.startBot()
	return s, wire
}

func TestCancelAndReplanCloseWhatWasFiledWithNoReply(t *testing.T) {
	for name, c := range map[string]struct {
		path, command string
		orphan        int64
	}{
		"a ticket, at a cancel":       {"/issues", "/build cancel", 2},
		"a ticket, at a replan":       {"/issues", "/build replan", 2},
		"a pull request, at a cancel": {"/pulls", "/build cancel", 4},
	} {
		t.Run(name, func(t *testing.T) {
			s, wire := startWired(t)
			filed, commanded := make(chan struct{}), make(chan struct{})
			var lost atomic.Bool
			wire.intercept(func(w http.ResponseWriter, r wired) {
				if !r.is(http.MethodPost, c.path) || lost.Swap(true) {
					r.pass(w)
					return
				}
				r.pass(httptest.NewRecorder())
				close(filed)
				select {
				case <-commanded:
				case <-t.Context().Done():
				}
				w.WriteHeader(http.StatusBadGateway)
			})
			s.trigger()
			s.waitUntil("it is filed", lost.Load)
			<-filed
			s.say(c.command)
			close(commanded)
			s.waitUntilClosed(c.orphan)
		})
	}
}

func TestARunIsParkedJustAsLongAsABlockerCannotBeRead(t *testing.T) {
	s, wire := startWired(t)
	wire.refuse(http.StatusForbidden, func(r wired) bool { return strings.Contains(r.URL.Path, "/repos/other/lib/") })
	s.open(spec + "\nBlocked by other/lib#12\n")
	s.say("/build --autonomous")
	s.contains(s.waitForCall(1), "cannot reach", "the blocker other/lib#12", "403", "goes on by itself")
	equal(t, "calls", s.stages(), "")

	wire.intercept(passAll)
	s.waitForLabel("review")
}

func TestACommandThatKeepsFailingIsAnsweredAndHoldsUpNoOther(t *testing.T) {
	s, wire := startWired(t)
	s.on("plan", answers(oneTask))
	s.land(s.stack()...)
	wire.refuse(http.StatusForbidden, func(r wired) bool { return r.is(http.MethodPatch, "/issues/1") })
	extension := s.say(`/build --extend "fix a typo in a.txt"`)
	s.contains(s.ask(s.issue, "/build status"), "**done.**")
	s.contains(s.waitForComment(s.issue, fmt.Sprintf("reply:%d ", extension)), "Nothing was done", "403")
	s.expectCalls(map[string]int{"plan": 1})
}

func TestARunThatCannotBeReadParksAndCanStillBeCancelled(t *testing.T) {
	for name, broken := range map[string]string{"its reviews": `/reviews`, "git and the settings": `\.git/|\.wavestack\.yaml`} {
		t.Run(name, func(t *testing.T) {
			s, wire := startWired(t)
			s.on("plan", answers(oneTask))
			pull := s.stack()[0]
			wire.refuse(http.StatusInternalServerError, func(r wired) bool { return regexp.MustCompile(broken).MatchString(r.URL.Path) })
			s.say("A remark.")
			s.contains(s.waitForCall(2), "cannot reach", "500")
			resume := s.say("/build resume")
			s.ask(s.issue, "/build cancel")
			s.contains(s.waitForComment(s.issue, fmt.Sprintf("reply:%d ", resume)), "cannot reach")
			s.waitUntilClosed(pull.Index)
		})
	}
}

func TestNothingIsTakenForDeletedWhileTheWholeRepositoryIsHidden(t *testing.T) {
	s, wire := startWired(t)
	release := s.hold("plan")
	s.open(spec)
	s.say("/build")
	s.waitForAgent("plan", 1)
	s.settle()
	wire.refuse(http.StatusNotFound, func(r wired) bool { return !strings.Contains(r.URL.Path, ".git/") })
	release()
	s.waitForLog("outage")
	wire.intercept(passAll)
	s.contains(s.waitForCall(1), "The plan is ready")
}

func TestARenamedBranchIsFollowed(t *testing.T) {
	s, _ := startWired(t)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo A >a.txt"))
	pull := s.stack()[0]
	s.send(maintainer, http.MethodPatch, "/branches/"+pull.Head.Ref, `{"name": "letters"}`)
	s.sayOn(pull.Index, "/build fix shout")
	s.waitForComment(pull.Index, ":fix-1")
	equal(t, "the branch", s.files("letters"), "a.txt:A notes.txt:one")
}

func TestAnApprovalThatCouldNotBeReadCountsOnceItCanBe(t *testing.T) {
	s, wire := startWired(t)
	s.open(spec)
	s.say("/build")
	s.waitForCall(1)
	wire.refuse(http.StatusInternalServerError, func(r wired) bool { return r.is(http.MethodGet, "/issues/1/comments") })
	s.say("/build approve")
	s.waitForLabel("ready-for-human")
	wire.intercept(passAll)
	s.waitForLabel("review")
}

func TestClosingTheIssueStopsARunWhoseCommentsCannotBeRead(t *testing.T) {
	s, wire := beginWired(t)
	s.inMidWave()
	wire.refuse(http.StatusInternalServerError, func(r wired) bool { return r.is(http.MethodGet, "/issues/1/comments") })
	s.setState(s.issue, "closed")
	s.waitUntil("the agent is stopped", func() bool { return s.asked("task 002")[0].ctx.Err() != nil })
}

func TestRefusedCommentsLabelsAndReactionsHoldUpNothingAndAreMadeUpFor(t *testing.T) {
	s, wire := startWired(t)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	wire.refuse(http.StatusUnprocessableEntity, func(r wired) bool {
		return r.writes() && regexp.MustCompile(`/(comments|labels)`).MatchString(r.URL.Path)
	})
	cancel := s.say("/build cancel")
	s.waitUntilClosed(pull.Index)

	s.waitForLog("phase=over")
	s.stopBot(syscall.SIGTERM)
	wire.intercept(passAll)
	s.startBot()
	s.waitForComment(s.issue, fmt.Sprintf("wavestack:reply:%d ", cancel))
	s.waitForComment(pull.Index, "cancelled")
	s.waitUntil("the bot's label is gone", func() bool { return s.labels() == "ready-for-agent" })
}

func TestASpecCanBeApprovedOnlyWhileItsQuotationShows(t *testing.T) {
	s, wire := beginWired(t)
	wire.refuse(http.StatusUnprocessableEntity, func(r wired) bool { return strings.Contains(string(r.body), "as the bot read it") })
	s.openAs(stranger, "Write the letters", spec)
	s.label("ready-for-agent")
	s.addWebhook()
	s.startBot()
	s.waitForCall(1)
	s.contains(s.ask(s.issue, "/build approve"), "before the bot had quoted")
	equal(t, "what agents have read", s.briefs(), "")

	wire.intercept(passAll)
	s.waitForComment(s.issue, "as the bot read it")
	quotation := slices.IndexFunc(s.comments(s.issue), func(c comment) bool { return strings.Contains(c.Body, "as the bot read it") })
	s.send(maintainer, http.MethodDelete, fmt.Sprint("/issues/comments/", s.comments(s.issue)[quotation].ID), "")
	s.contains(s.ask(s.issue, "/build approve"), "before the bot had quoted")
	s.contains(s.ask(s.issue, "/build approve"), "The quoted text is the spec")
}

func TestARunGoesOnByItselfAfterAnOutageOfGitAlone(t *testing.T) {
	s, wire := beginWired(t)
	release := s.inMidWave()
	wire.refuse(http.StatusServiceUnavailable, func(r wired) bool { return strings.Contains(r.URL.Path, ".git/") })
	release()
	s.contains(s.waitForCall(1), "503", "goes on by itself")
	wire.intercept(passAll)
	s.waitForLabel("review")
	s.expectCalls(map[string]int{"plan": 1, "task": 2})
}

func TestASpecIsDraftedAlthoughTheRunThatItReplacesMeetsAnOutageAtItsEnd(t *testing.T) {
	s, wire := startWired(t)
	s.on("draft", answers(`{"document": "A first draft."}`))
	s.open("## Acceptance criteria\n\n- The limit is TBD\n")
	s.say("/build")
	s.waitForCall(1)
	var struck atomic.Bool
	wire.refuse(http.StatusServiceUnavailable, func(r wired) bool { return strings.Contains(string(r.body), "cancelled") && !struck.Swap(true) })
	s.say("/spec")
	s.waitForAgent("draft", 1)
	equal(t, "the outage came", struck.Load(), true)
}

func TestAFixIsAnsweredOnThePullRequestThatReplacesADeletedOne(t *testing.T) {
	s, _ := startWired(t)
	s.on("plan", answers(oneTask))
	s.on("fix", runs("echo A >a.txt"))
	deleted := s.stack()[0]
	release := s.hold("fix")
	s.ask(deleted.Index, "/build fix shout")
	s.waitForAgent("fix", 1)
	s.send(maintainer, http.MethodDelete, fmt.Sprint("/issues/", deleted.Index), "")
	s.say("/build status")
	s.waitForCall(2)
	release()
	s.say("/build resume")
	pull := s.waitForPulls(1)[0]
	s.waitForComment(pull.Index, ":fix-1")
	s.land(pull)
	equal(t, "the trunk", s.files("main"), "a.txt:A notes.txt:one")
}
