package bot

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"wavestack/forge/gitea"
	"wavestack/pipeline"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

func TestOrdersForADeletedIssueAreAnswered(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/issues/") {
			w.WriteHeader(http.StatusNotFound)
		}
		_, _ = io.WriteString(w, "{}")
	}))
	defer server.Close()
	repo := &pipeline.Repository{Repo: gitea.New(server.URL, "", "").Repo("acme/shop"), Pipeline: &pipeline.Pipeline{Log: slog.New(slog.DiscardHandler)}}
	orders := []*run.Order{{Run: "run", Verb: run.OrderResume}, {Run: "run", Verb: run.OrderCancel}}
	state := &store.State{Thread: run.Thread{Orders: orders}, Run: &run.Run{ID: "run", Ending: run.Shipped, Ended: time.Now()}}
	l := &look{Session: &pipeline.Session{Repository: repo, State: state}, repo: &repository{Repository: repo}}
	check(t, l.read(t.Context(), 1))
	if !strings.Contains(orders[0].Answer, "deleted") || !orders[0].Declined || !orders[1].Declined {
		t.Errorf("the orders are %+v and %+v, want both declined", orders[0], orders[1])
	}
}
