// Package leak keeps secrets, and files that do not belong in a repository, from leaving the bot.
//
// A Scanner knows two kinds of secret: the bot's own, by their values, and other people's, by the
// rules of gitleaks. It judges each commit against its parents, since a push publishes the
// whole history and not only the last tree. What it reports never holds the secret. Nothing in a
// commit can switch it off: not a gitleaks:allow comment, nor a settings file.
//
// Make one Scanner with New and every secret of the settings. Give the log its Writer, pass what
// an agent or a command wrote through Redact, and push only if Commits finds nothing.
package leak

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/internal/markdown"
)

// Rule names what was found: one of those below, or a rule of gitleaks such as "github-pat".
type Rule string

// The rules that are the bot's own. No setting lifts the first three.
const (
	OwnSecret       Rule = "server-secret"
	GitFolder       Rule = "git-folder"
	HugeFile        Rule = "file-over-100-MiB"
	LargeFile       Rule = "file-over-10-MiB"
	CredentialsFile Rule = "credentials-file"
	EscapingLink    Rule = "link-leaves-repository"
)

// Finding is one reason not to push a commit.
type Finding struct {
	Commit git.ID
	// Path is empty for the commit's message, and Line is 0 for a file as a whole.
	Path string
	Line int
	Rule Rule
}

func (f Finding) String() string {
	place := cmp.Or(f.Path, "the commit message")
	if f.Line > 0 {
		place += fmt.Sprint(", line ", f.Line)
	}
	return fmt.Sprintf("%s: %s", place, f.Rule)
}

// Scanner finds secrets. It is safe for concurrent use, and its zero value knows none of the bot's own.
type Scanner struct {
	// own holds each of the bot's secrets in every spelling that is looked for.
	own []string
}

// New returns a scanner that also knows these secrets. Those of under
// eight characters are ignored, because honest text would hold them too.
func New(own ...string) *Scanner {
	s := &Scanner{}
	for _, secret := range own {
		s.own = append(s.own, spellings(secret)...)
	}
	return s
}

// match is where a text holds a secret.
type match struct {
	start, end int
	rule       Rule
}

func inOrder(matches []match) []match {
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	return matches
}

// Redact replaces each secret in a text with [redacted]. Redact before cutting a text short, since half a secret is not recognised.
// Colours are dropped first, since one could split a secret.
func (s *Scanner) Redact(text string) string {
	text = markdown.WithoutTerminalCodes(text)
	var out strings.Builder
	done := 0
	for _, m := range inOrder(append(s.findOwn(text), findByRules("", text)...)) {
		if m.start >= done {
			out.WriteString(text[done:m.start] + "[redacted]")
		}
		done = max(done, m.end)
	}
	return out.String() + text[done:]
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// RedactAll redacts every string in a value that can be kept as JSON.
func (s *Scanner) RedactAll[T any](value *T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	redacted := jsonString.ReplaceAllFunc(encoded, func(literal []byte) []byte {
		var text string
		_ = json.Unmarshal(literal, &text) // it was just written
		literal, _ = json.Marshal(s.Redact(text))
		return literal
	})
	*value = *new(T)
	return json.Unmarshal(redacted, value)
}

// Writer redacts each write by itself, which suits slog's handlers: they write a record at a time.
func (s *Scanner) Writer(w io.Writer) io.Writer { return redactor{s, w} }

type redactor struct {
	scanner *Scanner
	out     io.Writer
}

func (r redactor) Write(p []byte) (int, error) {
	if _, err := io.WriteString(r.out, r.scanner.Redact(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
