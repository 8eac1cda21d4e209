package spec_test

import "testing"

func TestEachScenarioIsOneCriterion(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"a step in each item",
			opening + "- Given dusk\n- When I leave\n- Then it glows\n- Given dawn\n- Then it rests",
			[]string{"Given dusk\n- When I leave\n- Then it glows", "Given dawn\n- Then it rests"},
		},
		{
			"items that only open like steps",
			opening + "- Given dusk, it glows\n- When I leave, it rests",
			[]string{"Given dusk, it glows", "When I leave, it rests"},
		},
		{
			"a rule on each line",
			opening + "WHEN dusk falls THEN it glows\nWHEN dawn breaks\nTHEN it rests",
			[]string{"WHEN dusk falls THEN it glows", "WHEN dawn breaks\nTHEN it rests"},
		},
		{
			"examples under a rule",
			"```gherkin\nRule: Light\n  Example: Dusk\n    Then it glows\n  Example: Dawn\n    Then it rests\n```",
			[]string{"Example: Dusk\nThen it glows", "Example: Dawn\nThen it rests"},
		},
		{
			"headings",
			"### Scenario 1: Dusk\nGiven a lamp\nThen it glows\n### Scenario 2: Dawn\n- **Then** it rests\n## Tasks\n- Wire",
			[]string{"Scenario 1: Dusk\nGiven a lamp\nThen it glows", "Scenario 2: Dawn\n- **Then** it rests"},
		},
		{
			"bold titles with bullets",
			opening + "**Scenario: Dusk**\n- Given a lamp\n- Then it glows\n\n**Scenario: Dawn**\n- Then it rests",
			[]string{"**Scenario: Dusk**\n- Given a lamp\n- Then it glows", "**Scenario: Dawn**\n- Then it rests"},
		},
		{
			"unfenced",
			"Feature: Lamp\n\nScenario: Dusk\n  Given a lamp\n  Then it glows\n\nScenario: Dawn\n  Then it rests\n\nThanks!",
			[]string{"Scenario: Dusk\nGiven a lamp\nThen it glows", "Scenario: Dawn\nThen it rests"},
		},
		{
			"steps without titles",
			opening + "Given dusk\nThen it glows\n\nGiven dawn\n\nThen it rests",
			[]string{"Given dusk\nThen it glows", "Given dawn\nThen it rests"},
		},
		{
			"one-line scenarios",
			opening + "Given dusk, then it glows.\nGiven dawn, then it rests.",
			[]string{"Given dusk, then it glows.", "Given dawn, then it rests."},
		},
		{
			"a fenced feature",
			"```gherkin\nFeature: Lamp\n  Background:\n    Given power\n  @slow\n  Scenario Outline: Dim\n    Then it is <n>\n    Examples:\n      | n |\n```",
			[]string{"Scenario Outline: Dim\nThen it is <n>\nExamples:\n| n |"},
		},
		{
			"a fence with no language",
			opening + "```\nGiven dusk\nThen it glows\n\nGiven dawn\nThen it rests\n```",
			[]string{"Given dusk\nThen it glows", "Given dawn\nThen it rests"},
		},
		{
			"fenced steps under a title",
			opening + "### Scenario: Dusk\n```gherkin\nGiven a lamp\n```",
			[]string{"Scenario: Dusk\n```gherkin\nGiven a lamp\n```"},
		},
	})
}
