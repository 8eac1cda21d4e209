package spec_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/spec"
)

func TestAPlaceholderInACriterionIsAGap(t *testing.T) {
	for _, criterion := range []string{
		"TBD",
		"Locks within tbd seconds",
		"Locks at dusk (TBC)",
		"The hour is to be decided",
		"T.B.D.",
		"{{outcome}}",
		"TODO",
		"todo: pick an hour",
		"TODO define the hour",
		"The hour is TODO",
		"Locks at ???",
		"Locks within XXX ms",
		"Locks at dusk (XXX)",
		"Error handling: todo",
		"The first status: TBD",
		"...",
		"AC-1: …",
		"The guest can ...",
		"[Describe the outcome]",
		"Locks at <insert hour>",
		"Criterion 1",
		"Locks\n  - at TBD",
	} {
		if gaps := spec.Read(opening + "- [ ] " + criterion).Gaps; len(gaps) != 1 {
			t.Errorf("gaps of %q = %v, want one", criterion, gaps)
		}
	}
}

func TestAnHonestUseOfAPlaceholderWordIsNoGap(t *testing.T) {
	for _, criterion := range []string{
		"The todo list shows ten rows",
		"Todo items sort by date",
		"Deleting a todo",
		"TODO comments are highlighted",
		"A card moves back to TODO",
		"No TODO remains",
		"TODO.md is removed",
		"An empty hour shows `TBD`",
		"An empty hour shows \"TBD\"",
		"Events marked TBD sort last",
		"The address has to be confirmed",
		"The button reads Saving...",
		"It counts 1, 2, ...",
		"Phones show as XXX-XXXX",
		"Phone numbers show as (XXX) XXX-XXXX",
		"It accepts XXX XXX XXX",
		"It accepts (XXX) 555-0100",
		"Hidden codes show as XXX",
		"New tasks default to status: todo",
		"New tasks get **state** = TODO",
		"It locks at ~~TBD~~ dusk",
		"It locks <!-- TODO: check -->",
		"It matches https://example.com/tbd",
		"[The guide](guide.md)",
		"It prints\n  ```\n  TODO\n  ```",
	} {
		if gaps := spec.Read(opening + "- " + criterion).Gaps; len(gaps) > 0 {
			t.Errorf("gaps of %q = %v, want none", criterion, gaps)
		}
	}
}

func TestGapsPointAtTheirLine(t *testing.T) {
	for _, c := range []struct {
		name, markdown string
		want           []int
	}{
		{"an empty spec", " \n", []int{1}},
		{"only a template's comment", "<!-- Describe it -->", []int{1}},
		{"no criteria", "Lock the doors.", nil},
		{"a placeholder outside the criteria", "The colour is TBD.", nil},
		{"a wrapped line", opening + "- Locks\n  at TBD", []int{4}},
		{"an indented list", opening + "    - Locks\n\n    - TBD\n\nNEEDS CLARIFICATION", []int{5, 7}},
		{"a table cell", opening + "a|b\n-|-\nDusk|...", []int{5}},
		{"fenced Gherkin", opening + "```gherkin\nScenario: Dusk\n  Then TBD\n```", []int{5}},
		{"markers anywhere", "# Doors [NEEDS CLARIFICATION]\n\nOne\ntwo [needs clarification: which?]\n> NEEDS CLARIFICATION", []int{1, 4, 5}},
		{"markers in code and comments", "`[NEEDS CLARIFICATION]` <!-- [NEEDS CLARIFICATION] -->\n```\n[NEEDS CLARIFICATION]\n```", nil},
		{"a checklist about markers", "- [x] Every [NEEDS CLARIFICATION] is settled\n- [ ] Remove [NEEDS CLARIFICATION] markers", nil},
		{"a ticked question", "- [x] Locks [NEEDS CLARIFICATION: when?]", []int{1}},
		{"a list that may hold criteria", "Acceptance criteria:\n- Locks\n\nAdmins:\n- Unlock", []int{4}},
		{"a list after a remark", "**Acceptance criteria**\n- Locks\n\n**Note:** at night.\n\n- Dims", []int{4}},
		{"a list under a known name", "Acceptance criteria:\n- Locks\n\nNotes:\n- Soon", nil},
		{"a list under a title of the same kind", "**Acceptance criteria**\n- Locks\n\n**Rollout**\n- Monday", nil},
		{"a group under a heading", opening + "- Locks\n\nAdmins:\n- Unlock", nil},
		{"plain English", "The manual needs clarification.", nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []int
			for _, gap := range spec.Read(c.markdown).Gaps {
				got = append(got, gap.Line)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("lines of gaps (-want +got):\n%s", diff)
			}
		})
	}
}
