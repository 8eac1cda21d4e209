package spec_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/spec"
)

func TestBlockersAreFoundInlineAndInSections(t *testing.T) {
	for _, c := range []struct {
		markdown string
		want     []int64
	}{
		{"Blocked by #7", []int64{7}},
		{"**Depends on:** #7, #8, and #9", []int64{7, 8, 9}},
		{"_Blocked by #7_", []int64{7}},
		{"Blocked by: #7 #8", []int64{7, 8}},
		{"This is blocked\nby issue #7 and\n#8.", []int64{7, 8}},
		{"It depends on the new lock from #7.", []int64{7}},
		{"Depends on the lock (#7) and the lamp (#8)", []int64{7, 8}},
		{"Blocked by #7 (lock, see #2) and #8 (lamp)", []int64{7, 8}},
		{"Waiting on PR #7. Requires #8.", []int64{7, 8}},
		{"We can't start until #7 lands.", []int64{7}},
		{"Blocked by #7. Depends on #7.", []int64{7}},
		{"Blocked by #7. See also #2.", []int64{7}},
		{"Blocked by #7\n\n#2 has the history", []int64{7}},
		{"part of #2\ndepends on #7", []int64{7}},
		{"Parent: #2 Depends on #7", []int64{7}},
		{"Split off in #2, blocked by #7", []int64{7}},
		{"Parent #2 blocked by #7", []int64{7}},
		{"The follow-up to #2 depends on #7", []int64{7}},
		{"This issue #2 is blocked by #7", []int64{7}},
		{"Blocked by #7, which depends on #2", []int64{7}},
		{"The export needs #412", []int64{412}},
		{"Requires #333. This also needs #444. The border needs PR #555.", []int64{333, 444, 555}},
		{"The border is blocked by #333", []int64{333}},
		{"Pick a colour. Blocked by #333", []int64{333}},
		{"Depends: #7", []int64{7}},
		{"Blocked by #7, blocks #2", []int64{7}},
		{"Blocked by #7, which came from #2", []int64{7}},
		{"Blocked by #7\nRelated: #2", []int64{7}},
		{"Blocked by ~~#2~~ #7", []int64{7}},
		{"Blocked by ~~#2~~, #7", []int64{7}},
		{"Not blocked by #2, but blocked by #7", []int64{7}},
		{"It is not ready and depends on #7", []int64{7}},
		{"| Key | Value |\n|-|-|\n| Blocked by | #7 |", []int64{7}},
		{"> [!NOTE]\n> Blocked by #7", []int64{7}},
		{"## Blocked by #7", []int64{7}},
		{"## ⛔ Blocked by\n\n#7\n#8\n\nThe story is in #2.", []int64{7, 8}},
		{"## Dependencies\n- [ ] Fit the lock (#7)\n- #8: split from #2\n- Related to #3\n- Blocks:\n  - #4", []int64{7, 8}},
		{"## Dependencies\n**Blocked by:** #7\n**Blocks:** #2", []int64{7}},
		{"## Dependencies\nThese come first:\n- #7\n## Notes\n- #2", []int64{7}},
		{"## Blocked by\nTwo things must land.\n\n- #7\n- #8", []int64{7, 8}},
		{"This work depends on:\n- #7\n- #8\n\nMore reading.\n- #2", []int64{7, 8}},
		{"- Blocked by:\n  - #7\n- Parent: #2", []int64{7}},
	} {
		if diff := cmp.Diff(c.want, spec.Read(c.markdown).BlockedBy); diff != "" {
			t.Errorf("blockers of %q (-want +got):\n%s", c.markdown, diff)
		}
	}
}

func TestOtherReferencesAreNoBlockers(t *testing.T) {
	for _, markdown := range []string{
		"Blocks #2",
		"# Dependencies: bump the linter\nAsked for in #2",
		"Unblocked by #2",
		"This is **not** blocked by #2",
		"It isn't currently blocked by #2",
		"It no longer depends on #2",
		"It doesn’t depend on #2",
		"Was blocked by #2",
		"#3 depends on #2",
		"The follow-up in #15 depends on #14",
		"Issue #20 is blocked by #21",
		"Issue #20 is blocked by:\n- #21",
		"Note that **acme/locks#20** also requires #21",
		"[The alarm](https://github.com/acme/locks/issues/20) is still waiting for #21",
		"The border needs #333",
		"The link needs #336699",
		"The link needs #008000",
		"The badge colour depends on the state: #888 when idle",
		"~~Blocked by #2~~",
		"`blocked by #2`",
		"```\nblocked by #2\n```",
		"<!-- Blocked by #2 -->",
		"Brightness depends on the hour. Reported in #2.",
		"Brightness depends on the hour (see #2)",
		"Brightness depends on the hour, unlike #2",
		"It needs more care than #2",
		"Blocked by: none, split from #2",
		"## Blocked by\nNothing (continues #2)",
		"## Blocked by\nN/A, after #2",
		"## Blocked by\n- ~~#2~~",
		"Not blocked by:\n- #2",
		"## Out of scope\n- Alarms (depends on #2)",
		"Depends on #2a2a2a",
		"Blocked by #99999999999999999999",
	} {
		if doc := spec.Read(markdown); len(doc.BlockedBy)+len(doc.BlockedByRefs) > 0 {
			t.Errorf("%q is blocked by %v %v", markdown, doc.BlockedBy, doc.BlockedByRefs)
		}
	}
}

func TestBlockersWithARepositoryAreKeptApart(t *testing.T) {
	doc := spec.Read("Blocked by acme/locks.go#7, Acme/Locks.go#7, [#8](https://github.com/acme/lamps/pull/8/files) " +
		"and <https://example.com:3000/git/acme/doors/issues/9#issuecomment-4>.")
	want := []spec.Ref{
		{Repo: "acme/locks.go", Number: 7},
		{Host: "github.com", Repo: "acme/lamps", Number: 8},
		{Host: "example.com:3000", Repo: "acme/doors", Number: 9},
	}
	if diff := cmp.Diff(want, doc.BlockedByRefs); diff != "" {
		t.Errorf("BlockedByRefs (-want +got):\n%s", diff)
	}
	if len(doc.BlockedBy) > 0 {
		t.Errorf("BlockedBy = %v, want none", doc.BlockedBy)
	}
}
