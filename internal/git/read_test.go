package git_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/internal/git"
)

const unknown git.ID = "1234567890123456789012345678901234567890"

func TestHistoryIsReadOldestFirst(t *testing.T) {
	f := newForge(t)
	second := f.child(f.first, "Second")
	third := f.child(second, "Third")
	commits, err := f.repo.Commits(t.Context(), third, f.first)
	check(t, err)
	equal(t, "the commits", commits, []git.ID{second, third})
	for ancestor, want := range map[git.ID]bool{f.first: true, second: true, third: false, unknown: false} {
		got, err := f.repo.Contains(t.Context(), second, ancestor)
		check(t, err)
		equal(t, "contains "+ancestor.Short(), got, want)
	}
	if _, err := f.repo.Contains(t.Context(), unknown, f.first); err == nil {
		t.Error("the history of a missing commit was read")
	}
}

func TestReadFileReadsOnlyARegularFileWithinTheLimit(t *testing.T) {
	f := newForge(t)
	check(t, os.Symlink("b.txt", filepath.Join(f.dir, "link")))
	commit := f.commit("main", f.first, files{"docs/the spec.md": " spec \n"})
	content, err := f.repo.ReadFile(t.Context(), commit, "docs/the spec.md", 7)
	check(t, err)
	equal(t, "the content", string(content), " spec \n")

	for _, path := range []string{"absent", "link", "docs", "docs/", "docs/.", "*.txt", ".", "", "../b.txt", "/b.txt"} {
		if content, err := f.repo.ReadFile(t.Context(), commit, path, 100); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%q gave %q, %v", path, content, err)
		}
	}
	_, err = f.repo.ReadFile(t.Context(), commit, "docs/the spec.md", 6)
	if _, tooLarge := errors.AsType[*git.TooLargeError](err); !tooLarge {
		t.Errorf("past the limit: %v", err)
	}
	names, err := f.repo.TopLevel(t.Context(), commit)
	check(t, err)
	equal(t, "the top level", names, []string{"a.txt", "b.txt", "docs", "link"})
}

func TestARenameIsTwoChangesAndNoLines(t *testing.T) {
	f := newForge(t)
	commit := f.commit("main", f.first, files{"a.txt": "", "né/w.txt": "one\ntwo\nthree\nfour\n", "b.txt": "B\nC\n", "logo.png": "\x00\x01"})
	changes, err := f.repo.Changes(t.Context(), f.first, commit)
	check(t, err)
	equal(t, "the changes", changes, []git.Change{
		{Path: "a.txt", Deleted: true}, {Path: "b.txt"}, {Path: "logo.png", Added: true}, {Path: "né/w.txt", Added: true},
	})
	lines, err := f.repo.ChangedLines(t.Context(), f.first, commit)
	check(t, err)
	equal(t, "the changed lines", lines, 3)
	patch, err := f.repo.Patch(t.Context(), f.first, commit)
	check(t, err)
	if !strings.Contains(string(patch), "-b\n+B\n+C\n") || !strings.Contains(string(patch), "GIT binary patch") {
		t.Errorf("the patch is:\n%s", patch)
	}
}

func TestAttributesComeFromTheNamedCommit(t *testing.T) {
	f := newForge(t)
	marked := f.commit("main", f.first, files{"api/.gitattributes": "*.pb.go linguist-generated\n"})
	for commit, want := range map[git.ID]string{marked: "set", f.first: "unspecified"} {
		values, err := f.repo.Attribute(t.Context(), commit, "linguist-generated", []string{"api/new.pb.go", "a.txt"})
		check(t, err)
		equal(t, "the values", values, files{"api/new.pb.go": want, "a.txt": "unspecified"})
	}
}
