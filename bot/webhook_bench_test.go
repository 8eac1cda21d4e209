package bot

import (
	"crypto/rand"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"wavestack/config"
	"wavestack/forge/gitea"
	"wavestack/internal/testpostgres"
	"wavestack/pipeline/store"
)

// Signed deliveries of 10 KB come over 32 connections. Each is a new comment, which is the dearest kind:
// it brings an act too. The senders share the processor with the receiver, in the baseline as well.
func BenchmarkDeliveries(b *testing.B) {
	b.Run("baseline", func(b *testing.B) {
		host := gitea.New("", "", hookSecret)
		flood(b, 100, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			if body, err := ReadDelivery(w, req); err != nil {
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
	const connections = 32
	server := httptest.NewServer(handler)
	defer server.Close()
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	comment, waits := commentEvent(), make([]time.Duration, b.N)
	var sent atomic.Int64
	var senders errgroup.Group
	b.ResetTimer()
	for range connections {
		senders.Go(func() error {
			for n := int(sent.Add(1)); n <= b.N; n = int(sent.Add(1)) {
				req := signed(server.URL+"/hooks/gitea", "issue_comment", fmt.Sprint(n), fmt.Appendf(nil, comment, n%issues+1, n))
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

// commentEvent is a format that takes the issue's number and the comment's id. As in a forge's
// own events, a kilobyte is the issue's text, and most of the rest is addresses that the bot skips.
func commentEvent() string {
	var event strings.Builder
	event.WriteString(`{"action": "created", "sender": {"login": "ann"}, "issue": {"number": %d, "title": "A title", "body": "` +
		strings.Repeat("Some words. ", 85) + `"}, "comment": {"id": %d, "body": "/build status"}, "repository": {`)
	for i := 0; event.Len() < 10_000; i++ {
		fmt.Fprintf(&event, `"url_%d": "https://forge.test/%s", `, i, rand.Text())
	}
	return event.String() + `"full_name": "acme/shop"}}`
}

func newPostgres(tb testing.TB) config.Database {
	server := testpostgres.Start(tb, tb.TempDir())
	tb.Cleanup(server.Kill)
	server.Kill()
	server.Durable = true
	server.Restart(tb)
	return config.PostgreSQL(server.NewDatabase(tb))
}
