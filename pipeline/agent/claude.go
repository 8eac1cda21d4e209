package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
)

var claudeCode = adapter{
	prepare: prepareClaude, read: readClaude,
	urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY",
	advice: "install Claude Code (npm install -g @anthropic-ai/claude-code), or ",
}

func prepareClaude(c Call) launch {
	tools := "Read,Glob,Grep"
	if c.Writes {
		tools += ",Bash,Edit,Write"
	}
	args := []string{
		"--print", "--output-format", "json", "--model", c.Model,
		// Without these two, a repository's own settings could run hooks and redirect the model.
		"--setting-sources=", "--strict-mcp-config",
		"--permission-mode", "dontAsk", "--tools", tools, "--allowedTools", tools, "--add-dir", filepath.Dir(c.SpecPath),
		"--json-schema", c.Schema,
	}
	env := []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1"}
	return launch{args: args, env: env}
}

// readClaude goes by is_error, because an API failure has the subtype "success" and may exit with 0.
func readClaude(stdout []byte, call Call) (answer, error) {
	var last struct {
		Type, Subtype, Result string
		Errors                []string
		IsError               bool            `json:"is_error"`
		Output                json.RawMessage `json:"structured_output"`
	}
	if json.Unmarshal(lastLine(stdout), &last) != nil || last.Type != "result" {
		return answer{}, errNoResult
	}
	switch {
	case last.IsError:
		return answer{}, fmt.Errorf("the agent stopped: %s", cmp.Or(last.Result, strings.Join(last.Errors, "; "), last.Subtype))
	case last.Output == nil:
		return resultIn(last.Result, call.Schema)
	}
	return answer{result: last.Output}, nil
}
