package web

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/gate/leak"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/store"
	"wavestack/stack"
)

const token = "the-operators-own-word"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// adminOf serves a SQLite database that holds the runs.
func adminOf(t *testing.T, runs ...*run.Run) *Admin {
	t.Helper()
	database, log := config.Database{File: filepath.Join(t.TempDir(), "wavestack.db")}, slog.New(slog.NewTextHandler(t.Output(), nil))
	writer, err := store.Open(t.Context(), database, log)
	check(t, err)
	t.Cleanup(func() { check(t, writer.Close()) })
	check(t, writer.Deliver(t.Context(), "gitea/acme/shop", forge.Hint{Number: 1}, []byte("{}")))
	ctx, stop := context.WithCancel(t.Context())
	check(t, writer.Work(ctx, store.Worker{
		Slots: 1, Grace: time.Millisecond, Step: func(context.Context, store.Lease) error { return nil },
		Thread: func(ctx context.Context, lease store.Lease) (err error) {
			defer stop()
			for i, r := range runs {
				if r.Ordinal = i + 1; err == nil {
					err = writer.Save(ctx, lease, &store.State{Run: r}, nil)
				}
			}
			return err
		},
	}))
	reader, err := store.Inspect(database)
	check(t, err)
	t.Cleanup(func() { check(t, reader.Close()) })
	return &Admin{Store: reader, Healthy: writer.Ping, Ready: writer.Ready, Metrics: http.NotFoundHandler(), Leaks: leak.New(token), Log: log}
}

func get(handler http.Handler, url, authorization string) *httptest.ResponseRecorder {
	answer, req := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, url, nil)
	req.Header.Set("Authorization", authorization)
	handler.ServeHTTP(answer, req)
	return answer
}

func basic(password string) string {
	req := &http.Request{Header: http.Header{}}
	req.SetBasicAuth("anyone", password)
	return req.Header.Get("Authorization")
}

func TestOnlyTheChecksAnswerWithoutTheTokenOrOnAnotherHost(t *testing.T) {
	admin := adminOf(t)
	for _, c := range []struct {
		token, url, authorization string
		want                      int
	}{
		{"", "http://localhost:7421/", "", 200},
		{"", "http://127.0.0.1/deliveries", "", 200},
		{"", "http://[::1]:7421/static/style.css", "", 200},
		{"", "http://rebound.test:7421/", "", 403},
		{"", "http://localhost.rebound.test/metrics", "", 403},
		{"", "http://127.0.0.1.rebound.test/", "Bearer ", 403},
		{token, "http://bot.test/", "Bearer " + token, 200},
		{token, "http://bot.test/", basic(token), 200},
		{token, "http://localhost/", "", 401},
		{token, "http://localhost/metrics", "Bearer " + token[1:], 401},
		{token, "http://localhost/runs/a/steps/1/log", basic(""), 401},
		{token, "http://bot.test/healthz", "", 200},
		{token, "http://bot.test/readyz", "", 200},
		{"", "http://localhost/runs/none", "", 404},
		{"", "http://localhost/runs/none/steps/x", "", 404},
		{"", "http://localhost/runs/none/steps/1/log", "", 404},
		{"", "http://localhost/?page=99999999999999999999", "", 200},
		{"", "http://localhost/deliveries?page=-1", "", 200},
	} {
		admin.Token = c.token
		if answer := get(admin.Handler(), c.url, c.authorization); answer.Code != c.want || answer.Header().Get("Content-Security-Policy") != policy {
			t.Errorf("%+v: got %d, %v", c, answer.Code, answer.Header())
		}
	}
}

func TestAFailedCheckSaysWhyAndGivesAwayNoSecret(t *testing.T) {
	admin := &Admin{Metrics: http.NotFoundHandler(), Leaks: leak.New(token), Ready: func(context.Context) error { return errors.New("wrong: " + token) }}
	if answer := get(admin.Handler(), "/readyz", ""); answer.Code != http.StatusServiceUnavailable || answer.Body.String() != "wrong: [redacted]\n" {
		t.Errorf("got %d, %q", answer.Code, answer.Body)
	}
}

func TestRunsThatNeedAPersonComeFirstAndEachRunIsOnOnePage(t *testing.T) {
	var runs []*run.Run
	var want []string
	for i, phase := range slices.Concat([]run.Phase{run.Parked, run.Building}, slices.Repeat([]run.Phase{run.InReview}, pageSize), []run.Phase{run.Over}) {
		want = append(want, fmt.Sprint("run", i))
		runs = append(runs, &run.Run{ID: run.ID(want[i]), Phase: phase, Since: time.Now().Add(-time.Duration(i) * time.Hour)})
	}
	runs[0].Since, runs[len(runs)-1].Since = time.Now().AddDate(-1, 0, 0), time.Now()
	handler := adminOf(t, runs...).Handler()
	var got []string
	for page := 1; page <= 2; page++ {
		html := get(handler, fmt.Sprint("http://localhost/?page=", page), "").Body.String()
		for _, link := range regexp.MustCompile(`href="/runs/(\w+)"`).FindAllStringSubmatch(html, -1) {
			got = append(got, link[1])
		}
		if strings.Contains(html, `rel="next"`) != (page == 1) {
			t.Errorf("page %d is wrong about a next page", page)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatAParkOrAGapQuotesStaysText(t *testing.T) {
	const hostile = "``` <i>x</i> [y](javascript:z) " + token
	parked := &run.Run{ID: "parked", Phase: run.Parked, Parks: []run.Park{{Cause: run.HeldByLabel, Subject: hostile, Detail: hostile}}}
	parked.Issue.URL = "javascript:z"
	refused := &run.Run{ID: "refused", Phase: run.Refused}
	refused.Spec.Document.Gaps = []spec.Gap{{Line: 1, Message: hostile}}
	handler := adminOf(t, parked, refused).Handler()
	for path, want := range map[string]string{"/": "Take it off to go on", "/runs/parked": "<pre><code>``` &lt;i&gt;", "/runs/refused": "leaves these open"} {
		html := get(handler, "http://localhost"+path, "").Body.String()
		if !strings.Contains(html, want) || !strings.Contains(html, "&lt;i&gt;x") || regexp.MustCompile(`<i>|href="javascript|`+token).MatchString(html) {
			t.Errorf("%s:\n%s", path, html)
		}
	}
}

func TestALayerAndATaskHaveTheColourOfTheirState(t *testing.T) {
	r := &run.Run{}
	r.Stack.Layers = []*stack.Layer{{Number: 1, Landed: "abc"}, {Number: 2, Into: 1}, {Number: 3}, {Number: 4}, {Number: 5}}
	r.Stack.Layers[2].Pull.State, r.Stack.Layers[3].Pull.Number = forge.PullClosed, 7
	var got []string
	for _, l := range r.Stack.Layers {
		got = append(got, tone(report.ViewOf(r).LayerState(l)))
	}
	got = append(got, tone(report.TaskLanded+"abc"), tone(report.TaskInPull+"#7"))
	if want := []string{"good", "good", "bad", "review", "quiet", "good", "review"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheAxisLeavesOutTheTimesInWhichNothingRan(t *testing.T) {
	start := time.Now().Add(-100 * time.Hour)
	finished := func(after, took time.Duration) store.StepRecord {
		return store.StepRecord{Outcome: &run.Outcome{Started: start.Add(after), Duration: took}}
	}
	var got []string
	for _, b := range barsOf(&run.Run{}, []store.StepRecord{
		finished(0, 2*time.Minute), finished(time.Minute, 2*time.Minute), {Dropped: true}, {Held: true, Started: start.Add(48 * time.Hour)}, {},
	}, start.Add(48*time.Hour+time.Minute)) {
		got = append(got, fmt.Sprintf("%s %.0f+%.0f", b.Verdict, b.Left, b.Width))
	}
	if want := []string{"passed 0+50", "passed 25+50", "stopped 0+0", "running 74+25", "queued 0+0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
