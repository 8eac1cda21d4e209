package stories

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// inMidWave starts a run, and returns while its second task is still with the agent.
func (s *story) inMidWave() (release func()) {
	s.Helper()
	release = s.hold("task 002")
	s.addWebhook()
	s.startBot()
	s.trigger()
	s.waitForAgent("task 002", 1)
	s.waitForComment(s.issue, "| #2 | built |")
	return release
}

// shipsUnharmed expects that nobody is called before the review, and that no agent was paid twice.
func (s *story) shipsUnharmed() {
	s.Helper()
	s.contains(s.waitForCall(1), "Ready for review")
	s.land(s.pulls()...)
	equal(s, "the trunk", s.files("main"), twoLetters)
	equal(s, "comments", len(s.botComments(s.issue)), 3)
	s.expectCalls(map[string]int{"plan": 1, "task": 2})
}

func TestARunWaitsOutAForgeThatIsDownBrokenOrRefusesTheToken(t *testing.T) {
	s, wire := beginWired(t)
	release := s.inMidWave()
	var status atomic.Int64
	wire.intercept(func(w http.ResponseWriter, _ wired) {
		if status.Load() == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(int(status.Load()))
	})
	release()
	s.waitForLog("will try again")
	// Three tries would park the run, if these counted as its own failures.
	for _, code := range []int64{http.StatusInternalServerError, http.StatusUnauthorized, http.StatusInternalServerError} {
		tries := strings.Count(s.log(), "will try again")
		status.Store(code)
		s.waitUntil("the bot tries again", func() bool { return strings.Count(s.log(), "will try again") > tries })
	}
	s.contains(s.log(), "outage", "Gitea answered 401")
	wire.intercept(passAll)
	s.shipsUnharmed()
}

func TestARunOutlastsACrashOfItsDatabase(t *testing.T) {
	s, _ := beginWired(t)
	postgres := s.usePostgres()
	release := s.inMidWave()
	postgres.Kill()
	release()
	s.waitForLog("waiting for the database")
	postgres.Restart(t)
	s.shipsUnharmed()
	s.lacks(s.log(), postgres.Password)
}

func TestDeletingTheWorkFolderUnderARunCostsOnlyTheCallInHand(t *testing.T) {
	s, _ := beginWired(t)
	release := s.inMidWave()
	check(t, os.Rename(s.workDir(), filepath.Join(s.dir, "deleted")))
	release()
	s.contains(s.waitForCall(1), "Ready for review")
	s.land(s.pulls()...)
	equal(t, "the trunk", s.files("main"), twoLetters)
	s.expectCalls(map[string]int{"plan": 1, "task 001": 1, "task 002": 2})
	equal(t, "the round of the second call", s.asked("task 002")[1].Round, 1)
}

func TestARunGoesOnWithoutADeletedTicketAndFollowsARenamedRepository(t *testing.T) {
	s, wire := beginWired(t)
	s.sweep = "2s" // webhooks come under the new name
	release := s.inMidWave()
	s.send(maintainer, http.MethodDelete, "/issues/3", "")
	release()
	s.waitForCall(1)

	first, forge := s.repo, s.forgeName()
	s.send(maintainer, http.MethodPatch, "", fmt.Sprintf(`{"name": "%s-renamed"}`, wire.repo.Name))
	s.repo, wire.repo.Name = s.repo+"-renamed", wire.repo.Name+"-renamed"
	s.say("/build status")
	s.waitForLog("list the repository under renamed")
	s.stopBot(syscall.SIGTERM)
	serve := s.serve()
	settings := string(must(os.ReadFile(filepath.Join(s.dir, "wavestack.yaml")))(t))
	s.write("wavestack.yaml", strings.Replace(settings, s.forgeName()+": {", fmt.Sprintf("%s: {renamed: {%s: %s}, ", forge, first, s.repo), 1))
	s.superviseCommand(serve)
	s.waitForComment(s.issue, "wavestack:reply:")
	s.contains(s.land(s.pulls()...), "shipped")
	equal(t, "the trunk", s.files("main"), twoLetters)
	s.expectCalls(map[string]int{"plan": 1, "task": 2})
}

func TestADeletedBranchParksTheRunAndResumeBringsItBack(t *testing.T) {
	s, _ := beginWired(t)
	s.on("plan", answers(oneTask))
	s.addWebhook()
	s.startBot()
	pull := s.stack()[0]
	s.git("git push --quiet origin :" + pull.Head.Ref)
	s.contains(s.waitForCall(2), "parked", fmt.Sprint("#", pull.Index), "/build resume")
	s.say("/build resume")
	s.land(s.waitForPulls(2)[1])
	equal(t, "the trunk", s.files("main"), "a.txt:a notes.txt:one")
	s.expectCalls(map[string]int{"task": 1})
}

func TestRepositoriesThatHangOrHaveGoneHoldUpNoOther(t *testing.T) {
	s, wire := beginWired(t)
	hanging, _ := newWiredStory(t)
	gone, _ := newWiredStory(t)
	s.more = fmt.Sprintf("  others: {%s, webhook_secret: {env: SECRET}, repositories: [%s, %s]}\n", wire.login(), hanging.repo, gone.repo)
	s.addWebhook()
	s.startBot()
	s.stopBot(syscall.SIGTERM)

	gone.send(maintainer, http.MethodDelete, "", "")
	wire.intercept(func(w http.ResponseWriter, r wired) {
		if strings.Contains(r.URL.Path+"/", hanging.repo+"/") {
			<-t.Context().Done()
			return
		}
		r.pass(w)
	})
	s.startBot()
	s.open(spec)
	s.contains(s.ask(s.issue, "/build help"), "/build approve")
	s.waitForLog("check its name")
}

func TestOnlyTheOldFoldersOfRunsThatAreOverArePruned(t *testing.T) {
	s, _ := beginWired(t)
	s.on("plan", answers(oneTask))
	s.addWebhook()
	s.startBot()
	s.open(spec)
	s.say("/build")
	s.waitForCall(1)
	s.stopBot(syscall.SIGTERM)

	live := must(filepath.Glob(filepath.Join(s.workDir(), "repositories/*/*/*/runs/*")))(t)[0]
	// Folders are visited by name, so the one to go is last.
	recent, old := live+"-recent", live+"-was-left"
	longAgo := time.Now().Add(-8 * 24 * time.Hour)
	for dir, changed := range map[string]time.Time{live: longAgo, old: longAgo, recent: time.Now()} {
		check(t, os.MkdirAll(dir, 0o700))
		check(t, os.WriteFile(filepath.Join(dir, "witness"), nil, 0o600))
		check(t, os.Chtimes(dir, changed, changed))
	}
	exists := func(dir string) bool { _, err := os.Stat(filepath.Join(dir, "witness")); return err == nil }
	s.startBot()
	s.waitUntil("the old folder is gone", func() bool { return !exists(old) })
	equal(t, "the others are kept", exists(live) && exists(recent), true)
}
