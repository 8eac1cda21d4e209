// Package stories tests whole runs as users meet them: the built program, a
// real Gitea, real git and a real sandbox. The test plays the agent's mind, and
// GitHub is a stand-in.
package stories

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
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
	flag.Parse()
	chooseSites()
	m.Run()
	for _, s := range sites {
		if s.server != nil {
			s.stop()
		}
	}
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
