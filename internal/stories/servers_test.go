package stories

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

const twoLetters = "a.txt:a b.txt:b notes.txt:one"

func (s *story) expectCalls(want map[string]int) {
	s.Helper()
	for when, calls := range want {
		equal(s, "calls for "+when, len(s.asked(when)), calls)
	}
}

func (s *story) waitForLog(text string) {
	s.Helper()
	s.waitUntil("the bot logs "+text, func() bool { return strings.Contains(s.log(), text) })
}

func TestAStalledWorkersTaskMovesToAnotherAndItsOwnResultIsRefused(t *testing.T) {
	s, _ := beginWired(t)
	s.usePostgres()
	stalled, other := s.peer("role: work\n"), s.peer("role: work\n")
	s.more += "role: receive\n"
	s.agent = "{type: command, command: [no-such-agent]}"
	s.addWebhook()
	s.startBot()
	stalled.startBot()
	equal(t, "a worker listens for webhooks", answersAt("http://"+stalled.hooks), false)

	s.on("task 002", runs("echo stale >b.txt"))
	release := s.hold("task 002")
	s.trigger()
	s.waitForAgent("task 002", 1)
	s.waitForComment(s.issue, "| #2 | built |")
	check(t, stalled.bot.Process.Signal(syscall.SIGSTOP))
	wake := func() { check(t, stalled.bot.Process.Signal(syscall.SIGCONT)) }
	defer wake()
	release()
	s.on("task 002", runs("echo b >b.txt"))
	release = s.hold("task 002")
	other.startBot()
	s.waitForAgent("task 002", 2)

	wake()
	stalled.waitUntil("the stalled task has ended", func() bool { return len(stalled.boxes()) == 0 })
	release()
	s.waitForLabel("review")
	s.land(s.pulls()...)
	equal(t, "the trunk", s.files("main"), twoLetters)
	s.expectCalls(map[string]int{"plan": 1, "task 001": 1, "task 002": 2})
	equal(t, "comments", len(s.botComments(s.issue)), 3)
}

func TestAServerThatStallsBetweenItsLookAndItsWriteMakesNone(t *testing.T) {
	s, wire := beginWired(t)
	s.usePostgres()
	other := s.peer("")
	s.addWebhook()
	s.startBot()
	var acknowledged, stalled atomic.Bool
	var posts atomic.Int64
	wire.intercept(func(w http.ResponseWriter, r wired) {
		switch onComments := strings.HasSuffix(r.URL.Path, "/comments"); {
		case strings.HasSuffix(r.URL.Path, "/reactions"):
			acknowledged.Store(true)
		case onComments && r.writes():
			posts.Add(1)
		case onComments && acknowledged.Load() && !stalled.Swap(true):
			_ = s.bot.Process.Signal(syscall.SIGSTOP) // if it has ended, the story fails below
		}
		r.pass(w)
	})
	s.open(spec)
	s.say("/build help")
	s.waitUntil("the bot stalls", stalled.Load)
	wake := func() { check(t, s.bot.Process.Signal(syscall.SIGCONT)) }
	defer wake()
	other.startBot()
	s.waitForComment(s.issue, "/build approve")
	wake()
	s.ask(s.issue, "/build status")
	equal(t, "comments sent", posts.Load(), 2)
}

func (s *story) workDir() string { return filepath.Join(s.dir, "wavestack-data", "work") }

// boxes lists those that an agent has been given.
func (s *story) boxes() []string {
	return must(filepath.Glob(filepath.Join(s.workDir(), "boxes", "box-*", "input", "spec.md")))(s)
}

func TestTwoServersOnPostgreSQLCannotShareADataFolder(t *testing.T) {
	s, _ := beginWired(t)
	s.usePostgres()
	s.startBot()
	out, _ := s.serve().CombinedOutput()
	s.contains(string(out), "data_dir", "another wavestack is using it")
}

// runsAnywhere reports whether any process on this machine has the word among its arguments.
func runsAnywhere(word string) bool {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline") // the pattern is well formed
	return slices.ContainsFunc(files, func(file string) bool {
		line, _ := os.ReadFile(file) // it may have ended
		return slices.Contains(strings.Split(string(line), "\x00"), word)
	})
}

func TestNoAgentOutlivesTheBot(t *testing.T) {
	// Without a sandbox, a child that leaves the agent's process group is out of reach.
	for sandbox, child := range map[string]string{"bubblewrap": "setsid sleep", "none": "sleep"} {
		t.Run(sandbox, func(t *testing.T) {
			s, _ := beginWired(t)
			s.more = "shutdown_grace: 1s\nsandbox: " + sandbox
			seconds := fmt.Sprintf("60%d.%d", len(sandbox), os.Getpid())
			s.on("readiness", runs(fmt.Sprintf("%s %s & sleep %[2]s", child, seconds)))
			s.trigger()
			for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
				s.startBot()
				s.waitUntil("the agent runs", func() bool { return runsAnywhere(seconds) })
				s.stopBot(signal)
				s.waitUntil("the agent and its child have ended", func() bool { return !runsAnywhere(seconds) })
			}
			s.lacks(s.log(), "did not stop in time")
		})
	}
}

func TestAnAgentThatFinishesWithinTheGraceIsNotPaidForAgain(t *testing.T) {
	s, _ := beginWired(t)
	s.more = "shutdown_grace: 2m\n"
	release := s.hold("readiness")
	s.trigger()
	s.startBot()
	s.waitForAgent("readiness", 1)
	check(t, s.bot.Process.Signal(syscall.SIGTERM))
	s.waitForLog("msg=stopping")
	release()
	s.stopBot(syscall.SIGTERM)
	s.expectCalls(map[string]int{"plan": 0})
	s.startBot()
	s.waitForAgent("plan", 1)
	s.expectCalls(map[string]int{"readiness": 1})
}

// The time from kill -9 in an agent's call, through a new start, to the call that replaces it.
func BenchmarkKillToResume(b *testing.B) {
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		b.Run(database, func(b *testing.B) {
			s, _ := beginWired(b)
			if database == "PostgreSQL" {
				s.usePostgres()
			}
			s.hold("readiness")
			s.trigger()
			server := s.supervise()
			s.waitForAgent("readiness", 1)
			var took samples
			for calls := 2; calls <= 4; calls++ {
				began := time.Now()
				server.crash()
				s.waitForAgent("readiness", calls)
				took.add(time.Since(began))
			}
			took.report(b, "ms")
		})
	}
}
