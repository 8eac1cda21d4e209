package config_test

import (
	"maps"
	"strings"
	"testing"

	"wavestack/config"
)

func TestEveryTierIsFilled(t *testing.T) {
	tiers := func(names ...string) map[config.Tier]config.Models {
		models := map[config.Tier]config.Models{}
		for i, tier := range config.Tiers {
			preferred, fallback, _ := strings.Cut(names[i], " ")
			models[tier] = config.Models{Preferred: preferred, Fallback: fallback}
		}
		return models
	}
	for settings, want := range map[string]map[config.Tier]config.Models{
		"":                                   tiers("opus sonnet", "sonnet haiku", "haiku sonnet"),
		"model: x":                           tiers("x", "x", "x"),
		"models: {routine: {preferred: x}}":  tiers("opus sonnet", "sonnet haiku", "x"),
		"models: {execution: {fallback: x}}": tiers("opus sonnet", "sonnet x", "haiku sonnet"),
		"type: command, command: [mine]":     tiers("", "", ""),
		"model: x, models: {reasoning: {preferred: y, fallback: x}}": tiers("y x", "x", "x"),
	} {
		if got := mustLoad(t, minimal+"agents: {claude: {"+settings+"}}").Agents["claude"].Models; !maps.Equal(got, want) {
			t.Errorf("{%s} gave %v, want %v", settings, got, want)
		}
	}
}

func TestAnAgentThatIsNotTheDefaultIsCompletedToo(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "other-value")
	codex := mustLoad(t, minimal+"agent: claude\nagents: {claude: {}, codex: {}}").Agents["codex"]
	if codex.Command[0] != "codex" || codex.APIKey.Value() != "other-value" || codex.Models[config.Routine].Preferred == "" {
		t.Errorf("got %+v", codex)
	}
}

func TestASubscriptionServesOnlyWhereThereIsNoKey(t *testing.T) {
	t.Setenv(config.SubscriptionVariable, "token-value")
	if mustLoad(t, minimal).Agents["claude"].Subscribed() {
		t.Error("the token came before the key")
	}
	t.Setenv("ANTHROPIC_API_KEY", "")
	s, err := config.Load("wavestack.yaml")
	if err != nil || !s.Agents["claude"].Subscribed() || s.Agents["claude"].APIKey.Value() != "token-value" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestABadAgentNamesItsSetting(t *testing.T) {
	t.Setenv("GEMINI_API_KEY", "")
	for settings, want := range map[string]string{
		"":                                      "type must be claude, codex, gemini, opencode or command",
		"type: gemini":                          "api_key: the environment variable GEMINI_API_KEY holds no value",
		"type: opencode":                        "models.reasoning needs models of the form provider/model",
		"type: opencode, model: a/b":            "api_url must start with",
		"type: claude, models: {hard: {}}":      `models has the tier "hard"`,
		"type: claude, token_cap: -1":           "token_cap must be above 0",
		"type: claude, stall_timeout: 1ms":      "stall_timeout must be at least 1s",
		"type: claude, prices: {m: {input: 1}}": "prices.m needs an input and an output",
		"type: claude, prices: {m: {input: .nan, output: 1}}": "prices.m needs an input and an output",
	} {
		_, err := load(t, minimal+"agent: claude\nagents: {claude: {}, other: {"+settings+"}}")
		if err == nil || !strings.Contains(err.Error(), "agents.other."+want) {
			t.Errorf("{%s} gave %v, want %q", settings, err, want)
		}
	}
}
