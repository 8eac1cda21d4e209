// Package markdown puts other people's text into Markdown so that it stays text.
package markdown

import (
	"regexp"
	"strings"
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
	text = oneLine(text)
	fence := ticks(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

// Indent continues a list item over the text's later lines.
func Indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// live matches what would do more than show: HTML, an image or a link, an escape, a new block, and a mention.
var live = regexp.MustCompile(`[<\[\\]|^(#+ |~~~)|\B@[\w][\w./-]*`)

// Line returns the text on one line. Emphasis and code spans are kept, and all else is made inert.
func Line(text string) string {
	var out strings.Builder
	for text = oneLine(text); text != ""; {
		prose, span, rest := cutCode(text)
		out.WriteString(live.ReplaceAllStringFunc(strings.ReplaceAll(prose, "`", "'"), func(found string) string {
			if found[0] == '@' {
				return Code(found)
			}
			return `\` + found
		}))
		if span != "" && strings.HasSuffix(out.String(), "`") {
			out.WriteByte(' ') // two spans side by side would merge their backticks
		}
		out.WriteString(span)
		if text = rest; span != "" && strings.HasPrefix(rest, "@") {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// cutCode splits the text around its first code span.
func cutCode(text string) (before, span, after string) {
	runs := backticks.FindAllStringIndex(text, 64)
	for i, open := range runs {
		for _, end := range runs[i+1:] {
			if end[1]-end[0] == open[1]-open[0] {
				return text[:open[0]], text[open[0]:end[1]], text[end[1]:]
			}
		}
	}
	return text, "", ""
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

var opening = regexp.MustCompile("^```+[^`]*$")

// Tidy drops the extra empty lines that templates leave between blocks. Code blocks stay as they are.
func Tidy(text string) string {
	var out strings.Builder
	fence, blank := "", true
	for line := range strings.Lines(text) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence == "" && opening.MatchString(trimmed):
			fence = backticks.FindString(trimmed)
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
