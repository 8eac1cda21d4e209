package bot

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

	"wavestack/internal/markdown"
)

// maxCommandComment bounds the time that reading Markdown takes, which grows with the square of its length.
const maxCommandComment = 64 << 10

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// typing undoes what phones and word processors do to plain text.
	typing = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\u202f", " ", "\u3000", " ", "／", "/")

	// A command fills its line, and may be in backticks or bold as a whole.
	wrapped     = regexp.MustCompile("^(?:`([^`]+)`|\\*\\*([^*]+)\\*\\*)[.!]?$")
	commandLine = regexp.MustCompile(`(?i)^/([bs][a-z]+)[` + stops + `]*((?:\s|--|[–—]).*)?$`)
	// Markdown takes what is between these for paragraphs, but a reader sees it quoted, as code or not at all.
	htmlAside = regexp.MustCompile(`(?i)<!--|-->|</?(?:blockquote|details|pre|code)\b`)
)

// parse finds the command in a comment, and returns the comment's other text too, as it was written.
// Only a line of a plain paragraph counts: none in a quote, a list, code or HTML.
func parse(comment string) (cmd *command, rest string) {
	comment = lineEnds.Replace(strings.TrimPrefix(comment, "\ufeff"))
	rest = strings.TrimSpace(comment)
	// Anyone can comment, and Markdown can be slow to read, so it is read only if it must be.
	if !slices.ContainsFunc(strings.Split(comment, "\n"), func(line string) bool { return readLine(line, "") != nil }) {
		return nil, rest
	}
	if len(comment) > maxCommandComment {
		return &command{err: fmt.Errorf("a comment with a command can hold at most %d KiB", maxCommandComment>>10)}, rest
	}
	lines := slices.DeleteFunc(plainLines([]byte(comment)), func(line text.Segment) bool {
		return readLine(comment[line.Start:line.Stop], "") == nil
	})
	if len(lines) == 0 {
		return nil, rest
	}
	if len(lines) > 1 {
		return &command{err: errors.New("the comment holds two commands, and each needs its own")}, rest
	}
	above, line, below := comment[:lines[0].Start], comment[lines[0].Start:lines[0].Stop], comment[lines[0].Stop:]
	below = strings.TrimPrefix(strings.TrimLeft(below, " \t"), "\n")
	return readLine(line, below), strings.TrimSpace(above + below)
}

// plainLines lists the lines, without their ends, that a reader sees as the author's own prose.
func plainLines(source []byte) (lines []text.Segment) {
	asides := 0
	enter := func(html []byte) {
		for _, tag := range htmlAside.FindAll(html, -1) {
			if tag[0] == '-' || tag[1] == '/' {
				asides = max(asides-1, 0)
			} else {
				asides++
			}
		}
	}
	for block := range markdown.Parse(source).Children() {
		if html, ok := block.(*ast.HTMLBlock); ok {
			enter(html.Value.Bytes(source))
		}
		// A line of --- or === makes a heading of the paragraph above it, which its author seldom means.
		heading, ok := block.(*ast.Heading)
		underlined := ok && heading.HeadingKind == ast.HeadingKindSetext
		if block.Kind() != ast.KindParagraph && !underlined {
			continue
		}
		// A line on which no inline starts is in the middle of a code span, a link or an HTML comment.
		starts := map[int]bool{}
		for inline := range block.Children() {
			start := inline.Pos()
			if inline.Kind() == ast.KindCodeSpan { // goldmark places it after its backticks
				start = len(bytes.TrimRight(source[:start], "`"))
			}
			starts[start] = asides == 0
			if html, ok := inline.(*ast.RawHTML); ok {
				enter(html.Value.Bytes(source))
			}
		}
		for _, line := range block.(ast.BlockNode).Source() {
			if starts[line.Start] {
				lines = append(lines, line.TrimRightSpace(source))
			}
		}
	}
	return lines
}

// readLine returns the command that a line is, or nil. below is the comment's later lines.
func readLine(line, below string) *command {
	found := commandLine.FindStringSubmatch(wrapped.ReplaceAllString(strings.TrimSpace(typing.Replace(line)), "$1$2"))
	if found == nil {
		return nil
	}
	switch name := strings.ToLower(found[1]); {
	case name == "build":
		return interpret(strings.TrimSpace(found[2]), below)
	case name == "spec":
		return &command{verb: draft, text: strings.TrimSpace(found[2] + "\n" + below)}
	case nearly(name, "spec") && !strings.HasPrefix(name, "spec"):
		return &command{err: fmt.Errorf("there is no command `/%s`, but there is `/spec`", name)}
	case nearly(name, "build") && !strings.HasPrefix(name, "build"): // /builds is more likely a folder
		return &command{err: fmt.Errorf("there is no command `/%s`, but there is `/build`", name)}
	}
	return nil
}
