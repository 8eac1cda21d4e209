package agent

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
)

var claudeCode = adapter{
	prepare: prepareClaude, listen: transcribe(hearClaude),
	urlVariable: "ANTHROPIC_BASE_URL", keyVariable: "ANTHROPIC_API_KEY",
	advice: "install Claude Code (npm install -g @anthropic-ai/claude-code), or ",
}

func prepareClaude(c Call) launch {
	tools := "Read,Glob,Grep"
	if c.Writes {
		tools += ",Bash,Edit,Write"
	}
	args := []string{
		"--print", "--output-format", "stream-json", "--verbose", "--model", c.Model,
		// Without these two, a repository's own settings could run hooks and redirect the model.
		"--setting-sources=", "--strict-mcp-config",
		"--permission-mode", "dontAsk", "--tools", tools, "--allowedTools", tools, "--add-dir", filepath.Dir(c.SpecPath),
		"--json-schema", c.Schema,
	}
	env := []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1"}
	return launch{args: args, env: env}
}

type claudeEvent struct {
	Type, Subtype, Result string
	Errors                []string
	IsError               bool            `json:"is_error"`
	Output                json.RawMessage `json:"structured_output"`
	Message               struct{ Content []claudeBlock }
	Shell                 struct{ Stdout, Stderr string } `json:"tool_use_result"`
}

type claudeBlock struct {
	Type, Text, Name, Content string
	Input                     toolInput
	IsError                   bool `json:"is_error"`
}

// hearClaude goes by is_error, because an API failure has the subtype "success" and may exit with 0.
func hearClaude(t *transcript, e claudeEvent) {
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "text":
			t.tell(block.Text)
		case block.Type == "tool_use":
			t.use(block.Name, block.Input)
		case block.IsError:
			t.tell(block.Content)
		}
	}
	t.tell(e.Shell.Stdout)
	t.tell(e.Shell.Stderr)
	switch {
	case e.Type != "result":
	case e.IsError:
		t.stop(cmp.Or(e.Result, strings.Join(e.Errors, "; "), e.Subtype))
	case e.Output == nil:
		t.message, t.failure = []byte(e.Result), nil
	default:
		t.message, t.failure = e.Output, nil
		t.tell(string(e.Output))
	}
}
