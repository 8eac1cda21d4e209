// Package standin plays GitHub Enterprise Server on a loopback port, for tests.
//
// It speaks the real wire format over real bare repositories, so the adapter
// under test is the one that ships. Handlers write out only the fields that
// carry meaning. GitHub's OpenAPI description then supplies the other required
// fields, and every request, reply and webhook is checked against it: a test
// should end by asserting that [Server.Faults] is empty. The description says
// nothing of behaviour, which follows GitHub's documentation.
//
// One lock guards all state, since issues link across repositories.
package standin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"
)

// Options says which GitHub to play.
type Options struct {
	// Dir holds the repositories.
	Dir string
	// Description is the path of api.github.com.json.
	Description string
	// A feature that is off answers 404, as on older Enterprise Servers.
	Stacks, SubIssues, Dependencies bool
	// TokenLife is how long an installation token lasts. The default is an hour.
	TokenLife time.Duration
	// Permissions are the App's, each "read" or "write". The default covers all that is served but workflows.
	Permissions map[string]string
	// RestackDelay is the time between a merge and the rebase of the layers above. The default is 200 ms.
	RestackDelay time.Duration
}

// Server is one GitHub with one App.
type Server struct {
	URL     string
	AppID   int64
	AppSlug string
	// AppKey is the App's private key, in PEM.
	AppKey []byte

	options     Options
	description *description
	listener    *httptest.Server
	closing     context.Context
	beginClose  context.CancelFunc

	mu        sync.Mutex
	idle      *sync.Cond
	working   int
	lastID    int64
	bot       *user
	users     map[string]*user
	tokens    map[string]*credential
	repos     map[string]*Repo
	issues    map[int64]*issue
	histories map[string]*history
	intercept func(http.ResponseWriter, *http.Request, http.Handler)
	limit     Limit
	limitEnds time.Time

	faultsMu sync.Mutex
	faults   []string
}

// Start serves until Close.
func Start(options Options) (*Server, error) {
	description, err := describe(options.Description)
	if err != nil {
		return nil, fmt.Errorf("loading GitHub's description: %w", err)
	}
	key, err := appKey()
	if err != nil {
		return nil, fmt.Errorf("making the App's key: %w", err)
	}
	options.TokenLife = cmp.Or(options.TokenLife, time.Hour)
	options.RestackDelay = cmp.Or(options.RestackDelay, 200*time.Millisecond)
	if options.Permissions == nil {
		options.Permissions = defaultPermissions
	}
	s := &Server{
		AppID: 4242, AppSlug: "wavestack", AppKey: encodeKey(key),
		options: options, description: description,
		// Real ids have outgrown 32 bits, and must never pass for issue numbers.
		lastID: 3_000_000_000,
		users:  map[string]*user{}, tokens: map[string]*credential{},
		repos: map[string]*Repo{}, issues: map[int64]*issue{}, histories: map[string]*history{},
	}
	s.idle = sync.NewCond(&s.mu)
	s.closing, s.beginClose = context.WithCancel(context.Background())
	s.bot = s.account(s.AppSlug + "[bot]")
	s.listener = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.URL = "http://" + s.listener.Listener.Addr().String()
	s.listener.Start()
	return s, nil
}

// Close stops the server. Webhooks that are still queued are checked but not sent.
func (s *Server) Close() {
	s.beginClose()
	s.listener.Close()
	s.Settle()
}

// Settle waits until no merge, rebase or webhook is pending.
func (s *Server) Settle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.working > 0 {
		s.idle.Wait()
	}
}

// Faults lists each request, reply or webhook that did not fit the description,
// each call to an unknown route, and each failure of the stand-in itself.
func (s *Server) Faults() []string {
	s.faultsMu.Lock()
	defer s.faultsMu.Unlock()
	return slices.Clone(s.faults)
}

// Intercept puts a function before every request, git's included. It replaces
// the last one, and nil removes it. What it writes itself is not checked.
func (s *Server) Intercept(intercept func(w http.ResponseWriter, r *http.Request, next http.Handler)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	intercept := s.intercept
	s.mu.Unlock()
	if intercept == nil {
		s.dispatch(w, r)
		return
	}
	intercept(w, r, http.HandlerFunc(s.dispatch))
}

func (s *Server) dispatch(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case path == "/api/graphql" && r.Method == http.MethodPost:
		s.serveGraphQL(w, r)
	case strings.HasPrefix(path, "/api/"):
		s.serveREST(w, r)
	case gitPath.MatchString(path):
		s.serveGit(w, r)
	default:
		s.servePage(w, r)
	}
}

func (s *Server) fault(format string, args ...any) {
	s.faultsMu.Lock()
	defer s.faultsMu.Unlock()
	s.faults = append(s.faults, fmt.Sprintf(format, args...))
}

// background starts work that Settle waits for. The caller holds the lock, and the work does not.
func (s *Server) background(work func()) {
	s.working++
	go func() {
		work()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.working--
		s.idle.Broadcast()
	}()
}

// after runs work under the lock once the delay is over, unless the server closes first.
func (s *Server) after(delay time.Duration, work func()) {
	s.background(func() {
		select {
		case <-s.closing.Done():
		case <-time.After(delay):
			s.mu.Lock()
			defer s.mu.Unlock()
			work()
		}
	})
}

func (s *Server) newID() int64 {
	s.lastID++
	return s.lastID
}

// now has GitHub's resolution of one second.
func now() time.Time { return time.Now().UTC().Truncate(time.Second) }
