package rules

import (
	"regexp"
	"strings"

	"wavestack/internal/markdown"
)

// Command is a rule that a shell command decides.
type Command struct {
	Check Check  `json:"check"`
	Name  string `json:"name,omitempty"`
	Run   string `json:"run"`
	// Language is that of the code block which holds the command, if it is in one.
	Language string `json:"language,omitempty"`
}

var unsure = regexp.MustCompile(`^((result|status) )?(unknown|fail|failed)$`)

// Judge takes how the command failed, or nothing if it exited with 0, and what it printed.
func (c Command) Judge(failure, output string) Result {
	name := markdown.Code(markdown.Clip(100, c.Run))
	if c.Name != "" {
		name = markdown.Flatten(c.Name) + ": " + name
	}
	output = strings.TrimSpace(output)
	last := output[strings.LastIndexByte(output, '\n')+1:]
	switch {
	case failure != "":
		return Result{c.Check, Block, name + " failed (" + failure + ")."}
	case c.Check == Baseline && unsure.MatchString(plain(last)):
		return Result{c.Check, Block, name + " answered " + markdown.Code(last) + ", which is no pass."}
	}
	return Result{c.Check, Pass, name + " passed."}
}
