package agent

import (
	"fmt"
	"path/filepath"
)

var geminiCLI = adapter{
	prepare: prepareGemini, read: readGemini,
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

func readGemini(stdout []byte, call Call) (answer, error) {
	type event struct {
		Type, Role, Content, Status string
		Error                       struct{ Message string }
	}
	var message []byte
	for _, e := range events[event](stdout) {
		switch {
		case e.Type == "tool_use":
			message = nil
		case e.Type == "message" && e.Role == "assistant":
			message = append(message, e.Content...)
		case e.Type == "result" && e.Status == "success":
			return resultIn(string(message), call.Schema)
		case e.Type == "result":
			return answer{}, fmt.Errorf("the agent stopped: %s", e.Error.Message)
		}
	}
	return answer{}, errNoResult
}
