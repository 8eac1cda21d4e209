package sandbox_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/internal/sandbox"
	"wavestack/internal/testtool"
)

func TestMain(m *testing.M) {
	fetchIfAsked()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contained(t *testing.T) sandbox.Options {
	t.Helper()
	return sandbox.Options{Bubblewrap: testtool.Path(t, "bwrap"), Dir: t.TempDir()}
}

// inBothModes runs a test of what holds with and without bubblewrap.
func inBothModes(t *testing.T, test func(*testing.T, sandbox.Options)) {
	t.Helper()
	t.Run("contained", func(t *testing.T) { test(t, contained(t)) })
	t.Run("uncontained", func(t *testing.T) { test(t, sandbox.Options{Dir: t.TempDir()}) })
}

func newBox(t *testing.T, options sandbox.Options) *sandbox.Box {
	t.Helper()
	s, err := sandbox.New(t.Context(), options)
	check(t, err)
	box, err := s.NewBox()
	check(t, err)
	t.Cleanup(box.Remove)
	return box
}

// shell runs a script, with c.Args as its arguments, and returns all that it printed.
func shell(t *testing.T, box *sandbox.Box, c sandbox.Command, script string) (string, error) {
	t.Helper()
	var out strings.Builder
	c.Args, c.Stdout, c.Stderr = append([]string{"sh", "-ec", script, "sh"}, c.Args...), &out, &out
	err := box.Run(t.Context(), c)
	return strings.TrimSpace(out.String()), err
}

func expect(t *testing.T, box *sandbox.Box, c sandbox.Command, script, want string) {
	t.Helper()
	if got, err := shell(t, box, c, script); err != nil || got != want {
		t.Errorf("%s\ngave %q, %v; want %q", script, got, err, want)
	}
}

// writeFile makes a file whose content is its own name.
func writeFile(t *testing.T, parts ...string) string {
	t.Helper()
	path := filepath.Join(parts...)
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(filepath.Base(path)+"\n"), 0o600))
	return path
}

// readAll prints each of its arguments that can be read.
const readAll = `for file; do cat "$file" 2>/dev/null || true; done`

func TestNothingOfTheBotsEnvironmentIsPassedOn(t *testing.T) {
	t.Setenv("FORGE_TOKEN", "the-forge-token")
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		env, err := shell(t, newBox(t, options), sandbox.Command{Env: []string{"GIVEN=yes"}, Network: true}, "env")
		check(t, err)
		if strings.Contains(env, "the-forge-token") || !strings.Contains(env, "GIVEN=yes") {
			t.Errorf("the environment is:\n%s", env)
		}
	})
}

func TestACommandIsAnOrdinaryUserWithNoPrivileges(t *testing.T) {
	expect(t, newBox(t, contained(t)), sandbox.Command{}, `echo $(id -un) $(grep CapEff /proc/self/status)`, "agent CapEff: 0000000000000000")
}

func TestTheHomeFolderAndOtherBoxesAreUnseen(t *testing.T) {
	home, options := t.TempDir(), contained(t)
	t.Setenv("HOME", home)
	files := []string{writeFile(t, home, ".netrc"), writeFile(t, options.Dir, "box-other", "repo", "work")}
	expect(t, newBox(t, options), sandbox.Command{Args: files}, readAll+`; ls -A "$HOME"`, "")
}

func TestHiddenPathsAreUnseenInsideShownOnes(t *testing.T) {
	dir, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	check(t, os.Symlink(dir, link))
	writeFile(t, dir, "tool")
	writeFile(t, dir, "data", "inner", "tool")
	options := contained(t)
	options.Shown = []string{dir, link}
	options.Hidden = []string{writeFile(t, dir, "token"), writeFile(t, dir, "data", "state.db"), filepath.Join(dir, "data"), filepath.Join(dir, "absent")}
	box := newBox(t, options)
	for _, shown := range options.Shown {
		c := sandbox.Command{Args: []string{shown + "/tool", shown + "/token", shown + "/data/state.db", shown + "/data/inner/tool"}}
		expect(t, box, c, readAll, "tool")
	}
}

func TestAShownPathInsideAHiddenFolderIsAllThatIsSeenOfIt(t *testing.T) {
	home := t.TempDir()
	files := []string{writeFile(t, home, "sdk", "compiler"), writeFile(t, home, ".netrc")}
	options := contained(t)
	options.Hidden = []string{home}
	expect(t, newBox(t, options), sandbox.Command{Shown: []string{filepath.Dir(files[0])}, Args: files}, readAll, "compiler")
}

func TestALentFolderIsSeenThoughItsParentIsHidden(t *testing.T) {
	data := t.TempDir()
	lent := filepath.Dir(writeFile(t, data, "objects", "pack"))
	options := contained(t)
	options.Hidden = []string{data}
	box := newBox(t, options)
	expect(t, box, sandbox.Command{Lent: lent, Args: []string{box.LentPath(lent) + "/pack"}}, readAll, "pack")
}

func TestACommandWritesOnlyInItsBox(t *testing.T) {
	shown, lent := t.TempDir(), t.TempDir()
	box := newBox(t, contained(t))
	given, err := box.Give("brief.md", []byte("text"))
	check(t, err)
	const writable = `for path in work "$HOME/home" "$TMPDIR/tmp" "$@"; do if touch "$path" 2>/dev/null; then basename "$path"; fi; done`
	c := sandbox.Command{Shown: []string{shown}, Lent: lent, Args: []string{shown + "/shown", box.LentPath(lent) + "/lent", given}}
	expect(t, box, c, writable, "work\nhome\ntmp")
	c.ReadOnly = true
	expect(t, box, c, writable, "home\ntmp")
}

func TestABoxKeepsItsFilesFromOneCommandToTheNext(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		box := newBox(t, options)
		given, err := box.Give("brief.md", []byte("given "))
		check(t, err)
		expect(t, box, sandbox.Command{Stdin: strings.NewReader("piped "), Network: true}, `cat >note; echo cached >"$HOME/cache"`, "")
		expect(t, box, sandbox.Command{Args: []string{given}}, `cat "$1" note "$HOME/cache"`, "given piped cached")
	})
}

func TestAProgramIsFoundOnTheBotsPathIfItIsShown(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "own-tool"), []byte("#!/bin/sh\n"), 0o700))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	box := newBox(t, contained(t))
	for _, network := range []bool{false, true} {
		c := sandbox.Command{Args: []string{"own-tool"}, Network: network}
		stderr := &sandbox.Tail{Limit: 200}
		c.Stderr = stderr
		if err := box.Run(t.Context(), c); err == nil || !strings.Contains(stderr.String(), "own-tool") {
			t.Errorf("a program that is not shown gave %v: %s", err, stderr)
		}
		c.Shown = []string{dir}
		check(t, box.Run(t.Context(), c))
	}
}

func TestAFailureKeepsItsExitCode(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		for _, network := range []bool{false, true} {
			_, err := shell(t, newBox(t, options), sandbox.Command{Network: network}, "exit 3")
			if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
				t.Errorf("with Network %t: got %v", network, err)
			}
		}
	})
}

func TestRelativePathsInTheOptionsWork(t *testing.T) {
	bubblewrap := testtool.Path(t, "bwrap")
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("bin", 0o700))
	check(t, os.Symlink(bubblewrap, "bin/bwrap"))
	for _, program := range []string{"bin/bwrap", ""} {
		expect(t, newBox(t, sandbox.Options{Bubblewrap: program, Dir: "boxes"}), sandbox.Command{}, `cd "$HOME"; echo home`, "home")
	}
}

func TestASandboxThatCannotWorkSaysWhy(t *testing.T) {
	for want, options := range map[string]sandbox.Options{
		"apt-get install bubblewrap":   {Bubblewrap: "no-such-bwrap"},
		"sandbox: none":                {Bubblewrap: "no-such-bwrap"},
		"unprivileged user namespaces": {Bubblewrap: "false"},
		"sandbox_paths: ":              {Bubblewrap: "true", Shown: []string{filepath.Join(t.TempDir(), "absent")}},
	} {
		options.Dir = t.TempDir()
		if _, err := sandbox.New(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want it to mention %q", err, want)
		}
	}
}

func TestClearRemovesBoxesWithReadOnlyFolders(t *testing.T) {
	dir := t.TempDir()
	s, err := sandbox.New(t.Context(), sandbox.Options{Dir: dir})
	check(t, err)
	box, err := s.NewBox()
	check(t, err)
	expect(t, box, sandbox.Command{}, "mkdir -p cache/module; touch cache/module/file; chmod -R a-w cache", "")
	check(t, s.Clear())
	if left, err := os.ReadDir(dir); !os.IsNotExist(err) {
		t.Errorf("left %v, %v", left, err)
	}
}
