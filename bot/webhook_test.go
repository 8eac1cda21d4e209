package bot

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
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

func TestADeliveryToAnyWrongPathIsCountedAndLoggedWithItsOwnPath(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		b := receiver(t, newSQLite(t), &log)
		body := []byte(`{"repository": {"full_name": "acme/shop"}}`)
		for _, path := range []string{"/hooks/gitea/", "/hooks//gitea"} {
			if status := answerTo(b, signed(path, "wiki", "id", body)); status != http.StatusAccepted {
				t.Errorf("%s: answered %d", path, status)
			}
		}
		for _, path := range []string{"/hooks/foo", "/hooks/", "/", "/gitea", "/hooks/gitea/more", "/hooks/Gitea"} {
			if status := answerTo(b, signed(path, "wiki", "id", body)); status != http.StatusNotFound {
				t.Errorf("%s: answered %d", path, status)
			}
			synctest.Wait()
		}
		time.Sleep(3 * refusalPause)
		counts, err := b.Store.Refusals(t.Context())
		if err != nil || len(counts) != 1 || counts[0].Times != 6 || strings.Count(log.String(), "/hooks/foo") != 1 || !strings.Contains(log.String(), "/hooks/Gitea") {
			t.Errorf("counted %+v, %v, and logged:\n%s", counts, err, &log)
		}
	})
}
