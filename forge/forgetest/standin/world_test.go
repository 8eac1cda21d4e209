package standin

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-github/v62/github"

	"wavestack/internal/testtool"
)

// world is the repository ann/fruit. Ann owns it and has a clone, and Bob can write.
type world struct {
	*Server
	t        *testing.T
	repo     *Repo
	ann, bob string
	clone    string

	eventsMu sync.Mutex
	events   []string
}

func start(t *testing.T, options Options) *Server {
	t.Helper()
	options.Dir, options.Description = t.TempDir(), testtool.File(t, "api.github.com.json")
	s, err := Start(options)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func newWorld(t *testing.T, options Options) *world {
	t.Helper()
	t.Parallel()
	options.RestackDelay = time.Millisecond
	s := start(t, options)
	repo, err := s.NewRepo("ann", "fruit", fstest.MapFS{"docs/read me.md": {Data: []byte("first\n")}})
	check(t, err)
	w := &world{Server: s, t: t, repo: repo, ann: s.NewUser("ann"), bob: s.NewUser("bob"), clone: t.TempDir()}
	repo.SetPermission("bob", "write")
	w.git("clone", repo.CloneURL(w.ann), ".")

	receiver := httptest.NewServer(http.HandlerFunc(w.receive))
	repo.AddWebhook(receiver.URL, "secret")
	t.Cleanup(func() {
		s.Settle()
		receiver.Close()
		for _, fault := range s.Faults() {
			t.Error(fault)
		}
	})
	return w
}

func (w *world) receive(_ http.ResponseWriter, r *http.Request) {
	body, err := github.ValidatePayload(r, []byte("secret"))
	if err == nil {
		_, err = github.ParseWebHook(github.WebHookType(r), body)
	}
	var payload struct{ Action string }
	if err != nil || json.Unmarshal(body, &payload) != nil {
		w.t.Errorf("reading a %s webhook: %v", github.WebHookType(r), err)
	}
	w.eventsMu.Lock()
	defer w.eventsMu.Unlock()
	w.events = append(w.events, strings.TrimSuffix(github.WebHookType(r)+"."+payload.Action, "."))
}

// heard checks the webhooks since its last call.
func (w *world) heard(want string) {
	w.t.Helper()
	w.Settle()
	w.eventsMu.Lock()
	defer w.eventsMu.Unlock()
	equal(w.t, "webhooks", w.events, strings.Fields(want))
	w.events = nil
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type response struct {
	header http.Header
	body   []byte
}

// at follows keys and indexes such as "0.head.ref". The key # is a list's length.
func (r response) at(path string) string {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(r.body))
	decoder.UseNumber()
	_ = decoder.Decode(&value)
	for key := range strings.SplitSeq(path, ".") {
		fields, _ := value.(object)
		if list, isList := value.([]any); isList {
			fields = object{"#": len(list)}
			for i, item := range list {
				fields[fmt.Sprint(i)] = item
			}
		}
		value = fields[key]
	}
	return fmt.Sprint(value)
}

// send makes a call such as "GET @/issues", where @ is the repository. The headers are names and values in turn.
func (s *Server) send(t *testing.T, token, operation, body string, want int, headers ...string) response {
	t.Helper()
	method, path, _ := strings.Cut(strings.Replace(operation, "@", "/v3/repos/ann/fruit", 1), " ")
	if !strings.HasPrefix(path, s.URL) {
		path = s.URL + "/api" + path
	}
	request, err := http.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	got, err := http.DefaultClient.Do(request)
	check(t, err)
	defer got.Body.Close()
	data, err := io.ReadAll(got.Body)
	check(t, err)
	if got.StatusCode != want {
		t.Fatalf("%s: got %d, want %d: %.500s", operation, got.StatusCode, want, data)
	}
	return response{got.Header, data}
}

// do calls as Ann.
func (w *world) do(operation, body string, want int) response {
	w.t.Helper()
	return w.send(w.t, w.ann, operation, body, want)
}

// shows checks one value of what Ann gets from a path.
func (w *world) shows(path, at, want string) {
	w.t.Helper()
	equal(w.t, at+" of "+path, w.do("GET "+path, "", http.StatusOK).at(at), want)
}

func (w *world) client(transport http.RoundTripper) *github.Client {
	client, err := github.NewClient(&http.Client{Transport: transport}).WithEnterpriseURLs(w.URL, w.URL)
	check(w.t, err)
	return client
}

func (w *world) app() *github.Client {
	transport, err := ghinstallation.NewAppsTransport(http.DefaultTransport, w.AppID, w.AppKey)
	check(w.t, err)
	return w.client(transport)
}

func (w *world) appToken(options *github.InstallationTokenOptions) string {
	w.t.Helper()
	installation, _, err := w.app().Apps.FindRepositoryInstallation(w.t.Context(), "ann", "fruit")
	check(w.t, err)
	token, _, err := w.app().Apps.CreateInstallationToken(w.t.Context(), installation.GetID(), options)
	check(w.t, err)
	return token.GetToken()
}

func (w *world) tryGit(args ...string) (string, error) {
	cmd := exec.CommandContext(w.t.Context(), "git", args...)
	cmd.Dir, cmd.Env = w.clone, append(gitEnv(), "GIT_TERMINAL_PROMPT=0")
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	out, err := w.tryGit(args...)
	if err != nil {
		w.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return out
}

func (w *world) commit(file, content, message string) string {
	w.t.Helper()
	path := filepath.Join(w.clone, file)
	check(w.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(w.t, os.WriteFile(path, []byte(content), 0o644))
	w.git("add", ".")
	w.git("commit", "-m", message)
	return w.git("rev-parse", "HEAD")
}

// openPull opens a pull request of two commits, which both change the file named after its branch.
func (w *world) openPull(head, base, body string) {
	w.t.Helper()
	w.git("switch", "-c", head, base)
	w.commit(head, "1\n", head+"1")
	w.commit(head, "2\n", head+"2")
	w.git("push", "origin", head)
	w.do("POST @/pulls", fmt.Sprintf(`{"title":%q,"head":%q,"base":%q,"body":%q}`, head, head, base, body), http.StatusCreated)
}

// history is the subjects along a branch's first parents, oldest first, without the initial commit.
func (w *world) history(branch string) string {
	w.t.Helper()
	w.Settle()
	w.git("fetch", "origin")
	return strings.Join(strings.Split(w.git("log", "--first-parent", "--reverse", "--format=%s", "origin/"+branch), "\n")[1:], ", ")
}
