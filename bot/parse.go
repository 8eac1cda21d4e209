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

// typing undoes what phones and word processors do to plain text.
var typing = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\u3000", " ", "\r\n", "\n", "／", "/")

// A command fills its line, and may be in backticks or bold as a whole.
var commandLine = regexp.MustCompile("(?i)^(?:/build(?:[.!:]?|\\s+(.*))|`/build(?:\\s+([^`]*))?`[.!]?|\\*\\*/build(?:\\s+([^*]*))?\\*\\*)$")

// parse finds the command in a comment, and returns the comment's other text too.
// Only a line of a plain paragraph counts: none in a quote, a list, a code block or HTML.
func parse(comment string) (cmd *command, rest string) {
	source := []byte(typing.Replace(comment))
	rest = string(source)
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if block.Kind() != ast.KindParagraph {
			continue
		}
		for _, line := range block.Lines().Sliced(0, block.Lines().Len()) {
			found := commandLine.FindStringSubmatch(strings.TrimSpace(string(line.Value(source))))
			if found == nil {
				continue
			}
			if cmd != nil {
				return &command{err: errors.New("the comment holds two commands, and each needs its own")}, rest
			}
			cmd = interpret(strings.TrimSpace(found[1]+found[2]+found[3]), string(source[line.Stop:]))
			rest = string(source[:line.Start]) + string(source[line.Stop:])
		}
	}
	return cmd, strings.TrimSpace(rest)
}

// interpret reads what follows /build on its line. below is the comment's later lines.
func interpret(arguments, below string) *command {
	words := strings.Fields(arguments)
	if len(words) == 0 {
		return &command{}
	}
	first := verb(strings.Trim(strings.ToLower(words[0]), "-–—.,:!"))
	switch {
	case first == replan || first == fix:
		return &command{verb: first, text: strings.TrimSpace(arguments[len(words[0]):] + "\n" + below)}
	case slices.Contains(verbs, first) && len(words) > 1:
		return &command{err: fmt.Errorf("`/build %s` takes nothing more on its line", first)}
	case slices.Contains(verbs, first):
		return &command{verb: first}
	}
	cmd := &command{}
	var path []string
	for _, word := range words {
		switch option := strings.TrimLeft(word, "-–—"); {
		case option == word:
			path = append(path, word)
		case strings.EqualFold(option, "autonomous"):
			cmd.autonomous = true
		case strings.EqualFold(option, "single-pr"):
			cmd.singlePR = true
		default:
			return &command{err: fmt.Errorf("there is no option `--%s`", option)}
		}
	}
	cmd.text = strings.Trim(strings.TrimRight(strings.Join(path, " "), "."), "`\"'“”‘’")
	if !strings.ContainsAny(cmd.text, `./\`) && cmd.text != "" {
		if i := slices.IndexFunc(verbs, func(v verb) bool { return nearly(string(first), string(v)) }); i >= 0 {
			return &command{err: fmt.Errorf("there is no command `%s`, but there is `/build %s`", first, verbs[i])}
		}
	}
	return cmd
}

// nearly reports whether two words differ only in one short stretch, as after a slip of the finger.
func nearly(a, b string) bool {
	whole := min(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(2, whole/2)
}
