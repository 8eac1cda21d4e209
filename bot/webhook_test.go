package bot

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
	"wavestack/internal/testpostgres"
	"wavestack/pipeline"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

const hookSecret = "the-hooks-own-word"

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func newSQLite(tb testing.TB) config.Database {
	return config.Database{File: filepath.Join(tb.TempDir(), "wavestack.db")}
}

func newPostgres(tb testing.TB) config.Database {
	server := testpostgres.Start(tb, tb.TempDir())
	tb.Cleanup(server.Kill)
	server.Kill()
	server.Durable = true
	server.Restart(tb)
	return config.PostgreSQL(server.NewDatabase(tb))
}

// receiver returns a bot that takes the webhooks of gitea/acme/shop.
func receiver(tb testing.TB, database config.Database, log io.Writer) *Bot {
	tb.Helper()
	p := &pipeline.Pipeline{Settings: &config.Server{}, Log: slog.New(slog.NewTextHandler(log, nil))}
	var err error
	p.Store, err = store.Open(tb.Context(), database, p.Log)
	check(tb, err)
	tb.Cleanup(func() { check(tb, p.Store.Close()) })
	key, host := run.KeyOf("gitea", "acme/shop"), gitea.New("", "", hookSecret)
	return &Bot{
		Pipeline: p, forges: map[string]forge.Forge{"gitea": host},
		repos: map[run.RepoKey]*repository{key: {Repository: p.Repository(key, host.Repo("acme/shop"))}},
	}
}

func signed(url, event, id string, body []byte) *http.Request {
	req, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body)) // the tests' addresses are well formed
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write(body)
	req.Header = http.Header{"X-Gitea-Signature": {hex.EncodeToString(mac.Sum(nil))}, "X-Gitea-Event-Type": {event}, "X-Gitea-Delivery": {id}}
	return req
}

func answerTo(b *Bot, req *http.Request) int {
	answer := httptest.NewRecorder()
	b.Webhooks().ServeHTTP(answer, req)
	return answer.Code
}

func TestEachSignedDeliveryIsRecordedWithItsVerdict(t *testing.T) {
	b := receiver(t, newSQLite(t), io.Discard)
	for _, c := range []struct {
		event, repo, more string
		status            int
		verdict           store.Verdict
	}{
		{"issues", "Acme/Shop", `"action": "edited", "issue": {"number": 3}`, http.StatusAccepted, store.IssueRead},
		{"push", "acme/shop", `"ref": "refs/heads/topic"`, http.StatusAccepted, store.Unwatched},
		{"wiki", "acme/shop", `"action": "created"`, http.StatusAccepted, store.NoInterest},
		{"issues", "acme/other", `"action": "edited", "issue": {"number": 3}`, http.StatusOK, store.Unserved},
	} {
		status := answerTo(b, signed("/hooks/gitea", c.event, "id", fmt.Appendf(nil, `{"repository": {"full_name": %q}, %s}`, c.repo, c.more)))
		last, err := b.Store.Deliveries(t.Context(), store.Page{Size: 1})
		if err != nil || status != c.status || len(last) != 1 || last[0].Verdict != c.verdict {
			t.Errorf("%+v: answered %d, and recorded %+v, %v", c, status, last, err)
		}
	}
}

func TestAFloodOfRefusalsCostsTwoLinesOfLogAndOneRow(t *testing.T) {
	for verdict, request := range map[store.Verdict]func(int) *http.Request{
		store.BadSignature: func(int) *http.Request { return httptest.NewRequest(http.MethodPost, "/hooks/gitea", nil) },
		store.UnknownForge: func(i int) *http.Request { return signed(fmt.Sprint("/hooks/forge", i), "push", "id", nil) },
		store.Unreadable:   func(int) *http.Request { return signed("/hooks/gitea", "push", "id", []byte("payload=")) },
	} {
		synctest.Test(t, func(t *testing.T) {
			var log strings.Builder
			b := receiver(t, newSQLite(t), &log)
			for i := range 500 {
				if status := answerTo(b, request(i)); status < http.StatusBadRequest {
					t.Fatalf("%s: answered %d", verdict, status)
				}
				synctest.Wait()
			}
			time.Sleep(3 * refusalPause)
			counts, err := b.Store.Refusals(t.Context())
			if err != nil || len(counts) != 1 || counts[0].Verdict != verdict || counts[0].Times != 500 || strings.Count(log.String(), "\n") != 2 {
				t.Errorf("%s: counted %+v, %v, and logged:\n%s", verdict, counts, err, &log)
			}
		})
	}
}

// Signed deliveries of 10 KB come over 32 connections. Each is a new comment, which is the dearest kind:
// it brings an act too. The senders share the processor with the receiver, in the baseline as well.
func BenchmarkDeliveries(b *testing.B) {
	b.Run("baseline", func(b *testing.B) {
		host := gitea.New("", "", hookSecret)
		flood(b, 100, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if body, err := readBody(w, req); err != nil {
				b.Error(err)
			} else if _, err := host.ReadWebhook(req.Header, body); err == nil {
				w.WriteHeader(http.StatusAccepted)
			}
		}))
	})
	for _, database := range []struct {
		name   string
		create func(testing.TB) config.Database
	}{{"SQLite", newSQLite}, {"PostgreSQL", newPostgres}} {
		for _, spread := range []struct {
			name   string
			issues int
		}{{"100 issues", 100}, {"each a new issue", math.MaxInt}} {
			b.Run(database.name+"/"+spread.name, func(b *testing.B) {
				bot := receiver(b, database.create(b), io.Discard)
				flood(b, spread.issues, bot.Webhooks())
				stored, err := bot.Store.Deliveries(b.Context(), store.Page{Size: 2 * b.N})
				check(b, err)
				ids := map[string]bool{}
				for _, delivery := range stored {
					ids[delivery.ID] = true
				}
				if len(stored) != b.N || len(ids) != b.N {
					b.Errorf("of %d deliveries, %d are stored, in %d rows", b.N, len(ids), len(stored))
				}
			})
		}
	}
}

func flood(b *testing.B, issues int, handler http.Handler) {
	const (
		connections = 32
		comment     = `{"action": "created", "repository": {"full_name": "acme/shop"}, "sender": {"login": "ann"},
			"issue": {"number": %d, "title": "A title", "body": "%s"}, "comment": {"id": %d, "body": "/build status"}}`
	)
	server := httptest.NewServer(handler)
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	text, waits := noise(10_000), make([]time.Duration, b.N)
	var sent atomic.Int64
	var senders errgroup.Group
	b.ResetTimer()
	for range connections {
		senders.Go(func() error {
			for n := int(sent.Add(1)); n <= b.N; n = int(sent.Add(1)) {
				req := signed(server.URL+"/hooks/gitea", "issue_comment", fmt.Sprint(n), fmt.Appendf(nil, comment, n%issues+1, text, n))
				began := time.Now()
				resp, err := client.Do(req)
				if err != nil {
					return err
				}
				_, _ = io.Copy(io.Discard, resp.Body) // so that the connection is used again
				if resp.Body.Close(); resp.StatusCode != http.StatusAccepted {
					return fmt.Errorf("delivery %d: %s", n, resp.Status)
				}
				waits[n-1] = time.Since(began)
			}
			return nil
		})
	}
	check(b, senders.Wait())
	b.StopTimer()
	slices.Sort(waits)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "deliveries/s")
	b.ReportMetric(waits[b.N*99/100].Seconds()*1000, "p99-ms")
}

// noise is text that a database cannot compress to nothing.
func noise(size int) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(rand.Text())
	}
	return text.String()[:size]
}
