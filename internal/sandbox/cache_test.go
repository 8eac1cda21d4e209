package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"wavestack/internal/sandbox"
)

// shelf is a sandbox with one cache.
type shelf struct {
	*sandbox.Sandbox
	t   *testing.T
	dir string
}

// withEachCopy runs a test with overlays, with a bubblewrap that is too old for them, and with none.
func withEachCopy(t *testing.T, test func(*testing.T, shelf)) {
	t.Helper()
	current := contained(t).Bubblewrap
	old := filepath.Join(t.TempDir(), "bwrap")
	check(t, os.WriteFile(old, []byte("#!/bin/sh\ncase $* in *--overlay*) exit 1; esac\nexec '"+current+`' "$@"`), 0o700))
	for name, program := range map[string]string{"current": current, "old": old, "uncontained": ""} {
		t.Run(name, func(t *testing.T) {
			s, err := sandbox.New(t.Context(), sandbox.Options{Bubblewrap: program, Dir: t.TempDir()})
			check(t, err)
			test(t, shelf{s, t, filepath.Join(t.TempDir(), "cache")})
		})
	}
}

func (s shelf) box() *sandbox.Box {
	box, err := s.NewBox()
	check(s.t, err)
	s.t.Cleanup(box.Remove)
	return box
}

// do runs a script in the folder of one package manager's cache.
func (s shelf) do(box *sandbox.Box, saveAs, script, want string) {
	s.t.Helper()
	expect(s.t, box, sandbox.Command{Cache: sandbox.Cache{Dir: s.dir, SaveAs: saveAs}}, `mkdir -p "$GOMODCACHE"; cd "$GOMODCACHE"; `+script, want)
}

func TestOnlyASavingCommandChangesWhatOtherBoxesSee(t *testing.T) {
	withEachCopy(t, func(_ *testing.T, s shelf) {
		trunk, task := s.box(), s.box()
		s.do(trunk, "one", "echo good >a; echo good >b", "")
		s.do(trunk, "", "cat a; echo tests >a", "good")
		s.do(task, "", "cat a; echo bad >a; rm b; echo bad >c", "good")
		s.do(task, "two", "echo $(ls; cat a)", "a c bad") // too late to be saved
		s.do(s.box(), "", "echo $(ls; cat a)", "a b good")
	})
}

func TestAnEditionGrowsFromTheLastAndIsSavedOnce(t *testing.T) {
	withEachCopy(t, func(_ *testing.T, s shelf) {
		s.do(s.box(), "one", "touch a", "")
		s.do(s.box(), "two", "touch b", "")
		s.do(s.box(), "two", "touch c", "")
		s.do(s.box(), "", "echo $(ls)", "a b")
	})
}

func TestAFailedCommandSavesNothing(t *testing.T) {
	withEachCopy(t, func(t *testing.T, s shelf) {
		if _, err := shell(t, s.box(), sandbox.Command{Cache: sandbox.Cache{Dir: s.dir, SaveAs: "one"}}, `mkdir -p "$GOMODCACHE/half"; false`); err == nil {
			t.Fatal("the command passed")
		}
		s.do(s.box(), "", "ls", "")
	})
}

func TestABoxKeepsItsEditionUntilItIsRemoved(t *testing.T) {
	withEachCopy(t, func(t *testing.T, s shelf) {
		s.do(s.box(), "one", "echo one >a", "")
		reader := s.box()
		s.do(reader, "", "true", "")
		s.do(s.box(), "two", "echo two >a", "")
		s.do(reader, "", "cat a", "one")
		reader.Remove()
		if left, err := os.ReadDir(s.dir); err != nil || len(left) != 1 {
			t.Errorf("the editions are %v, %v", left, err)
		}
	})
}

func TestBoxesThatSaveAndReadAtOnceSeeWholeEditions(t *testing.T) {
	withEachCopy(t, func(_ *testing.T, s shelf) {
		s.do(s.box(), "first", "echo 0 >a; echo 0 >b", "")
		var group sync.WaitGroup
		for i := range 6 {
			writer, reader := s.box(), s.box()
			group.Go(func() { s.do(writer, fmt.Sprint(i), fmt.Sprintf("cmp a b; echo %d >a; echo %[1]d >b", i), "") })
			group.Go(func() { s.do(reader, "", "cmp a b", ""); reader.Remove() })
		}
		group.Wait()
	})
}
