package rules

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/markdown"
)

var (
	pathLike = regexp.MustCompile("`[^`\n]+`|[\\pL\\pM\\d_./\\\\%@+~-]+")
	notAWord = regexp.MustCompile(`[^\pL\d]+`)
	// lead is what may stand before a line's words: a bullet, a number, a box, a heading's marks.
	lead    = regexp.MustCompile(`^(\s|[-*+•–>#|]|\d+[.)]|\[[ xX]\])*`)
	noValue = regexp.MustCompile(`(?i)^(tbd|todo|tbc|open|unknown|no response|answer|a)?$`)
)

// withoutAsides drops what a reader does not see, such as the hints that a template leaves in comments.
func withoutAsides(text string) string {
	return markdown.Visible(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"))
}

// plain keeps only the words, in lower case.
func plain(text string) string {
	return strings.TrimSpace(notAWord.ReplaceAllString(strings.ToLower(text), " "))
}

// saysSomething reports whether the text is more than a placeholder.
func saysSomething(text string) bool { return !noValue.MatchString(plain(text)) }

// mentioned lists the files that the text names: bare, in code, or at the end of a link.
func mentioned(text string, paths []string) []string {
	known := map[string]string{}
	for _, file := range paths {
		known[strings.ToLower(file)] = file
	}
	var files []string
	for _, word := range pathLike.FindAllString(text, -1) {
		if decoded, err := url.PathUnescape(word); err == nil {
			word = decoded
		}
		word = path.Clean(strings.TrimRight(strings.ReplaceAll(strings.Trim(word, "`"), `\`, "/"), "."))
		// Only a link to a forge has more before the path.
		isLink := strings.Contains(word, "/blob/") || strings.Contains(word, "/src/branch/") || strings.Contains(word, "/src/commit/")
		for rest, more := strings.TrimLeft(strings.ReplaceAll(word, "../", ""), "/"), true; more; {
			if file := known[strings.ToLower(rest)]; file != "" {
				if !slices.Contains(files, file) {
					files = append(files, file)
				}
				break
			}
			_, rest, more = strings.Cut(rest, "/")
			more = more && isLink
		}
	}
	return files
}

// labelled returns what follows each label: the rest of its line, or the section if the label stands alone.
func labelled(text string, label *regexp.Regexp) string {
	var values strings.Builder
	open := false
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.ReplaceAll(lead.ReplaceAllString(line, ""), "|", ":"), ":")
		switch {
		case label.MatchString(plain(name)):
			open = plain(value) == ""
			values.WriteString(value + "\n")
		case strings.HasPrefix(line, "#"):
			open = false
		case open:
			values.WriteString(line)
		}
	}
	return values.String()
}
