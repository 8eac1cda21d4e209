// Package checkouttest gives tests a real mirror, a run's repository and a real sandbox.
package checkouttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/internal/testtool"
	"wavestack/pipeline/checkout"
)

// Project is a repository with one published commit.
type Project struct {
	checkout.Source
	t    *testing.T
	work string
}

// New publishes the files that a shell script writes. The sandbox also sees the shown paths.
func New(t *testing.T, script string, shown ...string) *Project {
	t.Helper()
	dir := t.TempDir()
	p := &Project{t: t, work: t.TempDir()}
	p.Timeout, p.Mirror = 5*time.Minute, git.NewMirror(filepath.Join(dir, "mirror"))
	p.Published = git.ID(p.shell("git init -q -b main\n" + script + commitAll + "git rev-parse HEAD"))
	_, err := p.Mirror.Fetch(t.Context(), git.Remote{URL: p.work})
	Must(t, err)
	p.Git, err = p.Mirror.Borrow(t.Context(), filepath.Join(dir, "run"))
	Must(t, err)
	p.Sandbox, err = sandbox.New(t.Context(), sandbox.Options{Bubblewrap: testtool.Path(t, "bwrap"), Dir: filepath.Join(dir, "boxes"), Shown: shown})
	Must(t, err)
	return p
}

const commitAll = "\ngit add --all\ngit commit -q --allow-empty -m change\n"

// Commit puts a script's changes on the last commit. Only the run's repository gets the result.
func (p *Project) Commit(script string) git.ID {
	p.t.Helper()
	file := filepath.Join(p.t.TempDir(), "bundle")
	p.shell(script+commitAll+`git bundle create -q "$1" HEAD^..HEAD`, file)
	bundle, err := os.ReadFile(file)
	Must(p.t, err)
	commit, err := p.Git.Unbundle(p.t.Context(), bundle)
	Must(p.t, err)
	return commit
}

// Clone checks a commit out until the test ends.
func (p *Project) Clone(commit git.ID) *checkout.Checkout {
	p.t.Helper()
	clone, err := p.Open(p.t.Context(), commit)
	Must(p.t, err)
	p.t.Cleanup(clone.Remove)
	return clone
}

func (p *Project) shell(script string, args ...string) string {
	p.t.Helper()
	cmd := exec.CommandContext(p.t.Context(), "sh", append([]string{"-ec", script, "sh"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = p.work, &stderr
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Ann", "GIT_AUTHOR_EMAIL=ann@example.test", "GIT_COMMITTER_NAME=Ann", "GIT_COMMITTER_EMAIL=ann@example.test",
	}
	out, err := cmd.Output()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// Must ends the test on an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
