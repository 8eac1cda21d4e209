package git_test

import (
	"testing"

	"wavestack/internal/git"
)

func (f *forge) apply(from, to, onto git.ID, known ...git.ID) git.Applied {
	f.t.Helper()
	applied, err := f.repo.Apply(f.t.Context(), from, to, onto, known...)
	check(f.t, err)
	return applied
}

func (f *forge) tree(commit git.ID) git.ID {
	return git.ID(f.git("rev-parse", string(commit)+"^{tree}"))
}

// The lower layer has been squashed onto the trunk:
//
//	first ── lower ── upper
//	    └─── squashed
func TestApplyReplaysOnlyALayersOwnChangeAfterASquash(t *testing.T) {
	f := newForge(t)
	lower := f.commit("L1", f.first, files{"c.txt": "lower\n"})
	upper := f.commit("L2", lower, files{"c.txt": "upper\n"})
	squashed := f.commit("main", f.first, files{"c.txt": "lower\n", "d.txt": "d\n"})
	want := f.commit("want", squashed, files{"c.txt": "upper\n"})
	equal(t, "the replay", f.apply(lower, upper, squashed), git.Applied{Tree: f.tree(want)})
	equal(t, "a second replay", f.apply(lower, upper, want), git.Applied{Tree: f.tree(want), Nothing: true})

	rewritten := f.commit("main", squashed, files{"c.txt": "other\n"})
	equal(t, "the conflicts", f.apply(lower, upper, rewritten).Conflicts, []string{"c.txt"})
}

// A person has merged the trunk into a layer, and the trunk has moved on:
//
//	first ── layer ── updated
//	    └─── old ───────┘
//	          └────── trunk
func TestApplyLeavesOutWhatALayerMergedFromTheTrunk(t *testing.T) {
	f := newForge(t)
	old := f.commit("main", f.first, files{"b.txt": "old\n"})
	trunk := f.commit("main", old, files{"b.txt": "new\n"})
	f.commit("L1", f.first, files{"c.txt": "c\n"})
	f.git("merge", "--quiet", "--no-edit", string(old))
	f.git("branch", "--force", "L1")
	updated := f.fetch()["L1"]
	want := f.commit("want", trunk, files{"c.txt": "c\n"})
	equal(t, "the replay", f.apply(f.first, updated, trunk, trunk), git.Applied{Tree: f.tree(want)})
}

func TestMergeBasesAreWhereHistoriesPart(t *testing.T) {
	f := newForge(t)
	layer := f.commit("L1", f.first, files{"c.txt": "c\n"})
	trunk := f.commit("main", f.first, files{"d.txt": "d\n"})
	f.git("checkout", "--quiet", "--orphan", "unrelated")
	unrelated := f.commit("unrelated", "", files{"e.txt": "e\n"})
	for other, want := range map[git.ID][]git.ID{layer: {f.first}, unrelated: nil} {
		bases, err := f.repo.MergeBases(t.Context(), trunk, other)
		check(t, err)
		equal(t, "the merge bases", bases, want)
	}
}
