package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Call is one use of a tool, by the names of Claude Code. Those that this
// package makes are translated for the other CLIs; any other is sent as it is.
type Call struct {
	Tool  string
	Input json.RawMessage
}

// Write writes a file. A relative path starts at the CLI's working folder.
// The CLI may drop the spaces at the end of a line.
func Write(path, content string) Call {
	return Call{"Write", encode(object{"file_path": path, "content": content})}
}

// Read reads a file.
func Read(path string) Call { return Call{"Read", encode(object{"file_path": path})} }

// Grep searches the working folder.
func Grep(pattern string) Call { return Call{"Grep", encode(object{"pattern": pattern})} }

// Bash runs a shell command.
func Bash(command string) Call { return Call{"Bash", encode(object{"command": command})} }

// Report hands in the result: by a tool to Claude Code, and as the last message to the others.
func Report(resultJSON string) Call { return Call{"StructuredOutput", json.RawMessage(resultJSON)} }

// Say ends the conversation with a message.
func Say(text string) Call { return Call{Input: encode(object{"text": text})} }

// input has the arguments of all the calls above.
type input struct {
	Path                            string `json:"file_path"`
	Content, Pattern, Command, Text string
}

// codexScript is the one tool that takes text in place of JSON.
const codexScript = "exec"

// dialects translate calls, by a word in the CLI's User-Agent.
var dialects = map[string]func(input) map[string]Call{
	"codex": func(in input) map[string]Call {
		// Its present models reach all tools through JavaScript.
		shell := func(command string) Call {
			return Call{codexScript, fmt.Appendf(nil, "text(await tools.exec_command(%s))", encode(object{"cmd": command}))}
		}
		path := quote(in.Path)
		return map[string]Call{
			"Write": shell(`mkdir -p "$(dirname ` + path + `)" && printf %s ` + quote(in.Content) + " >" + path),
			"Read":  shell("cat " + path),
			"Grep":  shell("rg " + quote(in.Pattern) + " ."),
			"Bash":  shell(in.Command),
		}
	},
	"GeminiCLI": func(in input) map[string]Call {
		return map[string]Call{
			"Write": {"write_file", encode(object{"file_path": in.Path, "content": in.Content})},
			"Read":  {"read_file", encode(object{"file_path": in.Path})},
			"Grep":  {"grep_search", encode(object{"pattern": in.Pattern})},
			"Bash":  {"run_shell_command", encode(object{"command": in.Command})},
		}
	},
	"opencode": func(in input) map[string]Call {
		return map[string]Call{
			"Write": {"write", encode(object{"filePath": in.Path, "content": in.Content})},
			"Read":  {"read", encode(object{"filePath": in.Path})},
			"Grep":  {"grep", encode(object{"pattern": in.Pattern})},
			"Bash":  {"bash", encode(object{"command": in.Command, "description": "Run a command"})},
		}
	},
}

func (c Call) inWordsOf(userAgent string) turn {
	var in input
	_ = json.Unmarshal(c.Input, &in) // a report has other fields
	if c.Tool == "" {
		return turn{text: in.Text}
	}
	for name, dialect := range dialects {
		if !strings.Contains(userAgent, name) {
			continue
		}
		if c.Tool == "StructuredOutput" {
			return turn{text: string(c.Input)}
		}
		if translated, known := dialect(in)[c.Tool]; known {
			return turn{call: translated}
		}
	}
	return turn{call: c}
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
