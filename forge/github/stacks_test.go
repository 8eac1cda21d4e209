package github

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/internal/testtool"
)

// installExtension gives the real gh a new HOME, with the test binary as gh-stack. It returns the calls made so far.
func installExtension(t *testing.T, mood string) func() []extensionCall {
	t.Helper()
	home := t.TempDir()
	t.Setenv("GH_PATH", testtool.Path(t, "gh"))
	t.Setenv("HOME", home)
	fence := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		t.Errorf("gh tried to reach %s", req.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(fence.Close)
	t.Setenv("HTTPS_PROXY", fence.URL)
	t.Setenv("HTTP_PROXY", fence.URL)

	program, err := os.Executable()
	check(t, err)
	dir := filepath.Join(home, ".local/share/gh/extensions/gh-stack")
	check(t, os.MkdirAll(dir, 0o755))
	check(t, os.Symlink(program, filepath.Join(dir, "gh-stack")))
	check(t, os.WriteFile(filepath.Join(home, moodFile), []byte(mood), 0o600))
	return func() (calls []extensionCall) {
		lines, _ := os.ReadFile(filepath.Join(home, callFile))
		for line := range bytes.Lines(lines) {
			var call extensionCall
			check(t, json.Unmarshal(line, &call))
			calls = append(calls, call)
		}
		return calls
	}
}

func arguments(calls []extensionCall) []string {
	return convert(calls, func(call extensionCall) string { return strings.Join(call.Args, " ") })
}

// watchStacks returns the adapter's own writes to the Stacks API so far, by the last word of their paths.
func (s *server) watchStacks() func() []string {
	var mu sync.Mutex
	var writes []string
	s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if req.Method == http.MethodPost && strings.Contains(req.URL.Path, "/stacks") && req.UserAgent() == userAgent {
			mu.Lock()
			writes = append(writes, filepath.Base(req.URL.Path))
			mu.Unlock()
		}
		next.ServeHTTP(w, req)
	})
	return func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(writes)
	}
}

// openChain opens #1 to #3, each on the one before.
func (s scene) openChain(t *testing.T) {
	t.Helper()
	s.openPull(t, "L1", forgetest.Trunk)
	s.openPull(t, "L2", "L1")
	s.openPull(t, "L3", "L2")
}

func (s scene) stacks(t *testing.T, want forge.Stacking, pulls ...forge.Number) {
	t.Helper()
	how, err := s.bot.Stack(t.Context(), forge.Chain{Trunk: forgetest.Trunk, Pulls: pulls, Linear: true})
	check(t, err)
	equal(t, fmt.Sprint("the stacking of ", pulls), how, want)
}

func TestTheExtensionMakesAStackAndThenOnlyAppends(t *testing.T) {
	s := startServer(t, true)
	calls, writes, scene := installExtension(t, honest), s.watchStacks(), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Native, 1, 2)
	scene.stacks(t, forge.Native, 1, 2)
	scene.host.Merge(1)
	scene.stacks(t, forge.Native, 1, 2, 3) // by a caller who has yet to hear of the merge
	equal(t, "the calls", arguments(calls()), []string{"link --base main 1 2", "link 4 3"})
	equal(t, "the writes to the API", writes(), nil)
}

func TestTheAPIFinishesWhatTheExtensionDidNot(t *testing.T) {
	for mood, want := range map[string]string{lying: "stacks", failing: "stacks", halfDone: "add"} {
		t.Run("it "+mood, func(t *testing.T) {
			s := startServer(t, true)
			calls, writes, scene := installExtension(t, mood), s.watchStacks(), s.newScene(t, s.token)
			scene.openChain(t)
			scene.stacks(t, forge.Native, 1, 2, 3)
			equal(t, "the calls", arguments(calls()), []string{"link --base main 1 2 3"})
			equal(t, "the writes to the API", writes(), []string{want})
		})
	}
}

func TestTheExtensionGetsTheBotsTokenAndNothingOfTheUsers(t *testing.T) {
	s := startServer(t, true)
	calls, scene := installExtension(t, honest), s.newScene(t, s.token)
	for _, name := range []string{"GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GH_CONFIG_DIR", "GH_REPO", "MODEL_KEY"} {
		t.Setenv(name, "personal")
	}
	scene.openChain(t)
	scene.stacks(t, forge.Native, 1, 2)
	env := calls()[0].Env
	equal(t, "whether it has the bot's token", slices.Contains(env, "GH_ENTERPRISE_TOKEN="+s.token.Token), true)
	equal(t, "what it has of the user's", slices.DeleteFunc(env, func(v string) bool { return !strings.HasSuffix(v, "=personal") }), nil)
}

func TestTheExtensionNeverSeesABrokenChainWhoseBasesItWouldChange(t *testing.T) {
	s := startServer(t, true)
	calls, scene := installExtension(t, honest), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Loose, 1, 3)
	scene.stacks(t, forge.Loose, 2, 3)
	equal(t, "the calls", calls(), nil)
}

func TestTheExtensionIsNotRunWhereStacksAreOff(t *testing.T) {
	s := startServer(t, false)
	calls, scene := installExtension(t, honest), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Loose, 1, 2)
	equal(t, "the calls", calls(), nil)
}

func TestAStackIsTakenApartOnlyWhenItMustBe(t *testing.T) {
	s := startServer(t, true)
	writes, scene := s.watchStacks(), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Native, 1, 2)
	scene.stacks(t, forge.Native, 1, 2, 3)
	check(t, scene.bot.Retarget(t.Context(), 3, "L2"))
	equal(t, "the writes", writes(), []string{"stacks", "add"})

	scene.stacks(t, forge.Native, 1, 2)
	equal(t, "the writes after the top was left out", writes()[2:], []string{"unstack", "stacks"})
}

func TestAFullyMergedStackIsFollowedByANewOne(t *testing.T) {
	s := startServer(t, true)
	writes, scene := s.watchStacks(), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Native, 1, 2, 3)
	scene.host.Merge(3)
	lower := scene.openPull(t, "L4", forgetest.Trunk)
	scene.stacks(t, forge.Native, lower, scene.openPull(t, "L5", "L4"))
	equal(t, "the writes", writes(), []string{"stacks", "stacks"})
}

func TestAStackWhoseFateIsUnknownIsLookedUpNotMadeTwice(t *testing.T) {
	for _, status := range []int{http.StatusBadGateway, http.StatusConflict} {
		s := startServer(t, true)
		scene := s.newScene(t, s.app)
		scene.openChain(t)
		s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if req.Method == http.MethodPost {
				w.WriteHeader(status)
				w = httptest.NewRecorder()
			}
			next.ServeHTTP(w, req)
		})
		_, err := scene.bot.Stack(t.Context(), forge.Chain{Trunk: forgetest.Trunk, Pulls: []forge.Number{1, 2}, Linear: true})
		isKind(t, err, forge.ErrUnavailable)
		scene.stacks(t, forge.Native, 1, 2)
	}
}

func TestANewStackThatIsNotListedYetIsStillNative(t *testing.T) {
	for name, hidden := range map[string]int32{"the API": 9, "the extension": 2} {
		t.Run("made by "+name, func(t *testing.T) {
			s := startServer(t, true)
			if name == "the extension" {
				installExtension(t, honest)
			}
			scene := s.newScene(t, s.app)
			scene.openChain(t)
			var reads atomic.Int32
			s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
				if req.URL.Query().Has("pull_request") && req.UserAgent() == userAgent && reads.Add(1) <= hidden {
					fmt.Fprint(w, "[]")
					return
				}
				next.ServeHTTP(w, req)
			})
			scene.stacks(t, forge.Native, 1, 2)
		})
	}
}

func TestALoginThatMayNotStackGetsPlainPullRequests(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.token)
	scene.openChain(t)
	s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if req.Method == http.MethodPost {
			http.Error(w, "Resource not accessible by personal access token", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, req)
	})
	scene.stacks(t, forge.Loose, 1, 2)
}

func TestAClosedMiddleLayerIsReplacedInANewStack(t *testing.T) {
	s := startServer(t, true)
	writes, scene := s.watchStacks(), s.newScene(t, s.app)
	scene.openChain(t)
	scene.stacks(t, forge.Native, 1, 2, 3)
	check(t, scene.bot.Close(t.Context(), 2, forge.Completed))
	again, err := scene.bot.CreatePull(t.Context(), forge.PullDraft{Head: "L2", Base: "L1", Title: "Again"})
	check(t, err)
	scene.stacks(t, forge.Native, 1, again.Number, 3)
	equal(t, "the writes", writes(), []string{"stacks", "unstack", "stacks"})
}
