package stories

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

// wire carries all that the bot sends to Gitea, through the API and through git. People go round it.
type wire struct {
	giteaPlace
	settings string
	tap      atomic.Pointer[tap]
}

// tap decides what becomes of a request. It may call pass any number of times, also later.
type tap func(w http.ResponseWriter, r wired)

type wired struct {
	*http.Request
	body []byte
	pass func(http.ResponseWriter)
}

// writes tells a request that changes something. To fetch, git posts too, and before a large push it probes.
func (r wired) writes() bool {
	return r.Method != http.MethodGet && !strings.HasSuffix(r.URL.Path, "/git-upload-pack") && string(r.body) != "0000"
}

func (w *wire) login() string { return w.settings }

func (w *wire) intercept(t tap) { w.tap.Store(&t) }

func passAll(w http.ResponseWriter, r wired) { r.pass(w) }

// playOnce is for the stories about crashes and outages, which are long and do not depend on the forge.
func playOnce(tb testing.TB) {
	tb.Helper()
	if *forgeFlag != "gitea" {
		tb.Skip("this story is played with -forge=gitea")
	}
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
}

func beginWired(tb testing.TB) (*story, *wire) {
	tb.Helper()
	playOnce(tb)
	return newWiredStory(tb)
}

// newWiredStory has no reviewers, which would add time and nothing else.
func newWiredStory(tb testing.TB) (*story, *wire) {
	tb.Helper()
	s := newStory(tb, gitea, map[string]string{".wavestack.yaml": quickFlow})
	s.on("readiness", answers(`{"ready": true}`))
	s.on("plan", answers(oneWave))
	return s, s.layWire()
}

func (s *story) layWire() *wire {
	w := &wire{giteaPlace: s.place.(giteaPlace)}
	w.intercept(passAll)
	proxy := httputil.NewSingleHostReverseProxy(must(url.Parse(w.URL))(s))
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil { // the bot has died
			return
		}
		(*w.tap.Load())(reply, wired{r, body, func(to http.ResponseWriter) {
			ctx := s.Context()
			if to == reply { // Gitea learns that the bot has gone, as it would with no wire
				ctx = r.Context()
			}
			again := r.Clone(ctx)
			again.Body = io.NopCloser(bytes.NewReader(body))
			proxy.ServeHTTP(to, again)
		}})
	}))
	s.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	w.settings = strings.Replace(w.giteaPlace.login(), w.URL, server.URL, 1)
	s.place = w
	return w
}
