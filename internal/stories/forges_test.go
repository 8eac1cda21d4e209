package stories

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// These stories are about what only one forge has.

func TestGiteaLinksTicketsToTheirBlockers(t *testing.T) {
	s := start(t, gitea, nil)
	s.stack()
	equal(t, "the third ticket's links", len(s.get[[]issue]("/issues/4/dependencies")), 2)
}

func TestADeletedPullRequestParksAndGetsAnother(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	s.send(maintainer, http.MethodDelete, fmt.Sprint("/issues/", s.stack()[0].Index), "")
	s.contains(s.settle(), "#2 was closed")
	s.say("/build resume")
	s.land(s.waitForPulls(1)...)
}

func TestAStackFollowsItsTrunkToANewName(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	pull := s.stack()[0]
	s.send(maintainer, http.MethodPatch, "/branches/main", `{"name": "trunk"}`)
	s.contains(s.waitForCall(2), "the branch main does not exist")
	s.ask(s.issue, "/build resume")
	s.contains(s.land(pull), "`trunk`")
}

func TestGitHubGetsSubIssuesANativeStackAndCheckRuns(t *testing.T) {
	s := start(t, github, nil)
	s.on("task 002", func(call) act {
		return act{Script: "echo b | tee b.txt >notes.txt", Result: `{"status": "done", "summary": "Done.", "extra_files": [{"path": "notes.txt", "reason": "It lists b."}]}`}
	})
	s.open(spec)
	epic := s.file("The alphabet", "All of it.")
	s.send(maintainer, http.MethodPost, fmt.Sprintf("/issues/%d/sub_issues", epic), fmt.Sprintf(`{"sub_issue_id": %d}`, s.read(s.issue).ID))
	s.label("ready-for-agent")
	s.waitForLabel("review")
	pulls := s.pulls()

	equal(t, "sub-issues", len(s.get[[]issue]("/issues/1/sub_issues")), 4)
	equal(t, "the third ticket's links", len(s.get[[]issue]("/issues/5/dependencies/blocked_by")), 2)
	s.contains(s.status(), "the epic #2")
	s.lacks(s.status(), "Native stacks")
	stacks := s.get[[]struct {
		Pulls []pull `json:"pull_requests"`
	}]("/stacks")
	equal(t, "stacks", len(stacks), 1)
	equal(t, "the stack's size", len(stacks[0].Pulls), 3)
	gate := s.place.(githubPlace).gateRuns(pulls[0].Head.Sha)[0]
	s.contains(gate.Output.Summary, "`sh test.sh` passed")
	s.contains(string(s.send(maintainer, http.MethodGet, fmt.Sprintf("/check-runs/%d/annotations", gate.ID), "")), "notes.txt", "It lists b.")

	s.merge(pulls[1], bySquash, false) // which lands the first too
	s.waitUntilClosed(5)
	equal(t, "the first layer's ticket", s.read(3).State, "closed")
	s.waitForDiff(pulls[2], "main", "d.txt")
	s.contains(s.land(pulls[2]), "the epic #2")
	equal(t, "tips that the bot rewrote", s.git("git ls-remote origin 'refs/wavestack/*-L*/*'"), "")
}

func TestAFullyMergedNativeStackIsFollowedByANewOne(t *testing.T) {
	s := start(t, github, nil)
	s.on("plan", answers(strings.Replace(threeWaves, `["003"]}`, `["003"]}, {"id": "005", "title": "write e", "files": ["e.txt"], "depends_on": ["004"]}`, 1)))
	s.on("task 005", runs("echo e >e.txt"))
	release := s.hold("task 004")
	s.trigger()
	second := s.waitForPulls(2)[1]
	s.waitUntil("the two are stacked", func() bool { return s.pull(second.Index).Stack != nil })
	first := s.pull(second.Index).Stack.Number
	s.merge(second, bySquash, false)
	s.waitUntilClosed(4)
	release()
	s.waitForLabel("review")
	rest := s.pulls()[2:]
	if stack := s.pull(rest[1].Index).Stack; stack == nil || stack.Number == first {
		t.Errorf("the last layer is in the stack %v, want a new one", stack)
	}
	s.land(rest...)
}

func TestWithoutNativeStacksTheBotSaysSoOnce(t *testing.T) {
	s := start(t, chained, nil)
	s.stack()
	equal(t, "comments that say so", len(s.commentsWith(s.issue, "Native stacks are not in use")), 1)
}

func TestGitHubsChecksBringTheirLogAndRepliesGoInThreads(t *testing.T) {
	s := start(t, github, nil)
	s.on("plan", answers(oneTask))
	s.on("fix", func(call) act {
		return act{Script: "echo more >>a.txt", Result: `{"status": "done", "summary": "Done.", "answers": [{"point": 2, "changed": true, "text": "It is longer."}]}`}
	})
	pull, repo := s.stack()[0], s.place.(githubPlace).repo
	repo.AddJob(pull.Head.Sha, "build", "failure", strings.Repeat("noise\n", 50_000)+"the last word\n")
	s.waitForComment(pull.Index, ":fix-1")
	s.contains(s.asked("fix")[0].Brief, `"build" failed`, "the last word")

	s.review(reviewer, pull, requestChanges, "More.", remark{"a.txt", "Longer, please."})
	s.waitForComment(pull.Index, ":fix-2")
	s.settle()
	thread := s.get[[]struct {
		comment
		To int64 `json:"in_reply_to_id"`
	}](fmt.Sprintf("/pulls/%d/comments", pull.Index))
	if len(thread) != 2 || thread[1].To != thread[0].ID {
		t.Fatalf("got the inline comments %+v, want one and its reply", thread)
	}
	s.contains(thread[1].Body, s.head(pull)[:7], "It is longer.")
	s.contains(s.ask(pull.Index, "/build fix"), "no open feedback")
}

func TestAMaintainersOwnTokenOnAnOldServerDoesAWholeRun(t *testing.T) {
	s := start(t, personal, nil)
	s.on("fix", runs("echo bee >b.txt"))
	s.open(spec)
	s.ask(s.issue, "/build help") // the answer is full of commands, from the same account
	s.say("/build")
	s.waitForCall(1)
	s.lacks(s.asked("plan")[0].Brief, "wavestack:")
	s.say("/build approve")
	s.waitForLabel("review")
	pulls := s.pulls()
	equal(t, "the gate shows as a status", s.place.gatePassed(pulls[0].Head.Sha), true)
	s.contains(s.tickets()[2].Body, "## Parent\n\n#1", "- #2\n- #3")

	s.review(maintainer, pulls[0], remarkOnly, "", remark{"b.txt", "Too short."})
	s.sayOn(pulls[0].Index, "/build fix")
	s.waitForComment(pulls[0].Index, ":fix-1")
	s.settle()
	s.contains(s.ask(pulls[0].Index, "/build fix"), "no open feedback")
	s.land(pulls...)
	equal(t, "replies on the issue", len(s.commentsWith(s.issue, "wavestack:reply:")), 4)
}

func TestAWriteWhoseAnswerIsLostIsLookedUpAndNotRepeated(t *testing.T) {
	s := begin(t, &site{launch: githubWith(features{stacks: true, links: true})}, nil)
	t.Cleanup(s.site.stop)
	var lost sync.Map
	s.place.(githubPlace).Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		kind := r.URL.Path[strings.LastIndex(r.URL.Path, "/")+1:]
		fromBot := !strings.Contains(r.Header.Get("Authorization"), s.place.token(maintainer))
		if r.Method != http.MethodPost || !fromBot || !slices.Contains([]string{"issues", "comments", "pulls", "stacks", "check-runs"}, kind) {
			next.ServeHTTP(w, r)
		} else if _, again := lost.LoadOrStore(kind, true); again {
			next.ServeHTTP(w, r)
		} else {
			next.ServeHTTP(httptest.NewRecorder(), r)
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	s.addWebhook()
	s.startBot()
	pulls := s.stack()
	s.waitForCall(1)
	equal(t, "tickets", len(s.tickets()), 4)
	equal(t, "pull requests", len(pulls), 3)
	equal(t, "comments", len(s.botComments(s.issue)), 2)
	equal(t, "one check run, passed", s.place.gatePassed(pulls[0].Head.Sha), true)
	equal(t, "kinds of write that lost their answer", strings.Count(s.log(), "502"), 5)
}

func TestAPushThatNeedsTheWorkflowsPermissionParksWithTheCause(t *testing.T) {
	s := begin(t, github, nil)
	s.more = "allowed_paths: [.github/workflows/]"
	s.addWebhook()
	s.startBot()
	s.on("plan", answers(strings.Replace(oneTask, "a.txt", ".github/", 1)))
	s.on("task 001", runs("mkdir -p .github/workflows; echo 'on: push' >.github/workflows/ci.yml"))
	s.trigger()
	s.contains(s.waitForCall(1), "git push", "`workflows` permission")
}

func TestOneServerServesGiteaAndGitHubAtOnce(t *testing.T) {
	s := begin(t, gitea, nil)
	other := newStory(t, github, nil)
	other.hooks, s.more = s.hooks, other.forgeSettings()
	s.addWebhook()
	other.addWebhook()
	s.startBot()
	s.trigger()
	other.trigger()
	for _, on := range []*story{s, other} {
		on.waitForLabel("review")
		equal(t, "the top layer", on.files(on.pulls()[2].Head.Ref), allLetters)
	}
}

func TestTheBotRestacksANativeStackOnlyIfGitHubDoesNot(t *testing.T) {
	s := begin(t, &site{launch: githubWith(features{stacks: true, restackDelay: time.Hour}), native: true}, nil)
	t.Cleanup(s.site.stop)
	s.sweep = "2s"
	s.addWebhook()
	s.startBot()
	pulls := s.stack()
	s.merge(pulls[0], bySquash, false)
	s.waitUntilClosed(3)
	s.settle()
	equal(t, "the head while GitHub has its turn", s.head(pulls[1]), pulls[1].Head.Sha)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt")
	s.waitUntil("the rest is a native stack again", func() bool { return s.pull(pulls[2].Index).Stack != nil })
}
