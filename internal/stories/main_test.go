// Package stories tests whole runs as users meet them: the built program, a
// real Gitea, real git and a real sandbox. Only the agent's mind is played by the test.
package stories

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

// scratch holds the built program and the servers' files.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv("WAVESTACK_STAGE") != "" {
		if err := actAsAgent(); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "stories-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer quick.stop()
	defer stock.stop()
	m.Run()
}

var buildProgram = sync.OnceValues(func() (string, error) {
	program := filepath.Join(scratch, "wavestack")
	if out, err := exec.Command("go", "build", "-o", program, "wavestack/cmd/wavestack").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return program, nil
})

func program(tb testing.TB) string {
	tb.Helper()
	return must(buildProgram())(tb)
}

// site is a Gitea that many stories share, each with a repository of its own.
type site struct {
	stockQueues bool

	once                    sync.Once
	err                     error
	server                  *localgitea.Server
	bot, reviewer, stranger *localgitea.User
}

// With its stock queues Gitea takes a second or two over each step, which is where races show.
var quick, stock = &site{}, &site{stockQueues: true}

func (s *site) start(tb testing.TB) {
	tb.Helper()
	gitea := testtool.Path(tb, "gitea")
	s.once.Do(func() {
		ctx := context.WithoutCancel(tb.Context())
		dir := filepath.Join(scratch, fmt.Sprint("gitea-", s.stockQueues))
		s.server, s.err = localgitea.Start(ctx, localgitea.Options{Program: gitea, Dir: dir, StockQueues: s.stockQueues})
		if s.err == nil {
			s.bot, s.err = s.server.NewUser(ctx, "wavestack", "read:user", "write:issue", "write:repository")
		}
		if s.err == nil {
			s.reviewer, s.err = s.server.NewUser(ctx, "reviewer")
		}
		if s.err == nil {
			s.stranger, s.err = s.server.NewUser(ctx, "stranger")
		}
	})
	check(tb, s.err)
}

func (s *site) stop() {
	if s.server != nil {
		s.server.Stop()
	}
}

func check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// must takes a call's results, and then the test that fails on its error.
func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		check(tb, err)
		return value
	}
}
