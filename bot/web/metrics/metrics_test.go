package metrics

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/config"
	"wavestack/forge/github"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

func TestAScrapeHasBoundedLabelsAndOutlastsTheDatabase(t *testing.T) {
	database, err := store.Open(t.Context(), config.Database{File: filepath.Join(t.TempDir(), "wavestack.db")}, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	m := New(database)
	expect := func(lines ...string) {
		t.Helper()
		answer := httptest.NewRecorder()
		m.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		for _, line := range lines {
			if !strings.Contains(answer.Body.String(), "\nwavestack_"+line+"\n") {
				t.Errorf("no %s in:\n%s", line, answer.Body)
			}
		}
	}

	for i := range maxStages + 3 {
		m.CountStep(run.Span{Stage: flow.Name(fmt.Sprint("stage-", i)), Verdict: run.Passed, Seconds: 2})
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-RateLimit-Remaining", "4321")
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	host, err := github.New(github.Options{URL: server.URL, Token: "token", Network: m.Transport("work")})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := host.Repo("acme/shop").Issue(t.Context(), 1); err == nil {
		t.Error("the issue was found")
	}
	expect(`steps_total{stage="stage-0",verdict="passed"} 1`, `step_duration_seconds_sum{stage="other"} 6`,
		`forge_requests_total{code="404",forge="work",method="GET"} 1`, `forge_rate_limit_remaining{forge="work",resource="core"} 4321`,
		`database_up 1`, `runs{phase="parked"} 0`, `queue_longest_wait_seconds{queue="steps"} 0`)

	if err := database.Close(); err != nil {
		t.Fatal(err)
	}
	expect(`database_up 0`, `steps_total{stage="other",verdict="passed"} 3`)
}
