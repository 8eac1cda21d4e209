package rules

import "strings"

// shells gives the program that runs a code block, by the block's language. Those with none run in the caller's sh.
var shells = map[string]string{
	"": "", "sh": "", "shell": "", "console": "", "shell-session": "",
	"bash": "bash",
	// Few images have zsh, and a Mac's users give its name to any command.
	"zsh": `"$(command -v zsh || echo bash)"`,
}

// newCommand returns a rule whose script is written for a program of shells.
func newCommand(check Check, name, shell, script string) Command {
	c := Command{Check: check, Name: name, Run: strict(script)}
	if shell != "" {
		c.Run = "exec " + shell + " -ec '" + strings.ReplaceAll(c.Run, "'", `'\''`) + "'"
	}
	if c.Run != script {
		c.Written = script
	}
	return c
}

// strict makes a script stop at a failed "! a" or "a && b", which the shell's -e lets pass.
// "a && exit 1", and "a && b" in a loop or a branch, are how people write an if, and stay so.
func strict(script string) string {
	var out strings.Builder
	done := 0
	for s := range statements(script) {
		if s.negated || s.chained && !s.nested && !s.exits {
			// The subshell fails in a way that -e sees, and keeps the status for a condition.
			out.WriteString(script[done:s.end] + "; (exit $?)")
			done = s.end
		}
	}
	return out.String() + script[done:]
}

// withoutPrompts keeps only the commands of a block that shows a session with their output.
func withoutPrompts(block string) string {
	entries := strings.Split("\n"+block, "\n$ ")[1:]
	if len(entries) == 0 {
		return block
	}
	var script strings.Builder
	for _, entry := range entries {
		script.WriteString(firstCommand(strings.ReplaceAll(entry, "\n> ", "\n") + "\n"))
	}
	return script.String()
}
