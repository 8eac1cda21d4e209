package bot

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// verb is the word after /build.
type verb string

const (
	build   verb = ""
	approve verb = "approve"
	replan  verb = "replan"
	status  verb = "status"
	cancel  verb = "cancel"
	resume  verb = "resume"
	fix     verb = "fix"
	help    verb = "help"
)

var verbs = []verb{approve, replan, status, cancel, resume, fix, help}

// command is a /build line, understood.
type command struct {
	verb verb
	// text is the path for a build, and all that follows the verb for a replan or a fix.
	text                 string
	autonomous, singlePR bool
	// err says why the line makes no sense.
	err error
}

// maxCommandComment bounds the time that reading Markdown takes, which grows with the square of its length.
const maxCommandComment = 64 << 10

const (
	dashes = "-–—−"
	quotes = "`\"'“”‘’"
	stops  = ".,:;!。"
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// typing undoes what phones and word processors do to plain text.
	typing = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\u202f", " ", "\u3000", " ", "／", "/")

	// A command fills its line, and may be in backticks or bold as a whole.
	wrapped     = regexp.MustCompile("^(?:`([^`]+)`|\\*\\*([^*]+)\\*\\*)[.!]?$")
	commandLine = regexp.MustCompile(`(?i)^/(b[a-z]+)[` + stops + `]*((?:\s|--|[–—]).*)?$`)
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
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if html, ok := block.(*ast.HTMLBlock); ok {
			enter(html.Lines().Value(source))
			if html.HasClosure() {
				enter(html.ClosureLine.Value(source))
			}
		}
		// A line of --- or === makes a heading of the paragraph above it, which its author seldom means.
		underlined := block.Kind() == ast.KindHeading && source[block.Pos()] != '#'
		if block.Kind() != ast.KindParagraph && !underlined {
			continue
		}
		// A line on which no inline starts is in the middle of a code span, a link or an HTML comment.
		starts := map[int]bool{}
		for inline := block.FirstChild(); inline != nil; inline = inline.NextSibling() {
			starts[inline.Pos()] = asides == 0
			if html, ok := inline.(*ast.RawHTML); ok {
				enter(html.Segments.Value(source))
			}
		}
		for _, line := range block.Lines().Sliced(0, block.Lines().Len()) {
			if line = line.TrimLeftSpace(source); starts[line.Start] {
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
	case nearly(name, "build") && !strings.HasPrefix(name, "build"): // /builds is more likely a folder
		return &command{err: fmt.Errorf("there is no command `/%s`, but there is `/build`", name)}
	}
	return nil
}

// bare is a word without its capitals and the marks around it.
func bare(word string) string { return strings.Trim(strings.ToLower(word), dashes+quotes+stops) }

// interpret reads what follows /build on its line.
func interpret(arguments, below string) *command {
	words := strings.Fields(arguments)
	if len(words) == 0 {
		return &command{}
	}
	switch first := verb(bare(words[0])); {
	case first == replan || first == fix:
		return &command{verb: first, text: strings.TrimSpace(arguments[len(words[0]):] + "\n" + below)}
	case !slices.Contains(verbs, first):
		return interpretBuild(words)
	case bare(strings.Join(words[1:], "")) != "":
		return &command{err: fmt.Errorf("`/build %s` takes nothing more on its line", first)}
	default:
		return &command{verb: first}
	}
}

// interpretBuild reads a build's options and its path.
func interpretBuild(words []string) *command {
	cmd := &command{}
	var path []string
	for _, word := range words {
		switch option := bare(word); {
		case option == "" || strings.TrimLeft(word, dashes) == word:
			path = append(path, word)
		case option == "autonomous":
			cmd.autonomous = true
		case option == "single-pr":
			cmd.singlePR = true
		default:
			return &command{err: fmt.Errorf("there is no option `--%s`%s", option, suggestion(option))}
		}
	}
	cmd.text = strings.TrimLeft(strings.TrimRight(strings.Join(path, " "), quotes+stops+" "), quotes)
	if cmd.text == "" || strings.ContainsAny(cmd.text, `./\`) {
		return cmd
	}
	word := bare(path[0])
	if slices.Contains(verbs, verb(word)) {
		return &command{err: fmt.Errorf("`/build %s` takes no options", word)}
	}
	if meant := suggestion(word); meant != "" {
		return &command{err: fmt.Errorf("there is no command `%s`%s", word, meant)}
	}
	return cmd
}

// suggestion ends a sentence with the verb or option that a word is a slip for, if there is one.
func suggestion(word string) string {
	for _, known := range slices.Concat(verbs, []verb{"--autonomous", "--single-pr"}) {
		if nearly(word, bare(string(known))) {
			return fmt.Sprintf(", but there is `/build %s`", known)
		}
	}
	return ""
}

// nearly reports whether two words differ by at most one slip: a letter added, lost or changed, or two swapped.
func nearly(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 1 || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}
