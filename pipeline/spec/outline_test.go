package spec_test

import "testing"

const twoItems = "\n- Doors lock\n- Lights dim\n"

func TestManyTitlesOpenACriteriaSection(t *testing.T) {
	var cases []criteriaCase
	for _, title := range []string{
		"# ACCEPTANCE CRITERIA",
		"### 3.2 Acceptance Criteria (MVP)",
		"## 🎯 Success criteria *(mandatory)*",
		"## :dart: Done when…",
		"## ✔️ **Acceptance criteria:**",
		"## Acceptance criteria for the beta",
		"## Testing & Acceptance Criteria",
		"## Story 2: Functional acceptance criteria",
		"##Acceptance criteria",
		"Acceptance criteria\n---",
		"Some words first.\nDefinition of Done\n===",
		"**Acceptance criteria**",
		"__Acceptance criteria__ (draft):",
		"✅ **Acceptance criteria**",
		"Some words first.\nAcceptance criteria:",
		"Acceptance Criteria",
		"AC:",
		"## Acceptance criteria {#done}",
		"The acceptance criteria are:",
		"This is done when:",
		"<details><summary><b>Acceptance criteria</b></summary>",
		"<h2>Acceptance criteria</h2>",
		"## Critères d’acceptation :",
		"## Criterios de aceptación",
		"## Критерии приёмки",
		"验收标准：",
		"## 완료 조건 (Definition of Done)",
	} {
		cases = append(cases, criteriaCase{title, title + twoItems, []string{"Doors lock", "Lights dim"}})
	}
	testCriteria(t, cases)
}

func TestOtherTitlesOpenNoCriteriaSection(t *testing.T) {
	var cases []criteriaCase
	for _, title := range []string{
		"# Parse acceptance criteria faster",
		"## Search criteria",
		"## Tasks (AC 1, 2)",
		"## Review & Acceptance Checklist",
		"## Non-acceptance criteria",
		"## Requirements",
		"- [x] I wrote acceptance criteria:",
	} {
		cases = append(cases, criteriaCase{title, title + twoItems, nil})
	}
	testCriteria(t, cases)
}

func TestASectionHoldsItsGroupsAndNothingAfterThem(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"sub-headings",
			opening + "Both parts count.\n### Hall\n- Doors lock\n### Den\nLights dim\n## Rollout\n- Monday",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"bold groups",
			opening + "**Hall**\n- Doors lock\n**Den:**\n- Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"bold groups under a bold label",
			"**Acceptance criteria**\n\n**Hall**\n- Doors lock\n\n**Den**\n- Lights dim\n\n**Tasks**\n- Wire",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a sub-heading of another topic",
			opening + "- Doors lock\n### Out of scope\n- Alarm\n### Den\n- Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a label right after an item",
			"**Acceptance criteria:**\n- Doors lock\n- Lights dim\n**Rollout:**\n- Monday",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a plain label after a plain one",
			"Acceptance criteria:\n- Doors lock\n- Lights dim\n\nRollout:\n- Monday",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a known label under a heading",
			opening + "- Doors lock\n- Lights dim\nOut of scope:\n- Alarm",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a rule after a label",
			"Acceptance criteria:\n- Doors lock\n- Lights dim\n\n---\n- [x] I searched",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"the end of the details",
			"<details>\n<summary>Acceptance criteria</summary>\n\n- Doors lock\n- Lights dim\n</details>\n\n- Other",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a label in a list",
			"- Owner: Ada\n- **Acceptance criteria:**\n  - Doors lock\n  - Lights dim\n- Size: S",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a label under each story",
			"1. Hall\n   Acceptance criteria:\n   - Doors lock\n2. Den\n   Acceptance criteria:\n   - Lights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"repeated sections",
			opening + "- Doors lock\n## Plan\n- Wire\n## Definition of done\nLights dim",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a title that is also a topic",
			"# Template\n## Hall\nAC-1: Doors lock",
			[]string{"Doors lock"},
		},
	})
}

func TestAListGoesOnAfterALeadInOrAnIllustration(t *testing.T) {
	var cases []criteriaCase
	for _, title := range []string{opening, "**Acceptance criteria**\n", "Acceptance criteria:\n"} {
		for _, between := range []string{
			"For admins:",
			"**On phones**",
			"Example:\n\n![](lock.png)\n",
			"![Example](lock.png)\n",
			"**Screenshot:**\n<img src=\"lock.png\">\n",
			"Example:\n\n| a | b |\n|-|-|\n| 1 | 2 |\n",
			"Example:\nAda comes home late.\n",
			"Example: Ada comes home late.\n",
		} {
			markdown := title + "- Doors lock\n\n" + between + "\n- Lights dim\n\nOut of scope:\n![](bell.png)\n- Alarm\n\nExample:\n- Bell"
			cases = append(cases, criteriaCase{between, markdown, []string{"Doors lock", "Lights dim"}})
		}
	}
	testCriteria(t, cases)
}
