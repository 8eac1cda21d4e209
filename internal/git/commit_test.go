package git_test

import (
	"testing"
	"time"

	"wavestack/internal/git"
)

func TestACommitReadsBackAsItWasWrittenAndKeepsItsID(t *testing.T) {
	f := newForge(t)
	other := f.commit("other", f.first, files{"c.txt": "c\n"})
	want, err := f.repo.Read(t.Context(), other)
	check(t, err)
	want.Parents, want.Message = []git.ID{f.first, other}, "feat: sell pears\n\n# Not a comment\nGröße"
	want.Author = git.Signature{Name: "Zoë", Email: "zoe@example.invalid", When: time.Date(2026, 3, 1, 9, 0, 0, 0, time.FixedZone("", -(3*60+30)*60))}
	id, err := f.repo.Write(t.Context(), want)
	check(t, err)
	got, err := f.repo.Read(t.Context(), id)
	check(t, err)
	equal(t, "the commit", got, want)

	again, err := f.borrow().Write(t.Context(), got)
	check(t, err)
	equal(t, "its ID in another repository", again, id)
}

func TestMergeJoinsChangesToOneFile(t *testing.T) {
	f := newForge(t)
	ours := f.commit("ours", f.first, files{"a.txt": "ONE\ntwo\nthree\nfour\n"})
	theirs := f.commit("theirs", f.first, files{"a.txt": "one\ntwo\nthree\nFOUR\n"})
	tree, conflicts, err := f.repo.Merge(t.Context(), ours, theirs)
	check(t, err)
	equal(t, "the conflicts", conflicts, nil)
	content, err := f.repo.ReadFile(t.Context(), tree, "a.txt", 100)
	check(t, err)
	equal(t, "the merged file", string(content), "ONE\ntwo\nthree\nFOUR\n")
}

func TestMergeNamesEachFileInConflictOnce(t *testing.T) {
	f := newForge(t)
	ours := f.commit("ours", f.first, files{"b.txt": "ours\n", "né w.txt": "ours\n", "fine.txt": "ours\n"})
	theirs := f.commit("theirs", f.first, files{"b.txt": "", "né w.txt": "theirs\n"})
	tree, conflicts, err := f.repo.Merge(t.Context(), ours, theirs)
	check(t, err)
	equal(t, "the conflicts", conflicts, []string{"b.txt", "né w.txt"})
	content, err := f.repo.ReadFile(t.Context(), tree, "né w.txt", 1000)
	check(t, err)
	equal(t, "the marked file", string(content), "<<<<<<< "+string(ours)+"\nours\n=======\ntheirs\n>>>>>>> "+string(theirs)+"\n")
}

func TestMergingAMissingCommitIsAnErrorAndNoConflict(t *testing.T) {
	f := newForge(t)
	for _, id := range []git.ID{unknown, ""} {
		if _, conflicts, err := f.repo.Merge(t.Context(), f.first, id); err == nil || conflicts != nil {
			t.Errorf("merging %q gave %q, %v", id, conflicts, err)
		}
	}
}

func TestAGraftAndWrittenTextsChangeOnlyTheirOwnPaths(t *testing.T) {
	f := newForge(t)
	from, err := f.repo.Snapshot(t.Context(), f.commit("other", f.first, files{"new/c.txt": "c\n", "d.txt": "d\n"}))
	check(t, err)
	grafted, err := f.repo.Graft(t.Context(), f.first, from, []string{"new/c.txt", "missing.txt"})
	check(t, err)
	tree, err := f.repo.TreeWithTexts(t.Context(), grafted, map[string]string{"a.txt": "anew\n"})
	check(t, err)
	changes, err := f.repo.Changes(t.Context(), f.first, tree)
	check(t, err)
	equal(t, "the changes", changes, []git.Change{{Path: "a.txt"}, {Path: "new/c.txt", Added: true}})
}
