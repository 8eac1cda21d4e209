package markdown

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	// active matches what starts HTML, a link, an image, an escape or an entity.
	active = regexp.MustCompile(`[<\[\\]|&#?\w+;`)
	// linked matches the words that a forge makes a mention or a link of, whatever is escaped in them.
	linked = regexp.MustCompile(`(?i)@[\w-]|://|www\.|\[\[`)
	// punctuated splits a word from the marks of the sentence around it.
	punctuated = regexp.MustCompile(`^([("'*_~]*)(.*?)([)"'*~.,:;!?]*)$`)
	// blockStart matches as far as the mark that would make a line a list item, a heading, a quote, a rule, a fence or a table's second row.
	blockStart = regexp.MustCompile(`^(\d*)(?:[.)](?: |$))|^(?:(?:#+|[-+*:])(?: |$)|>|~~~|\$\$|[-*_= ]+$|[-:| ]+$)`)
	// A bot takes a line that starts with a slash for a command. Ours does so in bold too, or if the line is one plain code span.
	command       = regexp.MustCompile(`^(\**)([/／])(\pL.*)`)
	commandInCode = regexp.MustCompile("^`[/／][^`]+`[.!]?$")
)

// Line returns the text on one line. Emphasis and code spans are kept, mentions
// and addresses become code, and all else is made inert.
func Line(text string) string {
	var out strings.Builder
	writeSpan := func(span string) {
		// Two spans side by side would merge their backticks, and an email address would take in a word and the backtick after it.
		before := out.String()[strings.LastIndexByte(out.String(), ' ')+1:]
		if (span != "" && strings.HasSuffix(before, "`")) || (strings.Contains(span, "@") && strings.Trim(before, `("'*_~`) != "") {
			out.WriteByte(' ')
		}
		out.WriteString(span)
	}
	for text = Flatten(text); text != ""; {
		prose, span, rest := cutCode(text)
		for i, word := range strings.Split(strings.ReplaceAll(prose, "`", "'"), " ") {
			if i > 0 {
				out.WriteByte(' ')
			}
			if !linked.MatchString(word) {
				out.WriteString(active.ReplaceAllString(word, `\$0`))
				continue
			}
			parts := punctuated.FindStringSubmatch(word)
			out.WriteString(parts[1])
			writeSpan(Code(parts[2]))
			out.WriteString(parts[3])
		}
		writeSpan(span)
		text = rest
	}
	line := out.String()
	if found := command.FindStringSubmatch(line); found != nil {
		return found[1] + fmt.Sprintf("&#%d;", []rune(found[2])[0]) + found[3]
	}
	if commandInCode.MatchString(line) {
		return "`` " + strings.Trim(strings.TrimRight(line, ".!"), "`") + " ``" + line[strings.LastIndexByte(line, '`')+1:]
	}
	if found := blockStart.FindStringSubmatch(line); found != nil {
		return found[1] + `\` + line[len(found[1]):]
	}
	return line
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
