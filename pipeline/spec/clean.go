package spec

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/util"

	"wavestack/internal/markdown"
)

// bullets are what word processors and phones put in place of "-". The last two are Word's own.
const bullets = "•◦▪‣●○■⁃・·➢➤\uf0b7\uf0a7"

// clean undoes what editors and pasting do to Markdown. Every line keeps its number.
func clean(spec string) []byte {
	spec = markdown.WithoutTerminalCodes(spec)
	spec = strings.Map(plainRune, strings.ReplaceAll(spec, "\r\n", "\n"))
	out := make([]byte, 0, len(spec)+1)
	for line := range strings.Lines(blankFrontMatter(spec)) {
		line = strings.TrimRight(line, " \t\n")
		rest := strings.TrimLeft(line, " \t")
		margin := line[:len(line)-len(rest)]
		if r, size := utf8.DecodeRuneInString(rest); strings.ContainsRune(bullets, r) {
			rest = "- " + strings.TrimLeft(rest[size:], " \t")
		}
		width, _ := util.IndentWidth([]byte(margin), 0)
		out = append(out, strings.Repeat(" ", width)+strings.ReplaceAll(rest, "\t", " ")+"\n"...)
	}
	return out
}

func plainRune(r rune) rune {
	switch {
	case r == '\r':
		return '\n'
	case r == '\ufeff' || r == '\u200b':
		return -1
	case r > unicode.MaxASCII && unicode.Is(unicode.Zs, r):
		return ' '
	}
	return r
}

// Front matter must open with a key, or a spec between two rules would vanish.
var frontMatter = regexp.MustCompile(`(?s)^\s*(?:---|\+\+\+)[ \t]*\n\s*(?:#[^\n]*\n)*[\w-]+[ \t]*[:=].*?\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|$)`)

func blankFrontMatter(s string) string {
	matter := frontMatter.FindString(s)
	return strings.Repeat("\n", strings.Count(matter, "\n")) + s[len(matter):]
}
