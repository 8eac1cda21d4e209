package markdown

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner, joiner     = '\u200c', '\u200d'
	textStyle, emojiStyle = '\ufe0e', '\ufe0f'
)

// flag matches those of England, Scotland and Wales, which are all the honest use that tag characters have.
var flag = regexp.MustCompile(`^\x{1f3f4}\x{e0067}\x{e0062}` +
	`(?:\x{e0065}\x{e006e}\x{e0067}|\x{e0073}\x{e0063}\x{e0074}|\x{e0077}\x{e006c}\x{e0073})\x{e007f}`)

func isInvisible(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector) &&
		!unicode.Is(unicode.Prepended_Concatenation_Mark, r) // Arabic's number signs, which do show
}

// withoutInvisible drops the characters that show nothing, and change nothing in how their neighbours show.
func withoutInvisible(text string) string {
	var out strings.Builder
	var before rune
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == '🏴' {
			size = max(size, len(flag.FindString(text)))
		}
		after, _ := utf8.DecodeRuneInString(text[size:])
		if !isInvisible(r) || shapes(before, r, after) {
			out.WriteString(text[:size])
			before = r
		}
		text = text[size:]
	}
	return out.String()
}

// shapes reports whether an invisible character picks a form of its neighbours. A row of them never does.
func shapes(before, r, after rune) bool {
	switch {
	case r == emojiStyle || r == textStyle:
		return isEmoji(before) || after == '\u20e3' // a keycap
	case r == joiner && (isEmoji(before) || before == emojiStyle):
		return isEmoji(after)
	case r == joiner || r == nonJoiner:
		return before >= '\u0600' && unicode.In(before, unicode.L, unicode.M) && !isInvisible(before) &&
			!unicode.In(before, unicode.Latin, unicode.Greek, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
	case unicode.Is(unicode.Variation_Selector, r) || r == '\u180e': // the second parts Mongolian's vowels
		return unicode.In(before, unicode.Han, unicode.Mongolian) && unicode.IsLetter(before)
	}
	return false
}

// isEmoji errs towards yes. The range holds emoji that are newer than Go's tables.
func isEmoji(r rune) bool {
	return r >= utf8.RuneSelf && r != utf8.RuneError && (unicode.IsSymbol(r) || ('\U0001f000' <= r && r <= '\U0001faff') || strings.ContainsRune("‼⁉ℹ〰〽", r))
}

// terminalCodes has a fixed start, by which the search skips all other text.
var terminalCodes = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`)

// WithoutTerminalCodes drops colours, moves of the cursor and NULs from a program's output.
func WithoutTerminalCodes(output string) string {
	return strings.ReplaceAll(terminalCodes.ReplaceAllString(output, ""), "\x00", "")
}
