package rules

import (
	"iter"
	"regexp"
	"strings"
)

// A statement is a shell command, with those that &&, || and | join to it, up to a semicolon or a line's end.
type statement struct {
	end     int  // the offset after its last word
	nested  bool // it stands in an if, a loop, a case, braces or parentheses
	negated bool // its last pipeline opens with !
	chained bool // it has an &&
	exits   bool // it holds an exit
}

const backquoted = "`(?:\\\\.|[^`])*`?"

var (
	shellToken = regexp.MustCompile(`^(?s:[ \t]+|\\\n|\[\[\s.*?(?:\s\]\]|$)|&&|\|[|&]?|;;&?|;&|[<>]&|&>|<<<|` +
		`<<-?[ \t]*(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|()<>])+|` +
		`(?:\$'(?:\\.|[^'])*'?|'[^']*'?|\\[^\n]|\$\{[^}"]*\}?|` + backquoted + `|[^\s;&|()<>"\\])+|.)`)
	quotedToken = regexp.MustCompile(`^(?s:\\.|\$\(\(?|` + backquoted + `|[^\\$"\x60]+|.)`)
	unquoted    = strings.NewReplacer(`'`, "", `"`, "", `\`, "")
	closers     = map[string]string{"if": "fi", "for": "done", "while": "done", "until": "done", "case": "esac"}
)

// statements yields those of a script that something ends, the nested ones before the one around them.
func statements(script string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for s := scan(script); s.at < len(script); {
			if found := s.step(); found.end > 0 && !yield(found) {
				return
			}
		}
	}
}

// firstCommand returns as many lines as a shell would read before it ran any.
func firstCommand(lines string) string {
	s := scan(lines)
	for s.at < len(lines) {
		atLineEnd := lines[s.at] == '\n'
		if s.step(); atLineEnd && len(s.open) == 1 && !s.joined {
			break
		}
	}
	return lines[:s.at]
}

// A scanner knows just enough of the shell's grammar to tell where a statement ends.
type scanner struct {
	script    string
	at        int
	open      []construct // the script itself comes first
	atCommand bool        // the next word names a command, or is a keyword
	joined    bool        // the last token was an operator that goes on over a line's end
	documents []string    // the << of each here-document that starts on the next line
}

// A construct is what a word or a mark opened, with the statement that is being read in it.
type construct struct {
	statement
	closer    string
	atPattern bool // of a case
}

func scan(script string) *scanner {
	return &scanner{script: script, open: []construct{{}}, atCommand: true}
}

func (s *scanner) inner() *construct { return &s.open[len(s.open)-1] }
func (s *scanner) push(closer string) {
	s.open = append(s.open, construct{closer: closer, atPattern: closer == "esac"})
}

// step reads one token, and returns the statement that it ends, if any.
func (s *scanner) step() (ended statement) {
	in, token := s.inner(), s.token()
	switch {
	case in.closer == `"` && token != `"` && token != "$(":
	case token == "\n" || token[0] == ';' || token == "&":
		if token == "\n" {
			s.skipDocuments()
		}
		if !s.joined {
			ended, in.statement = in.statement, statement{}
			ended.nested = len(s.open) > 1
			in.atPattern, s.atCommand = in.atPattern || token[0] == ';' && token != ";", true
		}
		if token == "&" { // a command in the background has no status yet
			return statement{}
		}
	case strings.TrimSpace(token) != "" && token != "\\\n":
		s.read(token)
		s.inner().end = s.at
	}
	return ended
}

// token moves past the next one. A comment is given as a space, and arithmetic as one word.
func (s *scanner) token() string {
	rest := s.script[s.at:]
	var token string
	switch {
	case s.inner().closer == `"`:
		token = quotedToken.FindString(rest)
	case rest[0] == '#' && (s.at == 0 || strings.ContainsAny(s.script[s.at-1:s.at], " \t\n;(")):
		comment, _, _ := strings.Cut(rest, "\n")
		s.at += len(comment)
		return " "
	case strings.HasPrefix(rest, "(("):
		token = balanced(rest)
	default:
		token = shellToken.FindString(rest)
	}
	s.at += len(token)
	return token
}

// balanced returns text up to the parenthesis that closes its first one.
func balanced(text string) string {
	depth := 0
	for i, c := range text {
		switch c {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			return text[:i+1]
		}
	}
	return text
}

// read takes a token that is part of a statement.
func (s *scanner) read(token string) {
	in, atCommand := s.inner(), s.atCommand
	s.atCommand, s.joined = false, false
	switch {
	case token == in.closer && (atCommand || token == ")" || token == `"`):
		s.open = s.open[:len(s.open)-1]
	case token == `"`:
		s.push(`"`)
	case in.atPattern && !strings.HasSuffix(s.script[:s.at], "$("):
		in.atPattern, s.atCommand = token != ")", token == ")" || token == "in"
	case token == "(" || token == "$(":
		s.push(")")
		s.atCommand = true
	case token == "{": // also after a function's name
		s.push("}")
		s.atCommand = true
	case token == "&&" || token[0] == '|':
		in.chained = in.chained || token == "&&"
		in.negated = in.negated && token != "&&" && token != "||"
		s.atCommand, s.joined = true, true
	case strings.HasPrefix(token, "<<") && token != "<<<":
		s.documents = append(s.documents, token)
	case !atCommand:
	case closers[token] != "":
		s.push(closers[token])
	case token == "then" || token == "else" || token == "do":
		s.atCommand = true
	case token == "!":
		in.negated, s.atCommand = true, true
	case token == "exit":
		s.open[0].exits = true
	}
}

func (s *scanner) skipDocuments() {
	for _, opener := range s.documents {
		word, indented := strings.CutPrefix(opener[len("<<"):], "-")
		word = unquoted.Replace(strings.TrimSpace(word))
		for line := range strings.Lines(s.script[s.at:]) {
			s.at += len(line)
			if indented {
				line = strings.TrimLeft(line, "\t")
			}
			if strings.TrimSuffix(line, "\n") == word {
				break
			}
		}
	}
	s.documents = nil
}
