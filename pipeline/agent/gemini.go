package agent

import (
	"fmt"
	"path/filepath"
)

var geminiCLI = adapter{
	prepare: prepareGemini, listen: transcribe(hearGemini),
	urlVariable: "GOOGLE_GEMINI_BASE_URL", keyVariable: "GEMINI_API_KEY",
	// It works only in a folder that it trusts, and then it takes settings, variables and orders from these.
	hidden: []string{".gemini", "GEMINI.md"},
	advice: "install Gemini CLI (npm install -g @google/gemini-cli), or ",
}

// geminiSetup takes the list of tools.
const geminiSetup = `GEMINI_CLI_HOME=$(mktemp -d "$HOME/.gemini-XXXXXX")
export GEMINI_CLI_HOME
mkdir "$GEMINI_CLI_HOME/.gemini"
cat >"$GEMINI_CLI_HOME/.gemini/settings.json" <<END
{
	"security": {"auth": {"selectedType": "gemini-api-key"}},
	"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	"privacy": {"usageStatisticsEnabled": false},
	"advanced": {"ignoreLocalEnv": true},
	"experimental": {"enableAgents": false},
	"hooksConfig": {"enabled": false},
	"skills": {"enabled": false},
	"tools": {"core": [%s], "shell": {"inactivityTimeout": 600}}
}
END`

func prepareGemini(c Call) launch {
	tools := `"read_file", "list_directory", "glob", "grep_search"`
	if c.Writes {
		tools += `, "run_shell_command", "replace", "write_file"`
	}
	return launch{
		setup: fmt.Sprintf(geminiSetup, tools),
		args: []string{
			"--output-format", "stream-json", "--model", c.Model, "--skip-trust", "--approval-mode", "yolo",
			"--include-directories", filepath.Dir(c.SpecPath),
		},
		// It would start a second time, only to get a larger heap.
		env:   []string{"GEMINI_CLI_NO_RELAUNCH=true"},
		stdin: c.briefWithSchema(),
	}
}

type geminiEvent struct {
	Type, Role, Content, Status, Output, Message string
	Tool                                         string `json:"tool_name"`
	Parameters                                   toolInput
	Error                                        struct{ Message string }
}

// hearGemini tells a message once it is over, because it comes in pieces.
func hearGemini(t *transcript, e geminiEvent) {
	switch {
	case e.Type == "message" && e.Role == "assistant":
		t.message = append(t.message, e.Content...)
	case e.Type == "tool_use":
		t.tell(string(t.message))
		t.message = nil
		t.use(e.Tool, e.Parameters)
	case e.Type == "tool_result":
		t.tell(e.Output)
	case e.Type == "error":
		t.tell(e.Message)
	case e.Type == "result" && e.Status == "success":
		t.tell(string(t.message))
		t.failure = nil
	case e.Type == "result":
		t.stop(e.Error.Message)
	}
}
