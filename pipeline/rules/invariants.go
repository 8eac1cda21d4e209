package rules

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

	"wavestack/internal/markdown"
)

// inlineCommand is a code span after a label, or all of a list item. Other spans are names in prose.
var inlineCommand = regexp.MustCompile("(?i)(?:\\b(?:command|check|run|verify)[*_]*:[*_]* *|^\\s*(?:[-*+•–]|\\d+[.)]) +(?:\\[.\\] +)?)(?:`` (.+) ``|`([^`]+)`)\\.?\\s*$")

// readInvariants gives a result only if the file cannot be used. Otherwise its commands give theirs.
func (r *Rules) readInvariants() ([]Command, []Result) {
	file := r.invariants
	switch {
	case file.path == "":
		return nil, nil
	case file.fault != nil:
		return nil, Invariants.says(Block, "%s.", file.fault)
	}
	commands := commandsIn([]byte(file.text))
	if len(commands) == 0 {
		return nil, Invariants.says(Warn, "%s holds no command: put each in an sh code block, or in backticks after \"Command:\".", file.path)
	}
	return commands, nil
}

// commandsIn names each command by the heading above it.
func commandsIn(source []byte) (commands []Command) {
	heading := ""
	add := func(language, script string) {
		if script = strings.TrimSpace(script); script != "" {
			commands = append(commands, Command{Check: Invariants, Name: heading, Run: script, Language: language})
		}
	}
	root := markdown.Parse(source)
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) { // the function never fails
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Heading:
			heading = text.NewLines(n.Source()).Str(source)
		case *ast.CodeBlock:
			language := strings.ToLower(markdown.Language(n, source))
			if _, runs := shells[language]; runs && n.CodeBlockKind == ast.CodeBlockKindFenced {
				add(language, withoutPrompts(n.Value.Str(source)))
			}
		case *ast.Paragraph:
			for _, segment := range n.Source() {
				// The whole line is taken, with its bullet.
				start := strings.LastIndexByte(string(source[:segment.Start]), '\n') + 1
				if match := inlineCommand.FindSubmatch(source[start:segment.Stop]); match != nil {
					add("", string(match[1])+string(match[2]))
				}
			}
		}
		return ast.WalkContinue, nil
	})
	return commands
}
