package stories

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

const (
	adminToken = "the-operators-own-word"
	// markup would leave a mark on the page if it were ever more than text.
	markup = `</pre><img class=mark src=x onerror="document.title='ran'"><script class=mark>document.title='ran'</script>`
)

func (s *story) fetch(method, url string) (status int, body string) {
	s.Helper()
	resp, err := http.DefaultClient.Do(must(http.NewRequestWithContext(s.Context(), method, url, nil))(s))
	if err != nil {
		s.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, string(must(io.ReadAll(resp.Body))(s))
}

// The page is served by a server that only receives, and that shares nothing but PostgreSQL with the one that works.
func TestTheDashboardFollowsARunLiveAndShowsAllTextAsText(t *testing.T) {
	s := begin(t, gitea, greeter)
	b := openBrowser(t)
	s.usePostgres()
	s.more += fmt.Sprintf("admin_token: {file: %q}\n", s.write("admin-token", adminToken))
	worker := s.peer("role: work\nshutdown_grace: 1s\n")
	s.more += "role: receive\n"
	s.addWebhook()
	s.startBot()
	worker.startBot()
	home := "http://anyone:" + adminToken + "@" + s.admin
	shows := func(selector, text string) {
		t.Helper()
		s.waitUntil(selector+" shows "+text, func() bool { return strings.Contains(b.text(selector), text) })
	}
	inspect := func(name string) {
		t.Helper()
		equal(t, "elements that were made of text, on "+name, evaluate[int](b, `document.querySelectorAll(".mark").length`), 0)
		s.lacks(evaluate[string](b, `document.documentElement.outerHTML`), webhookSecret, strangersToken, adminToken)
		b.inspect(name)
	}

	s.on("plan", answers(`{"keep_passing": ["AC-2"], "approach": "Use <b class=mark>$1</b>.", "tasks": [
		{"id": "001", "title": "greet by name", "criteria": ["AC-1"], "files": ["greet.sh", "tests/"]},
		{"id": "002", "title": "document <b class=mark>it</b>", "criteria": ["AC-2"], "files": ["README.md"], "depends_on": ["001"]}]}`))
	s.on("task 001", func(call) act {
		script := fmt.Sprintf("cat <<'END'\n%s\nI found %s\nEND\n", markup, strangersToken)
		return act{Script: script + "for i in $(seq 900); do echo working $i; sleep 0.2; done"}
	})
	s.on("task 002", runs("echo Give it a name. >>README.md"))
	b.visit(home)
	shows("#runs", "No run yet")
	title := "Greet `" + markup + "` " + webhookSecret // outside of code, the bot would drop what a forge does not show
	s.issue = s.file(title, greetSpec+"- The README says how, `"+markup+"` "+strangersToken+"\n")
	s.say("/build")
	shows("#runs", "Needs a person Greet `"+markup+"` [redacted]")
	s.contains(b.text("#runs"), "waiting for approval", "/build approve runs the plan", "$0.50")
	inspect("runs")

	b.follow(".run a")
	runPage := evaluate[string](b, `location.pathname`)
	s.contains(b.text("#timeline"), "Planning", "readiness passed", "Wave 2 002 document <b class=mark>it</b> to do")
	s.contains(b.text("#documents"), "design of the spec", "Use <b class=mark>$1</b>.")
	s.say("/build approve")
	shows(".lane:has(.step.busy)", "001 greet by name running task running")
	inspect("run-building")

	b.follow(".step.busy")
	shows("#log", markup+" I found [redacted] working 1")
	printed := b.text("#log")
	s.waitUntil("the log grows", func() bool { return len(b.text("#log")) > len(printed) })
	equal(t, "times that a line shows", strings.Count(b.text("#log"), "working 1 "), 1)
	s.contains(b.text("#briefs"), "Brief 1", "greets by name")
	inspect("step")

	// The log and the briefs outlast a worker.
	s.on("task 001", proves(greetsByName, nameProof))
	worker.restartBot()
	shows("#outcome", "Done, and all tests pass.")
	s.contains(b.text("#briefs"), "Brief 2")

	b.visit(home + runPage)
	shows("#summary", "in review")
	s.contains(b.text("#stack"), "-L1", "-L2", "The repository's checks passed", "open")
	s.contains(b.text("#criteria"), "sh tests/name_test.sh fails without the change, and passes at", "proved", markup, "still passes")
	s.contains(b.text("#timeline"), "in #4 task passed", "The wave as a whole gate passed", "The whole stack proofs passed")
	inspect("run")
	b.visit(evaluate[string](b, `[...document.querySelectorAll(".step")].find(step => step.textContent.trim().startsWith("gate")).href`))
	s.contains(b.text("#log"), "$ make test", "for t in tests/*_test.sh")

	status, _ := s.fetch(http.MethodPost, "http://"+s.hooks+"/hooks/"+s.forgeName())
	equal(t, "the answer to an unsigned delivery", status, http.StatusUnauthorized)
	b.visit(home + "/deliveries")
	shows("#deliveries", "The signature does not match")
	s.contains(b.text("#deliveries"), "#1 was queued to be read, and has a run", "Done by the bot's own account")
	inspect("deliveries")

	status, _ = s.fetch(http.MethodGet, "http://"+s.admin+runPage)
	equal(t, "the answer with no token", status, http.StatusUnauthorized)
	_, measures := s.fetch(http.MethodGet, "http://anyone:"+adminToken+"@"+worker.admin+"/metrics")
	s.contains(measures, `wavestack_runs{phase="in review"} 1`, `wavestack_steps_total{stage="task",verdict="passed"} 2`,
		`wavestack_queue_jobs{queue="steps",state="waiting"} 0`, "wavestack_spend_dollars_total{", `wavestack_forge_requests_total{code="201"`)
	s.contains(worker.log(), "run="+strings.TrimPrefix(runPage, "/runs/"))
}

func TestAStoppingServerIsHealthyAndNotReadyAndCanLogJSON(t *testing.T) {
	s := begin(t, gitea, nil)
	s.more = "shutdown_grace: 2m\n"
	s.addWebhook()
	log := must(os.Create(filepath.Join(s.dir, "bot.log")))(t)
	defer log.Close()
	s.bot = s.serve()
	s.bot.Args, s.bot.Stderr = append(s.bot.Args, "--log-format", "json", "--verbose"), log
	check(t, s.bot.Start())
	statusOf := func(path string) int { status, _ := s.fetch(http.MethodGet, "http://"+s.admin+path); return status }
	s.waitUntil("the bot answers", func() bool { return answersAt("http://" + s.admin + "/readyz") })
	release := s.hold("readiness")
	defer release()
	s.trigger()
	s.waitForAgent("readiness", 1)
	equal(t, "ready", statusOf("/readyz"), http.StatusOK)

	check(t, s.bot.Process.Signal(syscall.SIGTERM))
	s.waitForLog(`"msg":"stopping"`)
	equal(t, "ready while stopping", statusOf("/readyz"), http.StatusServiceUnavailable)
	equal(t, "healthy while stopping", statusOf("/healthz"), http.StatusOK)
	var runID, deliveryID string
	for line := range strings.Lines(s.log()) {
		var record struct{ Run, Delivery string }
		check(t, json.Unmarshal([]byte(line), &record))
		runID, deliveryID = max(runID, record.Run), max(deliveryID, record.Delivery)
	}
	_, page := s.fetch(http.MethodGet, "http://"+s.admin+"/runs/"+runID+"/steps/1")
	s.contains(page, "readiness", "running", "Brief 1")
	_, page = s.fetch(http.MethodGet, "http://"+s.admin+"/deliveries")
	s.contains(page, " · "+deliveryID+"<")
}
