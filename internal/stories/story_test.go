package stories

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

// story is one repository, with a bot of its own.
type story struct {
	testing.TB
	*mind
	site  *site
	place place
	// repo is owner/name.
	repo string
	// issue is the one that the story is about.
	issue int64

	dir                 string
	hooks, admin, model string
	// settings holds the lines of the server's settings that a story may change before it starts the bot.
	agent, sweep, more string
	bot                *exec.Cmd
}

const webhookSecret = "the-hooks-own-word"

// project's gate fails while any file holds the word BROKEN.
var project = map[string]string{
	".wavestack.yaml": "test: sh test.sh\n",
	"test.sh":         "if grep -l BROKEN *.txt; then echo 'a file is broken'; exit 1; fi\n",
	"notes.txt":       "one\n",
}

const quickFlow = "test: sh test.sh\nflow: quick\n"

var repositories atomic.Int64

// begin makes a repository that holds the project, with some files replaced or, if empty, left out. No bot runs yet.
func begin(tb testing.TB, on *site, changed map[string]string) *story {
	tb.Helper()
	if *forgeFlag != "gitea" && on != quick && on != loose {
		tb.Skip("the story plays on another -forge")
	}
	if t, ok := tb.(*testing.T); ok {
		t.Parallel()
	}
	return newStory(tb, on, changed)
}

func newStory(tb testing.TB, on *site, changed map[string]string) *story {
	tb.Helper()
	on.start(tb)
	s := &story{TB: tb, mind: newMind(), site: on, dir: tb.TempDir(), sweep: "1h"}
	files := fstest.MapFS{}
	for _, set := range []map[string]string{project, changed} {
		for name, content := range set {
			if files[name] = (&fstest.MapFile{Data: []byte(content)}); content == "" {
				delete(files, name)
			}
		}
	}
	ctx := tb.Context()
	name := fmt.Sprint("story-", repositories.Add(1))
	s.repo, s.place = "maintainer/"+name, on.newRepo(s, name, files)
	s.hooks, s.admin = "127.0.0.1:"+must(localgitea.FreePort(ctx))(s), "127.0.0.1:"+must(localgitea.FreePort(ctx))(s)

	model := httptest.NewServer(s.mind)
	s.Cleanup(model.Close)
	s.model = model.URL
	s.agent = fmt.Sprintf("{type: command, command: [%q], api_url: %q, api_key: {env: MODEL_KEY}, models: %s}", must(os.Executable())(s), model.URL, tiers)
	s.Cleanup(s.end)
	return s
}

// start is begin, with a webhook and the bot running.
func start(tb testing.TB, on *site, changed map[string]string) *story {
	tb.Helper()
	s := begin(tb, on, changed)
	s.addWebhook()
	s.startBot()
	return s
}

func (s *story) addWebhook() { s.place.addWebhook("http://" + s.hooks + "/hooks/" + s.forgeName()) }

func (s *story) forgeName() string { return strings.ReplaceAll(s.repo, "/", "-") }

// write puts a file beside the bot's settings, and returns its path.
func (s *story) write(name, content string) string {
	path := filepath.Join(s.dir, name)
	check(s, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (s *story) forgeSettings() string {
	return fmt.Sprintf("  %s: {%s, webhook_secret: {env: SECRET}, repositories: [%s]}", s.forgeName(), s.place.login(), s.repo)
}

// serve returns the command that runs the story's bot.
func (s *story) serve() *exec.Cmd {
	settings := fmt.Sprintf(`
listen: %s
admin_listen: %s
sweep_interval: %s
bubblewrap: %q
agents:
  story: %s
forges:
%s
%s`, s.hooks, s.admin, s.sweep, testtool.Path(s, "bwrap"), s.agent, s.forgeSettings(), s.more)
	s.write("wavestack.yaml", settings)
	cmd := exec.Command(program(s), "serve")
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "SECRET=" + webhookSecret, "MODEL_KEY=dummy"}
	return cmd
}

func (s *story) startBot() {
	s.Helper()
	log := must(os.OpenFile(filepath.Join(s.dir, "bot.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(s)
	defer log.Close()
	s.bot = s.serve()
	s.bot.Stderr = log
	check(s, s.bot.Start())
	s.waitUntil("the bot answers", func() bool { return answersAt("http://" + s.admin + "/healthz") })
}

func (s *story) stopBot(signal syscall.Signal) {
	if s.bot == nil {
		return
	}
	check(s, s.bot.Process.Signal(signal))
	if err := s.bot.Wait(); err != nil && signal != syscall.SIGKILL {
		s.Errorf("the bot did not stop cleanly: %v", err)
	}
	s.bot = nil
}

// restartBot also makes the bot sweep. A forge's times are whole seconds, so a sweep less than one after the last may see no news.
func (s *story) restartBot() {
	s.stopBot(syscall.SIGTERM)
	stopped := time.Now()
	s.waitUntil("a second has passed", func() bool { return time.Since(stopped) > time.Second })
	s.startBot()
}

func (s *story) log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "bot.log")) // there is none if no bot was started
	return string(log)
}

func (s *story) end() {
	s.stopBot(syscall.SIGTERM)
	if log := s.log(); strings.Contains(log, "panic") || strings.Contains(log, "DATA RACE") {
		s.Error("the bot panicked, or raced")
	}
	if s.Failed() {
		s.Log("The bot's log:\n" + s.log())
	}
}

func (s *story) waitUntil(what string, condition func() bool) {
	s.Helper()
	began, deadline := time.Now(), time.After(3*time.Minute)
	for !condition() {
		pause := 100 * time.Millisecond
		if _, timed := s.TB.(*testing.B); !timed { // asking all the time would cost Gitea more than the bot does
			pause += min(time.Since(began)/3, time.Second)
		}
		select {
		case <-time.After(pause):
		case <-deadline:
			if s.issue != 0 {
				s.Log("The bot's comments:\n" + strings.Join(s.botComments(s.issue), "\n"))
			}
			s.Fatal("gave up waiting until " + what)
		}
	}
}

// contains fails the story unless the text holds every part.
func (s *story) contains(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (s *story) lacks(text string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			s.Errorf("found %q in:\n%s", part, text)
		}
	}
}

func equal[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s: got %v, want %v", what, got, want)
	}
}
