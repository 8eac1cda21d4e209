package stories

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testpostgres"
)

// usePostgres gives the story a PostgreSQL of its own, for its bot and that bot's peers.
func (s *story) usePostgres() *testpostgres.Server {
	postgres := testpostgres.Start(s, s.dir)
	s.Cleanup(func() { s.stopBot(syscall.SIGTERM); postgres.Kill() })
	s.more += fmt.Sprintf("database: {file: %q}\n", s.write("database-url", postgres.NewDatabase(s)))
	return postgres
}

// peer is the story as another server sees it, which shares no file with the first.
func (s *story) peer(more string) *story {
	peer := *s
	peer.dir, peer.bot, peer.more = s.TempDir(), nil, s.more+more
	peer.hooks, peer.admin = "127.0.0.1:"+must(localgitea.FreePort(s.Context()))(s), "127.0.0.1:"+must(localgitea.FreePort(s.Context()))(s)
	s.Cleanup(peer.end)
	return &peer
}

// supervisor starts a bot again whenever it has been killed, as a service manager does. Any goroutine may use it.
type supervisor struct {
	s        *story
	template *exec.Cmd
	log      *os.File

	mu  sync.Mutex
	bot *exec.Cmd
}

func (s *story) supervise() *supervisor { return s.superviseCommand(s.serve()) }

func (s *story) superviseCommand(serve *exec.Cmd) *supervisor {
	log := must(os.OpenFile(filepath.Join(s.dir, "bot.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600))(s)
	v := &supervisor{s: s, template: serve, log: log}
	v.start()
	s.Cleanup(func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		v.kill()
		check(s, log.Close())
	})
	s.waitUntil("the bot answers", func() bool { return answersAt("http://" + s.admin + "/healthz") })
	return v
}

func (v *supervisor) start() {
	v.bot = &exec.Cmd{Path: v.template.Path, Args: v.template.Args, Dir: v.template.Dir, Env: v.template.Env, Stderr: v.log}
	if err := v.bot.Start(); err != nil {
		v.s.Error(err)
		v.bot = nil
	}
}

func (v *supervisor) kill() {
	if v.bot == nil {
		return
	}
	_ = v.bot.Process.Kill() // the status tells if it had ended already
	if err := v.bot.Wait(); v.bot.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
		v.s.Errorf("the bot ended by itself: %v", err)
	}
	v.bot = nil
}

// crash is kill -9, and a new start.
func (v *supervisor) crash() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.bot != nil {
		v.kill()
		v.start()
	}
}

// waitAtLength is waitUntil for what may take long, as long as progress keeps changing.
func (s *story) waitAtLength(what string, progress func() int, condition func() bool) {
	s.Helper()
	for met := false; !met; {
		before := progress()
		s.waitUntil(what, func() bool { met = condition(); return met || progress() != before })
	}
}
