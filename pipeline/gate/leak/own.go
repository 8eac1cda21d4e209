package leak

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// armour is the first and last line of a key, which all keys of its kind share.
var armour = regexp.MustCompile(`-----[A-Z ]+-----`)

// spellings returns the forms in which a secret is likely to be written, without white space.
func spellings(secret string) []string {
	secret = strings.TrimSpace(secret)
	if len(secret) < 8 {
		return nil
	}
	all := []string{
		squeeze(armour.ReplaceAllString(secret, "")), squeeze(strings.ReplaceAll(secret, "\n", `\n`)),
		url.QueryEscape(secret), hex.EncodeToString([]byte(secret)),
	}
	// Inside a longer text, such as user:token, base64 has three forms, by the secret's place in its
	// group of three bytes. The characters at either end depend on the neighbours too, and are left off.
	for shift := range 3 {
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, shift), secret...))
			all = append(all, encoded[(shift*8+5)/6:(shift+len(secret))*8/6])
		}
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(form string) bool { return len(form) < 8 })
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\r' || c == '\t' }

func squeeze(text string) string {
	out := make([]byte, 0, len(text))
	for i := range len(text) {
		if !isSpace(text[i]) {
			out = append(out, text[i])
		}
	}
	return string(out)
}

// findOwn looks past white space, because encoders wrap their lines and YAML indents them.
func (s *Scanner) findOwn(text string) (matches []match) {
	if len(s.own) == 0 {
		return nil
	}
	squeezed := squeeze(text)
	for _, form := range s.own {
		// advance moves on in the text to the byte that is at this index once squeezed.
		at, index := 0, 0
		advance := func(target int) int {
			for ; index < target || isSpace(text[at]); at++ {
				if !isSpace(text[at]) {
					index++
				}
			}
			return at
		}
		for start := range occurrences(squeezed, form) {
			matches = append(matches, match{advance(start), advance(start+len(form)-1) + 1, OwnSecret})
		}
	}
	return matches
}

// occurrences yields where a text holds a word, without overlaps.
func occurrences(text, word string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; {
			i := strings.Index(text[from:], word)
			if i < 0 || !yield(from+i) {
				return
			}
			from += i + len(word)
		}
	}
}
