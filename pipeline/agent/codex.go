package agent

import "fmt"

var codex = adapter{
	prepare: prepareCodex, read: readCodex,
	urlVariable: "WAVESTACK_MODEL_URL", keyVariable: "WAVESTACK_MODEL_KEY",
	advice: "install Codex (npm install -g @openai/codex), or ",
}

// codexSetup marks the checkout as untrusted, so that Codex loads nothing from it.
const codexSetup = `CODEX_HOME=$(mktemp -d "$HOME/.codex-XXXXXX")
export CODEX_HOME
cat >"$CODEX_HOME/config.toml" <<END
model_provider = "wavestack"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
agents.enabled = false
features = {apps = false, goals = false, hooks = false, image_generation = false, multi_agent = false, plugins = false}
projects."$PWD".trust_level = "untrusted"

[model_providers.wavestack]
name = "wavestack"
base_url = "$WAVESTACK_MODEL_URL"
env_key = "WAVESTACK_MODEL_KEY"
wire_api = "responses"
END`

func prepareCodex(c Call) launch {
	// Codex's own sandbox would cut its commands off from the proxy and from git. Ours keeps the checkout read-only.
	args := []string{
		"exec", "--json", "--strict-config", "--ephemeral", "--ignore-rules", "--dangerously-bypass-approvals-and-sandbox", "--model", c.Model, "-",
	}
	return launch{setup: codexSetup, args: args, stdin: c.briefWithSchema()}
}

func readCodex(stdout []byte, call Call) (answer, error) {
	type event struct {
		Type  string
		Item  struct{ Type, Text string }
		Error struct{ Message string }
	}
	var message string
	for _, e := range events[event](stdout) {
		switch {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			message = e.Item.Text
		case e.Type == "turn.completed":
			return resultIn(message, call.Schema)
		case e.Type == "turn.failed":
			return answer{}, fmt.Errorf("the agent stopped: %s", e.Error.Message)
		}
	}
	return answer{}, errNoResult
}
