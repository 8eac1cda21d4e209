// Package markdown puts other people's text into Markdown so that it stays
// text, and takes out of their Markdown what its readers never saw.
package markdown

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var backticks = regexp.MustCompile("`+")

// ticks returns a run of backticks that is longer than any in the text.
func ticks(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// Fence returns the text as a code block that it cannot end.
func Fence(text string) string {
	fence := ticks(text, 3)
	return fence + "\n" + strings.TrimRight(text, "\r\n") + "\n" + fence
}

// Code returns the text as a code span, on one line.
func Code(text string) string {
	text = cmp.Or(Flatten(text), " ") // two backticks alone would open a span
	fence := ticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Indent continues a list item over the text's later lines.
func Indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

// Flatten puts the text on one line, with a single space for each stretch of spaces and control characters.
// Invisible characters are dropped, since they could hide a word or turn the rest of the line around.
func Flatten(text string) string {
	spaced := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	return strings.Join(strings.Fields(withoutInvisible(spaced)), " ")
}

// Clip cuts the text to at most limit bytes, and shows that it did.
func Clip(limit int, text string) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

var opening = regexp.MustCompile("^(?:(```+)[^`]*|(~~~+).*)$")

// Tidy drops the extra empty lines that templates leave between blocks. Code blocks stay as they are.
func Tidy(text string) string {
	var out strings.Builder
	fence, blank := "", true
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == "" && opening.MatchString(trimmed):
			fence = opening.ReplaceAllString(trimmed, "$1$2")
		case fence != "" && trimmed == fence:
			fence = ""
		case fence == "" && trimmed == "" && blank:
			continue
		}
		blank = trimmed == ""
		out.WriteString(line)
	}
	return strings.TrimSpace(out.String()) + "\n"
}
