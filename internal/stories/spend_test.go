package stories

import (
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

// spends has the agent ask its model that many more times, at a dollar each, before it does as it would have.
func (s *story) spends(when string, dollars int, then func(call) act) {
	s.on(when, func(c call) act {
		next := then(c)
		next.Turns = dollars
		return next
	})
}

// charge has the models cost a dollar for each further turn.
func (s *story) charge(limits string) {
	const price = "{input: 1, output: 1}"
	s.agent = strings.Replace(s.agent, "models:", fmt.Sprintf("prices: {large: %s, medium: %[1]s, small: %[1]s}, models:", price), 1)
	s.more += "limits: " + limits + "\n"
}

func priced(t *testing.T, limits string) *story {
	t.Helper()
	s := begin(t, gitea, nil)
	s.charge(limits)
	s.addWebhook()
	s.startBot()
	s.on("plan", answers(oneTask))
	return s
}

func TestARunStopsAtItsCapInMidCallAndGoesOnWithMore(t *testing.T) {
	s := priced(t, "{run_usd: 3, ceiling_usd: 5}")
	s.spends("task 001", 100, runs("echo a >a.txt"))
	s.trigger()
	s.contains(s.waitForCall(1), "has spent $3.50 of its $3.00", "/build resume --budget N")
	s.contains(s.status(), "the plan needs at least 4 more agent calls")

	s.more = strings.Replace(s.more, "ceiling_usd: 5", "ceiling_usd: 10", 1)
	s.restartBot()
	s.contains(s.ask(s.issue, "/build resume --budget 11"), "at most $10.00")
	s.ask(s.issue, "/build resume")
	s.contains(s.waitForCall(2), "has spent $3.50 of its $3.00")
	equal(t, "calls", len(s.asked("task")), 1)

	s.on("task 001", runs("git apply /sandbox/input/previous.patch"))
	s.say("/build resume --budget 10")
	s.waitForLabel("review")
	s.contains(s.status(), "Spent: $4.50 of $10.00", "(0 of 50 repair rounds used)")
	equal(t, "the layer", s.files(s.pulls()[0].Head.Ref), "a.txt:a notes.txt:one")
}

func TestACallThatReachesItsOwnCapParksTheRun(t *testing.T) {
	s := priced(t, "{call_usd: 2}")
	s.spends("plan", 100, answers(oneTask))
	s.trigger()
	s.contains(s.waitForCall(1), "`plan` was stopped after $2.00")
	equal(t, "calls", s.stages(), "readiness plan")
}

func TestWhatAKilledCallSpentStillCounts(t *testing.T) {
	s := priced(t, "{}")
	s.on("task 001", func(call) act { return act{Turns: 2, Hangs: true} })
	s.trigger()
	s.waitForAgent("hang", 1)
	s.stopBot(syscall.SIGKILL)
	s.on("task 001", runs("echo a >a.txt"))
	s.startBot()
	s.waitForLabel("review")
	s.contains(s.status(), "Spent: $3.50 of $25.00")
}

func TestTheRunsOfARepositoryShareItsDailyCap(t *testing.T) {
	s := priced(t, "{day_usd: 2}")
	s.stack()
	s.trigger()
	s.contains(s.waitForCall(1), "This repository has spent $2.00 of its $2.00 for today")
	equal(t, "tasks", len(s.asked("task")), 1)

	s.say("/build resume --budget 5")
	s.waitForLabel("review")
}

func TestTwoServersHoldARunToOneBudget(t *testing.T) {
	s, _ := beginWired(t)
	s.usePostgres()
	s.charge("{run_usd: 6, call_usd: 50}")
	s.more += "workers: 1\n"
	s.spends("task 001", 100, runs("echo a >a.txt"))
	s.spends("task 002", 100, runs("echo b >b.txt"))
	releases := []func(){s.hold("task 001"), s.hold("task 002")}
	s.addWebhook()
	s.startBot()
	s.peer("").startBot()
	s.trigger()
	s.waitForAgent("task", 2) // one on each server
	for _, release := range releases {
		release()
	}
	// Each may have had one turn under way as the cap was reached.
	if call := s.waitForCall(1); !regexp.MustCompile(`has spent \$[67]\.50 of its \$6\.00`).MatchString(call) {
		t.Error(call)
	}
}
