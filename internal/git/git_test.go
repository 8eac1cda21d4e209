package git_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/internal/git"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type files = map[string]string

// forge is an ordinary repository that people commit to, with the bot's mirror of it and one run's repository.
type forge struct {
	t      *testing.T
	dir    string
	remote git.Remote
	mirror *git.Mirror
	repo   *git.Repo
	// first is the commit on main, which holds a.txt and b.txt.
	first git.ID
}

func newForge(t *testing.T) *forge {
	t.Helper()
	f := &forge{t: t, dir: t.TempDir(), mirror: git.NewMirror(filepath.Join(t.TempDir(), "mirror"))}
	f.remote = git.Remote{URL: f.dir}
	f.git("init", "--quiet", "--initial-branch=main")
	f.first = f.commit("main", "", files{"a.txt": "one\ntwo\nthree\nfour\n", "b.txt": "b\n"})
	f.repo = f.borrow()
	return f
}

func (f *forge) borrow() *git.Repo {
	f.t.Helper()
	repo, err := f.mirror.Borrow(f.t.Context(), filepath.Join(f.t.TempDir(), "run"))
	check(f.t, err)
	return repo
}

// git runs a command on the forge, as a person.
func (f *forge) git(args ...string) string {
	f.t.Helper()
	cmd := exec.CommandContext(f.t.Context(), "git", append([]string{"-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"}, args...)...)
	cmd.Dir, cmd.Env = f.dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// commit sets a branch to a new child of parent, and fetches. A file with no content is deleted.
func (f *forge) commit(branch string, parent git.ID, changes files) git.ID {
	f.t.Helper()
	if parent != "" {
		f.git("checkout", "--quiet", "-B", branch, string(parent))
	}
	for name, content := range changes {
		path := filepath.Join(f.dir, name)
		check(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
		check(f.t, os.WriteFile(path, []byte(content), 0o600))
		if content == "" {
			check(f.t, os.Remove(path))
		}
	}
	f.git("add", "--all")
	f.git("commit", "--quiet", "--message", "Work on "+branch)
	f.git("checkout", "--quiet", "--detach") // git refuses a push to the branch that is checked out
	return f.fetch()[branch]
}

func (f *forge) fetch() map[string]git.ID {
	f.t.Helper()
	tips, err := f.mirror.Fetch(f.t.Context(), f.remote)
	check(f.t, err)
	return tips
}

// child writes a commit that only the run's repository has.
func (f *forge) child(parent git.ID, message string) git.ID {
	f.t.Helper()
	content, err := f.repo.Read(f.t.Context(), parent)
	check(f.t, err)
	content.Parents, content.Message = []git.ID{parent}, message
	id, err := f.repo.Write(f.t.Context(), content)
	check(f.t, err)
	return id
}

// hook installs a shell script on the forge.
func (f *forge) hook(name, script string) {
	f.t.Helper()
	dir := filepath.Join(f.dir, ".git", "hooks")
	check(f.t, os.MkdirAll(dir, 0o700))
	check(f.t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func TestCheckWantsAGitThatCanMergeWithoutAWorkTree(t *testing.T) {
	check(t, git.Check(t.Context()))
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	missing := git.Check(t.Context())
	check(t, os.WriteFile(filepath.Join(dir, "git"), []byte("#!/bin/sh\necho git version 2.34.1\n"), 0o700))
	for _, err := range []error{missing, git.Check(t.Context())} {
		if err == nil || !strings.Contains(err.Error(), "install git 2.38 or later") {
			t.Errorf("got %v", err)
		}
	}
}

func TestTheUsersGitSettingsAreIgnored(t *testing.T) {
	home := t.TempDir()
	check(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[not a valid file"), 0o600))
	t.Setenv("HOME", home)
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(home, "absent"))
	f := newForge(t)
	equal(t, "the commit is there", f.repo.Has(t.Context(), f.child(f.first, "Mine")), true)
}

func TestADataFolderCanBeGivenAsARelativePath(t *testing.T) {
	f := newForge(t)
	t.Chdir(t.TempDir())
	f.mirror = git.NewMirror("data/mirror")
	f.fetch()
	repo, err := f.mirror.Borrow(t.Context(), "data/run")
	check(t, err)
	values, err := repo.Attribute(t.Context(), f.first, "text", []string{"a.txt"})
	check(t, err)
	equal(t, "the attribute", values, files{"a.txt": "unspecified"})
}
