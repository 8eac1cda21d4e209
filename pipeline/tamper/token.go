package tamper

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	slashComment = `//.*|/\*(?s:.*?)\*/`
	hashComment  = `\B#.*`
	quoted       = `"(?:[^"\\\n]|\\(?s:.))*"|'(?:[^'\\\n]|\\.)*'`
	backquoted   = "`[^`]*`"
	tripleQuoted = `"""(?s:.*?)"""|'''(?s:.*?)'''`
	// In a shell script a string may span lines, and $# starts no comment.
	shellQuoted = `\$\{?#|\\.|"(?:[^"\\]|\\(?s:.))*"|'[^']*'`
	// A regular expression is taken with the bracket before it, to tell it from a division.
	jsRegexp = `\(/(?:[^/*\\\n]|\\.)(?:[^/\\\n]|\\.)*/`
)

func lexer(comment string, literals ...string) *regexp.Regexp {
	return regexp.MustCompile(`(` + comment + `)|` + strings.Join(literals, "|") + `|[\pL\d_]+|\S`)
}

// lexers holds a pattern for the tokens of each language, whose first group is a comment.
var lexers = func() map[string]*regexp.Regexp {
	all := map[string]*regexp.Regexp{}
	for extensions, pattern := range map[string]*regexp.Regexp{
		".go":                                   lexer(slashComment, quoted, backquoted),
		".js .jsx .mjs .cjs .ts .tsx .mts .cts": lexer(slashComment, quoted, "`(?:[^`\\\\]|\\\\(?s:.))*`", jsRegexp),
		".rs":                                   lexer(slashComment, `r#"(?s:.*?)"#|"(?:[^"\\]|\\(?s:.))*"|'\\?.'`),
		".java .kt .scala .swift .cs .c .h .cc .cpp .hpp .php .dart": lexer(slashComment, tripleQuoted, quoted),
		".py .rb .ex .exs .pl .t":                                    lexer(hashComment, tripleQuoted, quoted),
		".sh .bash .bats":                                            lexer(hashComment, shellQuoted),
	} {
		for extension := range strings.FieldsSeq(extensions) {
			all[extension] = pattern
		}
	}
	return all
}()

func isCode(file string) bool { return lexers[path.Ext(file)] != nil }

// line is the tokens of one line, which a string may stretch over several.
type line struct {
	number, indent int
	source         string
	tokens         []string
}

var (
	buildTag      = regexp.MustCompile(`^//go:build `)
	exampleOutput = regexp.MustCompile(`^// ?(Unordered o|O)utput:`)
)

// lex drops white space and comments, except those that Go's tests act on.
func lex(file, text string) []line {
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var lines []line
	number, end, fresh, inOutput := 1, 0, true, false
	for _, match := range lexers[path.Ext(file)].FindAllStringSubmatchIndex(text, -1) {
		gap, token, isComment := text[end:match[0]], text[match[0]:match[1]], match[2] >= 0
		number += strings.Count(gap, "\n")
		fresh = fresh || strings.Contains(gap, "\n")
		inOutput = isComment && (inOutput || exampleOutput.MatchString(token))
		if !isComment || inOutput || buildTag.MatchString(token) {
			if fresh {
				start := strings.LastIndexByte(text[:match[0]], '\n') + 1
				source, _, _ := strings.Cut(text[match[0]:], "\n")
				lines, fresh = append(lines, line{number: number, indent: match[0] - start, source: source}), false
			}
			last := &lines[len(lines)-1]
			last.tokens = append(last.tokens, normal(token)...)
		}
		number, end = number+strings.Count(token, "\n"), match[1]
	}
	return lines
}

var unescape = strings.NewReplacer(`\"`, `"`, `\'`, `'`)

// normal gives each string the same quotes, since formatters change them.
func normal(token string) []string {
	switch {
	case len(token) > 1 && token[0] == '(':
		return []string{"(", token[1:]}
	case len(token) > 1 && (token[0] == '"' || token[0] == '\''):
		return []string{`"` + unescape.Replace(token[1:len(token)-1]) + `"`}
	}
	return []string{token}
}

// join leaves out the punctuation that formatters add and remove: most round
// brackets, semicolons, and commas and backslashes that only end a line.
func join(tokens []string) string {
	kept, needed := make([]string, 0, len(tokens)), neededBrackets(tokens)
	for i, token := range tokens {
		trailing := token == "," && (i+1 == len(tokens) || isCloser(tokens[i+1]))
		if needed[i] || !trailing && !slices.Contains([]string{"(", ")", ";", `\`}, token) {
			kept = append(kept, token)
		}
	}
	return strings.Join(kept, " ")
}
