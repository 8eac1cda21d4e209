package stories

import (
	"bytes"
	"database/sql"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// backdate makes all that has happened in the repository an hour older, which Gitea's API cannot.
func (w *wire) backdate() {
	s := w.s
	db := must(sql.Open("sqlite", "file:"+filepath.Join(scratch, "gitea-false", "data", "gitea.db")+"?_pragma=busy_timeout(30000)"))(s)
	defer db.Close()
	const (
		older  = ` SET created_unix = created_unix - 3600, updated_unix = updated_unix - 3600 WHERE `
		inRepo = `repo_id = (SELECT id FROM repository WHERE name = $1)`
	)
	must(db.Exec(`UPDATE issue`+older+inRepo, w.repo.Name))(s)
	must(db.Exec(`UPDATE comment`+older+`issue_id IN (SELECT id FROM issue WHERE `+inRepo+`)`, w.repo.Name))(s)
}

func TestAFirstStartListsTheBacklogAndObeysNoOldCommand(t *testing.T) {
	s, wire := beginWired(t)
	s.trigger()
	s.trigger()
	s.say("/build --autonomous")
	wire.backdate()
	s.addWebhook()
	s.startBot()
	s.waitForLog(`issues="[#1 #2]"`)
	s.settle()
	equal(t, "comments beside the two answers", len(s.botComments(s.issue))-2, 0)
	s.expectCalls(map[string]int{"readiness": 0})

	s.unlabel("ready-for-agent")
	s.label("ready-for-agent")
	s.waitForAgent("readiness", 1)
}

func TestALabelAndACommandFromTwoHooksAndTheSweepGiveOneRun(t *testing.T) {
	s, _ := beginWired(t)
	s.sweep = "1s"
	s.addWebhook()
	s.addWebhook()
	s.startBot()
	s.trigger()
	s.say("/build --autonomous")
	s.waitForCall(1)
	equal(t, "status comments", len(s.commentsWith(s.issue, ":status -->")), 1)
	equal(t, "tickets", len(s.tickets()), 2)
	equal(t, "pull requests", len(s.pulls()), 1)
	s.expectCalls(map[string]int{"task": 2})
}

func TestWebhooksInReverseOrderGiveOneRun(t *testing.T) {
	s, _ := beginWired(t)
	s.on("plan", answers(oneTask))
	s.open(spec)
	s.startBot()
	waiting := s.holdWebhooks()
	var deliveries []func()
	label := func() { s.label("ready-for-agent") }
	for _, event := range []func(){label, func() { s.unlabel("ready-for-agent") }, label, func() { s.say("/build --autonomous") }} {
		event()
		deliveries = append(deliveries, <-waiting)
	}
	for _, deliver := range slices.Backward(deliveries) {
		deliver()
	}
	s.contains(s.waitForCall(1), "Ready for review")
	equal(t, "status comments", len(s.commentsWith(s.issue, ":status -->")), 1)
	equal(t, "pull requests", len(s.pulls()), 1)
	s.expectCalls(map[string]int{"task": 1})
}

func TestWritesThatLandAfterTheyWereMadeAgainAreRemoved(t *testing.T) {
	s, wire := beginWired(t)
	s.sweep = "1s"
	var late sync.Map
	wire.intercept(func(w http.ResponseWriter, r wired) {
		for _, marker := range []string{":status", "wavestack:ticket:"} {
			if r.Method == http.MethodPost && bytes.Contains(r.body, []byte(marker)) {
				if _, again := late.LoadOrStore(marker, r); !again {
					w.WriteHeader(http.StatusGatewayTimeout)
					return
				}
			}
		}
		r.pass(w)
	})
	s.inMidWave()
	for _, r := range late.Range {
		landed := httptest.NewRecorder()
		r.(wired).pass(landed)
		equal(t, "the late write's status", landed.Code, http.StatusCreated)
	}

	s.waitUntilClosed(4)
	s.waitUntil("one status comment is left", func() bool { return len(s.commentsWith(s.issue, ":status -->")) == 1 })
	s.contains(s.status(), "| #2 | built |")
	var states []string
	for _, ticket := range s.tickets() {
		states = append(states, ticket.State)
	}
	equal(t, "tickets", strings.Join(states, " "), "open open closed")
}
