package spec_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/spec"
)

const opening = "## Acceptance criteria\n\n"

type criteriaCase struct {
	name, markdown string
	want           []string
}

func testCriteria(t *testing.T, cases []criteriaCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, criterion := range spec.Read(c.markdown).Criteria {
				got = append(got, criterion.Text)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("criteria of %q (-want +got):\n%s", c.markdown, diff)
			}
		})
	}
}

func TestEachItemRowOrParagraphIsOneCriterion(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"checkboxes",
			opening + "- [ ] Doors lock\n- [X] Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"numbers",
			opening + "1) Doors lock\n\n2) Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"checkboxes without bullets",
			opening + "[ ] Doors lock\n[x] Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"ticks",
			opening + "✅ Doors lock\n✅ Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"letters",
			opening + "a) Doors lock\nb) Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"items indented under a label",
			"Acceptance criteria:\n\t• Doors lock\n\t• Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"paragraphs",
			opening + "Doors\nlock\n\nLights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a paragraph with its code",
			opening + "It prints:\n\n```\nok\n```",
			[]string{"It prints:\n```\nok\n```"},
		},
		{
			"text beside the label",
			"**Done when:** Doors lock\n\n**Owner:** Ada",
			[]string{"Doors lock"},
		},
		{
			"labelled lines",
			opening + "AC-1: Doors lock\n**AC2** Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"labelled items outside a section",
			"## Behaviour\n- **AC-7:** Doors lock\n- [AC-9] Lights dim\n- Other",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"labelled headings",
			opening + "### AC-1: Doors lock\nAt night.\n\n- front\n### AC-2: Lights dim\n## Notes\nNo",
			[]string{"Doors lock\nAt night.\n- front", "Lights dim"},
		},
		{
			"a label inside bold",
			opening + "**AC-1: Doors lock**\nAt night.\n\n**AC-2: Lights dim**",
			[]string{"**Doors lock**\nAt night.", "**Lights dim**"},
		},
		{
			"rows",
			opening + "| # | Case | Result | Done |\n|-|-|-|-|\n| 1 | Night | `a \\| b` | [ ] |",
			[]string{"Night | `a \\| b`"},
		},
		{
			"nested items",
			opening + "1. Doors *lock*\n   at night\n   - [ ] front\n     1. twice\n2. Lights dim",
			[]string{"Doors *lock* at night\n- [ ] front\n  1. twice", "Lights dim"},
		},
		{
			"nested code and a table",
			opening + "- Logs\n  ```sh\n  a\n    b\n  ```\n  x | y\n  --|--\n  1 | 2",
			[]string{"Logs\n```sh\na\n  b\n```\n| x | y |\n|---|---|\n| 1 | 2 |"},
		},
		{
			"a wrap that looks like a label",
			opening + "- Doors lock on these\ndays:\n  - Monday\n- The page shows its\n  summary",
			[]string{"Doors lock on these days:\n- Monday", "The page shows its summary"},
		},
		{
			"bold that opens an item",
			opening + "- **Notes:** are saved\n- **Tasks**\n  - sort",
			[]string{"**Notes:** are saved", "**Tasks**\n- sort"},
		},
	})
}

func TestAListIsReadWhateverItsMarkers(t *testing.T) {
	var cases []criteriaCase
	for _, marker := range []string{
		"* ", "+ [x] ", "-\t", "-\u2003", "-", "-[ ] ", "- [~] ", `\- `, `- \[ \] `, "1.", `1\. `, "(1) ", "a. ", "① ",
		"– ", "→ ", "· ", "\uf0b7\t", "    - ", "\t1. ", "\t\t* ", "<li>",
	} {
		markdown := opening + marker + "Doors lock\n" + marker + "Lights dim"
		cases = append(cases, criteriaCase{marker, markdown, []string{"Doors lock", "Lights dim"}})
	}
	testCriteria(t, cases)
}

func TestAListIsReadAsItsAuthorMeantIt(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"bullets two spaces under a number",
			opening + "1. Doors lock\n  - front\n  - back\n2. Lights dim",
			[]string{"Doors lock\n- front\n- back", "Lights dim"},
		},
		{
			"an indented list with nesting",
			opening + "\t- Doors lock\n\t\t- front\n\n\t- Lights dim",
			[]string{"Doors lock\n- front", "Lights dim"},
		},
		{
			"indented output that looks like a list",
			opening + "It prints:\n\n    - locked",
			[]string{"It prints:\n```\n- locked\n```"},
		},
		{
			"HTML",
			opening + "<ul>\n  <li>Doors lock</li>\n  <li>Lights dim</li>\n</ul>",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a wrap before a flag or a number",
			opening + "- Locks with\n-v in\n1.5 seconds",
			[]string{"Locks with -v in 1.5 seconds"},
		},
	})
}

func TestTextAroundCriteriaIsNoCriterion(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"an introduction and a remark",
			opening + "All of these hold.\n\n- Doors lock\n- Lights dim\n\nThanks!",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a note before the list",
			opening + "Note: on Linux.\n- Doors lock\n- Lights dim\n",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"an example between items",
			opening + "- Doors lock\n\nExample:\n```\nlock\n```\n- Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"tasks",
			"## Tasks\n- [ ] Buy a lock",
			nil,
		},
		{
			"references to criteria",
			opening + "- Doors lock\n- Lights dim\n## Coverage\n- AC-1: TestLock",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"no response",
			opening + "_No response_",
			nil,
		},
		{
			"an empty checkbox",
			opening + "- [ ]\n- Doors lock\n- Lights dim\n",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a withdrawn item",
			opening + "- ~~Alarm rings~~\n- Doors lock\n- Lights dim\n",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"comments",
			opening + "<!--\n- Alarm rings\n\n## Notes\n-->\n- Doors lock <!-- why -->\n- Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a quotation",
			"> ## Acceptance criteria\n> - Alarm rings\n\n## Acceptance criteria\n\n> - Bell rings\n\n- Doors lock\n- Lights dim\n",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"example code",
			opening + "- Doors lock\n- Lights dim\n\n```md\n- Alarm rings\n```",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"an example of Gherkin",
			"## Example\n```gherkin\nScenario: Dusk\n  Then it glows\n```",
			nil,
		},
		{
			"a scenario that is only a story",
			"Scenario: a guest arrives late.",
			nil,
		},
		{
			"front matter",
			"---\nacceptance:\n- Alarm rings\n---\n## Acceptance criteria\n\n- Doors lock\n- Lights dim\n",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a blocker",
			opening + "Doors lock\n\nBlocked by #3",
			[]string{"Doors lock"},
		},
	})
}
