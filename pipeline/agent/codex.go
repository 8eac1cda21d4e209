package agent

var codex = adapter{
	prepare: prepareCodex, listen: transcribe(hearCodex),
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

type codexEvent struct {
	Type  string
	Item  codexItem
	Error struct{ Message string }
}

type codexItem struct {
	Type, Text, Command, Message, Severity string
	Output                                 string `json:"aggregated_output"`
	Changes                                []struct{ Kind, Path string }
}

func hearCodex(t *transcript, e codexEvent) {
	switch e.Type {
	case "item.started":
		if e.Item.Type == "command_execution" {
			t.use("shell", toolInput{Command: e.Item.Command})
		}
	case "item.completed":
		hearCodexItem(t, e.Item)
	case "turn.completed":
		t.failure = nil
	case "turn.failed":
		t.stop(e.Error.Message)
	}
}

func hearCodexItem(t *transcript, item codexItem) {
	switch item.Type {
	case "agent_message":
		t.message = []byte(item.Text)
		t.tell(item.Text)
	case "command_execution":
		t.tell(item.Output)
	case "file_change":
		for _, change := range item.Changes {
			t.use(change.Kind, toolInput{File: change.Path})
		}
	case "error":
		if item.Severity != "warning" {
			t.tell(item.Message)
		}
	}
}
