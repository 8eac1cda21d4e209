package spec_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/spec"
)

const nightMode = `---
status: draft
---
# Night mode

The house should look after itself once everyone is asleep, so that nobody has
to walk through the rooms. It uses the ` + "`schedule`" + ` table. Blocked by #7.

## Acceptance criteria

- [ ] The doors lock at the hour
      that the owner chose.
- [ ] The lights dim:
  - to TBD in the hall

## Out of scope

Alarms, cameras and anything else that needs a contract with a security firm.
`

func TestReadReportsEverythingWithItsLine(t *testing.T) {
	want := spec.Document{
		Title: "Night mode",
		Criteria: []spec.Criterion{
			{ID: "AC-1", Text: "The doors lock at the hour that the owner chose.", Line: 11},
			{ID: "AC-2", Text: "The lights dim:\n- to TBD in the hall", Line: 13},
		},
		BlockedBy: []int64{7},
		Gaps: []spec.Gap{{
			Line:    14,
			Message: `AC-2 holds the placeholder "TBD": replace it with what must be true, or put it in backticks if it is meant literally`,
		}},
	}
	if diff := cmp.Diff(want, spec.Read(nightMode)); diff != "" {
		t.Errorf("Read (-want +got):\n%s", diff)
	}
}

func TestEmptyListsAreNotNullInJSON(t *testing.T) {
	got, err := json.Marshal(spec.Read("## Lock the doors"))
	if err != nil {
		t.Fatal(err)
	}
	if want := `{"title":"","criteria":[],"blocked_by":[],"gaps":[]}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHowASpecWasSavedChangesNothing(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n", "\n\n", "\n  ", "\n    ", "\n- ", "\n1. ", "\n> ", "\n# ", "\n### ", "\n---\n", "\n```", "\n-|-\n",
		opening, "Acceptance criteria", "Blocked by", "Notes", "Scenario: ", "Given ", "Then ", "AC-1: ", "Doors lock", "é",
		"[ ] ", "**", "`", "~~", ":", " | ", " #7", " TBD", "...", "[NEEDS CLARIFICATION]", "<!--", "-->", "<summary>", "</details>",
	}
	ways := map[string]*strings.Replacer{
		"CRLF":                strings.NewReplacer("\n", "\r\n"),
		"CR":                  strings.NewReplacer("\n", "\r"),
		"trailing spaces":     strings.NewReplacer("\n", "  \n"),
		"non-breaking spaces": strings.NewReplacer(" ", "\u00a0"),
		"tabs":                strings.NewReplacer("\n    ", "\n\t", "Doors lock", "Doors\tlock"),
		"terminal codes":      strings.NewReplacer("\n", "\x1b[0m\x00\n\x1b[1;32m"),
		"bullets":             strings.NewReplacer("\n- Doors", "\n•\tDoors"),
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		var b strings.Builder
		for range random.IntN(40) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		want := spec.Read(b.String())
		for name, way := range ways {
			if diff := cmp.Diff(want, spec.Read("\ufeff"+way.Replace(b.String()))); diff != "" {
				t.Fatalf("%q with a byte-order mark and %s (-want +got):\n%s", b.String(), name, diff)
			}
		}
	}
}

func TestNestingBeyondAllUseStaysText(t *testing.T) {
	got := spec.Read(opening + strings.Repeat("- ", 1000) + "Doors lock\n- Lights dim").Criteria
	if len(got) != 2 || !strings.HasSuffix(got[0].Text, "- - Doors lock") || got[1].Text != "Lights dim" {
		t.Errorf("criteria = %v, want the inner markers as text, and then the next item", got)
	}
}

func TestASpecCommentIsKnownByItsHeading(t *testing.T) {
	for comment, want := range map[string]bool{
		"# Spec":                               true,
		"\n## 📋 Spec: night mode":              true,
		"Specification\n===":                   true,
		"<!-- draft -->\n## **SPEC** (v2)":     true,
		"## Spec v2 - night mode":              true,
		"Triaged today.\n\n### Agent brief":    true,
		"":                                     false,
		"Spec":                                 false,
		"# Special case":                       false,
		"# Spec review notes":                  false,
		"# Spec-driven work":                   false,
		"I read it.\n\n# Spec":                 false,
		"> # Spec\n> ## Agent Brief\n\nAgreed": false,
		"```\n## Agent Brief\n```":             false,
		"## Agent briefing":                    false,
	} {
		if got := spec.IsSpecComment(comment); got != want {
			t.Errorf("IsSpecComment(%q) = %t, want %t", comment, got, want)
		}
	}
}

func TestAnUnderlineBelowATableMakesNoTitleOfTheTextAboveIt(t *testing.T) {
	if got := spec.Read("Prices\na|b\n-|-\n===").Title; got != "" {
		t.Errorf("the title is %q", got)
	}
}

func BenchmarkReadOneMegabyte(b *testing.B) {
	for _, c := range []struct{ name, piece string }{
		{"specs", nightMode},
		{"criteria", "- [ ] The doors lock at the hour that the owner chose.\n"},
		{"one paragraph", "the doors lock at the hour that the owner chose and\n"},
		{"nested quotations", "> "},
		{"nested lists", "- "},
		{"unclosed quotation marks", "the “ todo <insert "},
		{"unclosed spans", "the doors <!-- lock at [the hour](that <s> the owner chose\n"},
	} {
		markdown := opening + strings.Repeat(c.piece, 1<<20/len(c.piece))
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(markdown)))
			for b.Loop() {
				spec.Read(markdown)
			}
		})
	}
}
