package agent

import (
	"cmp"
	"fmt"
	"strings"
)

var openCode = adapter{
	prepare: prepareOpenCode, listen: transcribe(hearOpenCode),
	urlVariable: "WAVESTACK_MODEL_URL", keyVariable: "WAVESTACK_MODEL_KEY",
	// It runs the plugins that these hold or name, in spite of --pure and OPENCODE_DISABLE_PROJECT_CONFIG.
	hidden:       []string{".opencode", "opencode.json", "opencode.jsonc"},
	needsRipgrep: true,
	advice:       "install opencode (npm install -g opencode-ai), or ",
}

// openCodeSetup closes the folder of its settings, where it would otherwise install packages for plugins at each start.
const openCodeSetup = `mkdir -p "$HOME/.config/opencode"
chmod a-w "$HOME/.config/opencode"
PATH=$PATH:${RIPGREP%/*}`

// openCodeSettings takes the provider, its SDK, the model, and whether the agent may write.
const openCodeSettings = `{
	"share": "disabled", "snapshot": false, "formatter": false, "lsp": false,
	"enabled_providers": [%[1]q],
	"provider": {%[1]q: {
		"npm": %[2]q, "models": {%[3]q: {}},
		"options": {"baseURL": "{env:WAVESTACK_MODEL_URL}", "apiKey": "{env:WAVESTACK_MODEL_KEY}"}
	}},
	"permission": {
		"*": "deny", "read": "allow", "glob": "allow", "grep": "allow", "external_directory": "allow",
		"edit": %[4]q, "bash": %[4]q
	}
}`

// openCodeSDKs are for the providers with a format of their own. All others take chat completions.
var openCodeSDKs = map[string]string{"anthropic": "@ai-sdk/anthropic", "openai": "@ai-sdk/openai", "google": "@ai-sdk/google"}

func prepareOpenCode(c Call) launch {
	provider, model, _ := strings.Cut(c.Model, "/")
	sdk, writing := cmp.Or(openCodeSDKs[provider], "@ai-sdk/openai-compatible"), "deny"
	if c.Writes {
		writing = "allow"
	}
	return launch{
		setup: openCodeSetup,
		// With no title it would ask a model for one.
		args: []string{"run", "--format", "json", "--model", c.Model, "--title", "wavestack", "--pure"},
		env: []string{
			"OPENCODE_CONFIG_CONTENT=" + fmt.Sprintf(openCodeSettings, provider, sdk, model, writing),
			"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1",
			"OPENCODE_DISABLE_DEFAULT_PLUGINS=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_MODELS_FETCH=1",
		},
		stdin: c.briefWithSchema(),
	}
}

type openCodeEvent struct {
	Type string
	Part struct {
		Text, Tool string
		State      struct {
			Input         toolInput
			Output, Error string
		}
	}
	Error struct {
		Name string
		Data struct{ Message string }
	}
}

// hearOpenCode goes by the last step, because no event marks the end.
func hearOpenCode(t *transcript, e openCodeEvent) {
	switch state := e.Part.State; e.Type {
	case "step_start":
		t.message = nil
	case "text":
		t.message, t.failure = append(t.message, e.Part.Text...), nil
		t.tell(e.Part.Text)
	case "tool_use":
		t.use(e.Part.Tool, state.Input)
		if state.Input.Command != "" {
			t.tell(state.Output)
		}
		t.tell(state.Error)
	case "error":
		t.stop(cmp.Or(e.Error.Data.Message, e.Error.Name))
	}
}
