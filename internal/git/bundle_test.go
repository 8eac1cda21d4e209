package git_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"wavestack/internal/git"
)

func TestABundleCarriesUnpublishedWorkToAnotherRepository(t *testing.T) {
	f, ctx := newForge(t), t.Context()
	tip := f.child(f.child(f.first, "One"), "Two")
	other := f.borrow()
	equal(t, "seen elsewhere before", other.Has(ctx, tip), false)

	bundle, err := f.repo.Bundle(ctx, tip, f.first)
	check(t, err)
	for range 2 {
		got, err := other.Unbundle(ctx, bundle)
		check(t, err)
		equal(t, "the tip", got, tip)
	}
	commits, err := other.Commits(ctx, tip, f.first)
	check(t, err)
	equal(t, "the number of commits", len(commits), 2)
	equal(t, "seen through the mirror", f.borrow().Has(ctx, tip), false)
}

func TestPublishedWorkGivesNoBundle(t *testing.T) {
	f := newForge(t)
	bundle, err := f.repo.Bundle(t.Context(), f.first, f.child(f.first, "Later"))
	if bundle != nil || err != nil {
		t.Errorf("got %q, %v", bundle, err)
	}
}

// bundleOf packs commits with plain git, as a sandbox does.
func (f *forge) bundleOf(tip, base git.ID) []byte {
	f.t.Helper()
	file := filepath.Join(f.t.TempDir(), "bundle")
	f.git("update-ref", "refs/work", string(tip))
	f.git("bundle", "create", file, "refs/work", "^"+string(base))
	bundle, err := os.ReadFile(file)
	check(f.t, err)
	return bundle
}

// unfetched commits a file that the mirror does not get.
func (f *forge) unfetched(name string) git.ID {
	f.t.Helper()
	check(f.t, os.WriteFile(filepath.Join(f.dir, name), []byte(name), 0o600))
	f.git("add", name)
	f.git("commit", "--quiet", "--message", "Add "+name)
	return git.ID(f.git("rev-parse", "HEAD"))
}

func TestOnlyASoundBundleIsTaken(t *testing.T) {
	f := newForge(t)
	one, two := f.unfetched("one"), f.unfetched("two")
	sound := f.bundleOf(two, f.first)

	// Git's own commands will not write a path called .git, so the tree is put together by hand.
	tree := filepath.Join(t.TempDir(), "tree")
	check(t, os.WriteFile(tree, append([]byte("40000 .git\x00"), emptyTree...), 0o600))
	f.git("hash-object", "-t", "tree", "-w", os.DevNull)
	intoGitDir := f.git("commit-tree", "-p", string(f.first), "-m", "Bad", f.git("hash-object", "-t", "tree", "-w", "--literally", tree))

	for name, bundle := range map[string][]byte{
		"empty":                  nil,
		"cut short":              sound[:len(sound)-30],
		"without its base":       f.bundleOf(two, one),
		"naming a tip not in it": bytes.Replace(sound, []byte(two), []byte(unknown), 1),
		"writing into .git":      f.bundleOf(git.ID(intoGitDir), f.first),
	} {
		if tip, err := f.borrow().Unbundle(t.Context(), bundle); err == nil {
			t.Errorf("a bundle %s gave %s", name, tip)
		}
	}
	tip, err := f.repo.Unbundle(t.Context(), sound)
	check(t, err)
	equal(t, "the tip of the sound one", tip, two)
}

const emptyTree = "\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04"
