package spec

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

var invisibles = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n",
	"\ufeff", "", "\u200b", "",
	"\u00a0", " ", "\u2007", " ", "\u202f", " ", "\u3000", " ",
)

// bullets are what word processors and phones put in place of "-".
const bullets = "•◦▪‣●○■⁃・"

// clean undoes what editors and pasting do to Markdown. Every line keeps its number.
func clean(markdown string) []byte {
	out := make([]byte, 0, len(markdown)+1)
	for line := range strings.Lines(blankFrontMatter(invisibles.Replace(markdown))) {
		line = strings.TrimRight(line, " \t\n")
		rest := strings.TrimLeft(line, " \t")
		column := 0
		for _, c := range line[:len(line)-len(rest)] {
			out = append(out, ' ')
			for column++; c == '\t' && column%4 != 0; column++ {
				out = append(out, ' ')
			}
		}
		if r, size := utf8.DecodeRuneInString(rest); strings.ContainsRune(bullets, r) {
			rest = "- " + strings.TrimLeft(rest[size:], " \t")
		}
		out = append(out, strings.ReplaceAll(rest, "\t", " ")...)
		out = append(out, '\n')
	}
	return out
}

// Front matter must open with a key, or a spec between two rules would vanish.
var frontMatter = regexp.MustCompile(`(?s)^\s*(?:---|\+\+\+)[ \t]*\n\s*(?:#[^\n]*\n)*[\w-]+[ \t]*[:=].*?\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|$)`)

func blankFrontMatter(s string) string {
	matter := frontMatter.FindString(s)
	return strings.Repeat("\n", strings.Count(matter, "\n")) + s[len(matter):]
}
