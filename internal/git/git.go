// Package git is the only place that runs git on the host.
//
// It works on bare repositories that the bot alone writes, with plumbing
// commands and none of the user's settings, so nothing that a commit contains
// is ever executed. A Mirror holds what the forge has. A run's unpublished
// work lives in a Repo of its own, which borrows the mirror's objects.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ID is the full name of a commit or a tree.
type ID string

// Short abbreviates the ID for people.
func (id ID) Short() string { return string(id[:min(len(id), 7)]) }

// Error is a git command that failed.
type Error struct {
	Command  string
	ExitCode int
	Stderr   string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Stderr, fmt.Sprint("exit status ", e.ExitCode)))
}

// saysNo reports whether git exited with 1, its answer of "no" to a question.
func saysNo(err error) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.ExitCode == 1
}

// Repo is a bare repository.
type Repo struct {
	dir    string
	memory memory
}

// Exists reports whether the repository is still on the disk. A nil one is not.
func (r *Repo) Exists() bool {
	if r == nil {
		return false
	}
	_, err := os.Stat(r.dir)
	return err == nil
}

// Check makes sure that git is there and can merge without a work tree.
func Check(ctx context.Context) error {
	out, err := (&Repo{}).text(ctx, "version")
	if err != nil {
		return fmt.Errorf("%w: install git 2.38 or later", err)
	}
	var major, minor int
	if _, err := fmt.Sscanf(out, "git version %d.%d", &major, &minor); err != nil || major*1000+minor < 2038 {
		return fmt.Errorf("found %s: install git 2.38 or later", out)
	}
	return nil
}

// open makes the repository unless it exists. It is built aside and moved into
// place, so that a crash or a second caller never finds half of one.
func open(ctx context.Context, dir, alternate string) (*Repo, error) {
	dir, err := filepath.Abs(dir) // git runs inside it, where a relative path would mean something else
	if err != nil {
		return nil, err
	}
	repo := &Repo{dir: dir}
	if repo.Exists() {
		return repo, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".new-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(draft)
	if _, err := (&Repo{dir: draft}).text(ctx, "init", "--quiet", "--bare", "--template="); err != nil {
		return nil, err
	}
	if alternate != "" {
		if err := os.WriteFile(filepath.Join(draft, "objects/info/alternates"), []byte(alternate+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	return repo, nil
}

// command is one call of git.
type command struct {
	args  []string
	env   []string
	stdin []byte
}

// passedOn lists the variables that git needs to reach the forge.
var passedOn = []string{
	"PATH", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO",
	"http_proxy", "https_proxy", "no_proxy", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY",
}

// run returns git's output, also when it fails.
func (r *Repo) run(ctx context.Context, c command) ([]byte, error) {
	// Borrowed objects and commits that no ref names must never be pruned.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "gc.auto=0", "-c", "maintenance.auto=false"}, c.args...)...)
	cmd.Dir = r.dir
	cmd.Env = append([]string{
		"GIT_DIR=.", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C",
	}, c.env...)
	for _, name := range passedOn {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = bytes.NewReader(c.stdin), &stderr
	// An interrupt lets git remove its lock files.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 2 * time.Second
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = cmp.Or[error](ctx.Err(), &Error{c.args[0], exit.ExitCode(), strings.TrimSpace(stderr.String())})
	}
	return out, err
}

func (r *Repo) text(ctx context.Context, args ...string) (string, error) {
	return trimmed(r.run(ctx, command{args: args}))
}

func trimmed(out []byte, err error) (string, error) { return strings.TrimSpace(string(out)), err }

// fields splits output whose entries each end in a NUL.
func fields(out []byte) []string {
	entries := strings.Split(string(out), "\x00")
	return entries[:len(entries)-1]
}
