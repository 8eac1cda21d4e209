package rules

import (
	"strings"

	"wavestack/internal/shell"
)

// shells gives the program that runs a code block, by the block's language. Those with none run in the caller's sh.
var shells = map[string]string{
	"": "", "sh": "", "shell": "", "console": "", "shell-session": "",
	"bash": "bash",
	// Few images have zsh, and a Mac's users give its name to any command.
	"zsh": `"$(command -v zsh || echo bash)"`,
}

// Script is what sh -e must run for the command.
func (c Command) Script() string {
	if program := shells[c.Language]; program != "" {
		return "exec " + program + " -ec '" + strings.ReplaceAll(shell.Strict(c.Run), "'", `'\''`) + "'"
	}
	return c.Run
}

// withoutPrompts keeps only the commands of a block that shows a session with their output.
func withoutPrompts(block string) string {
	entries := strings.Split("\n"+block, "\n$ ")[1:]
	if len(entries) == 0 {
		return block
	}
	var script strings.Builder
	for _, entry := range entries {
		script.WriteString(shell.FirstCommand(strings.ReplaceAll(entry, "\n> ", "\n") + "\n"))
	}
	return script.String()
}
