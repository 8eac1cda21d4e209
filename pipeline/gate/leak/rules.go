package leak

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// ruleSet is gitleaks' own file of rules. They are applied here, as its detector applies them, because
// the detector would bring archive readers and a terminal library, and compiles every rule at once.
type ruleSet struct {
	Rules     []*rule
	Allowlist allowlist
}

type rule struct {
	ID Rule
	// A rule applies to a text that holds one of its keywords, in a file that fits its path.
	Keywords    []string
	Path, Regex *pattern
	SecretGroup int
	Entropy     float64
	Allowlists  []allowlist
}

// allowlist describes what only looks like a secret.
type allowlist struct {
	Condition, RegexTarget string
	Paths, Regexes         []*pattern
	StopWords              []string
}

// pattern is a regular expression that is compiled when it is first needed, as most never are.
type pattern struct {
	spansLines bool
	compiled   func() *regexp.Regexp
}

func (p *pattern) UnmarshalText(text []byte) error {
	source := string(text)
	p.spansLines = strings.Contains(source, `(?s`) || strings.Contains(source, `[\s\S`) || strings.Contains(source, `[\r\n]`)
	p.compiled = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	return nil
}

func anyFits(patterns []*pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(p *pattern) bool { return p.compiled().MatchString(text) })
}

var rules = sync.OnceValue(func() (set ruleSet) {
	if err := toml.Unmarshal([]byte(gitleaks.DefaultConfig), &set); err != nil {
		panic(err) // the text is part of the program, and the tests read it
	}
	for _, r := range set.Rules {
		if r.ID == genericRule {
			r.Keywords = genericKeywords
		}
	}
	return set
})

// findByRules returns the secrets in a file's text. The path is empty for other text.
func findByRules(path, text string) (matches []match) {
	lower := lowerASCII(text)
	for _, r := range rules().Rules {
		if r.Regex == nil || (r.Path != nil && !r.Path.compiled().MatchString(path)) {
			continue
		}
		for _, part := range r.candidates(lower) {
			for _, m := range r.find(path, text[part.start:part.end]) {
				matches = append(matches, match{part.start + m.start, part.start + m.end, r.ID})
			}
		}
	}
	return matches
}

// lowerASCII keeps each byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}

// candidates returns the parts of a text that are worth the slow search: each line with a keyword, and the next.
func (r *rule) candidates(lower string) (parts []match) {
	var found []match
	for _, keyword := range r.Keywords {
		for start := range occurrences(lower, keyword) {
			found = append(found, match{start: start})
		}
	}
	if len(found) > 0 && r.Regex.spansLines {
		return []match{{end: len(lower)}}
	}
	lineEnd := func(from int) int {
		if i := strings.IndexByte(lower[from:], '\n'); i >= 0 {
			return from + i + 1
		}
		return len(lower)
	}
	done := 0
	for _, keyword := range inOrder(found) {
		if keyword.start < done {
			continue
		}
		start := done + strings.LastIndexByte(lower[done:keyword.start], '\n') + 1
		done = lineEnd(keyword.start)
		if last := len(parts) - 1; last >= 0 && start <= parts[last].end {
			parts[last].end = lineEnd(done)
		} else {
			parts = append(parts, match{start: start, end: lineEnd(done)})
		}
	}
	return parts
}

func (r *rule) find(path, text string) (matches []match) {
	for _, groups := range r.Regex.compiled().FindAllStringSubmatchIndex(text, -1) {
		m := r.secretIn(groups)
		const reach = 1 << 10 // a minified file is all one line
		before, after := text[max(0, groups[0]-reach):groups[0]], text[groups[1]-1:min(len(text), groups[1]+reach)]
		after, _, _ = strings.Cut(after, "\n")
		c := candidate{
			path: path, secret: text[m.start:m.end], match: strings.Trim(text[groups[0]:groups[1]], "\n"),
			line: before[strings.LastIndexByte(before, '\n')+1:] + text[groups[0]:groups[1]-1] + after,
		}
		// The list for all rules also skips files by name, which an agent could pick.
		if (r.Entropy == 0 || entropy(c.secret) > r.Entropy) && !c.isNoise(r.ID) && !rules().Allowlist.excusesText(c) &&
			!slices.ContainsFunc(r.Allowlists, c.isExcusedBy) {
			matches = append(matches, m)
		}
	}
	return matches
}

// secretIn picks the rule's group, or else the first that is not empty, or else the whole match.
func (r *rule) secretIn(groups []int) match {
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i+1] > groups[i] {
			return match{groups[i], groups[i+1], r.ID}
		}
	}
	return match{groups[0], groups[1], r.ID}
}

// candidate is a match, in each of the forms that an allowlist can look at.
type candidate struct{ path, secret, match, line string }

func (c candidate) isExcusedBy(list allowlist) bool {
	if list.Condition == "AND" {
		return (len(list.Paths) == 0 || anyFits(list.Paths, c.path)) && list.excusesText(c)
	}
	return anyFits(list.Paths, c.path) || list.excusesText(c)
}

func (l allowlist) excusesText(c candidate) bool {
	target, lower := c.secret, strings.ToLower(c.secret)
	switch l.RegexTarget {
	case "match":
		target = c.match
	case "line":
		target = c.line
	}
	return anyFits(l.Regexes, target) || slices.ContainsFunc(l.StopWords, func(word string) bool { return strings.Contains(lower, word) })
}

// entropy is Shannon's, in bits a byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if share := float64(count) / float64(len(text)); count > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
