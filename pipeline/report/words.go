package report

import (
	"fmt"
	"regexp"
	"strings"

	"wavestack/internal/markdown"
	"wavestack/pipeline/run"
)

func (r room) line(text string) string { return markdown.Line(markdown.Clip(min(600, int(r)), text)) }

// verbatim continues a list item with the text as it was written, if there is room.
func (r room) verbatim(text string) string {
	if len(text) > int(r) {
		return r.line(text)
	}
	return markdown.Indent(markdown.Unmention(text))
}

func code(text string) string { return markdown.Code(markdown.Clip(200, text)) }

// wholeCode is for a command that people will copy.
func (r room) wholeCode(text string) string { return markdown.Code(markdown.Clip(int(r), text)) }

func inCell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

var emptyLine = regexp.MustCompile(`\n\s*\n`)

func (r room) paragraphs(text string) string {
	parts := emptyLine.Split(markdown.Clip(min(8<<10, 20*int(r)), strings.TrimSpace(text)), -1)
	for i, part := range parts {
		parts[i] = markdown.Line(part)
	}
	return strings.Join(parts, "\n\n")
}

// output shows the start of a failure, which names it, and the end, which has its cause.
func (r room) output(text string) string {
	const head, tail = 3, 30
	lines := strings.Split(strings.TrimSpace(markdown.WithoutTerminalCodes(text)), "\n")
	if len(lines) > head+tail+1 {
		lines = append(append(lines[:head:head], "…"), lines[len(lines)-tail:]...)
	}
	for i, line := range lines {
		lines[i] = markdown.Clip(min(600, int(r)), line)
	}
	return markdown.Fence(strings.Join(lines, "\n"))
}

// shown is how many items of a model's list are shown.
func (r room) shown(items int) int { return min(items, 20, int(r)/20) }

// more is the last item of a list that was cut.
func (r room) more(items int) string {
	if items == r.shown(items) {
		return ""
	}
	return fmt.Sprintf("\n- and %d more", items-r.shown(items))
}

func count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprint(n, " ", thing, "s")
}

// list joins items as a sentence does.
func list[Item fmt.Stringer](items []Item) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = item.String()
	}
	return and(words)
}

func and(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}

// gateSentence says what was run, with no full stop.
func gateSentence(gate *run.Gate) string {
	if failed := gate.Failed(); failed != nil {
		return code(failed.Command) + " failed"
	}
	var commands []string
	for _, check := range gate.Checks {
		if check.Tests > 0 {
			commands = append(commands, code(check.Command)+" ("+count(check.Tests, "test")+")")
		} else {
			commands = append(commands, code(check.Command))
		}
	}
	return and(commands) + " passed"
}

var notPlain = regexp.MustCompile(`[^\pL\pM\pN ,.'/+-]+`)

// graphLabel drops all that Mermaid could take for syntax.
func graphLabel(text string) string {
	return markdown.Clip(48, strings.Join(strings.Fields(notPlain.ReplaceAllString(text, " ")), " "))
}
