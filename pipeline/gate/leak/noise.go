package leak

import (
	"regexp"
	"strings"
)

// Two rules of gitleaks suit a person who reviews its findings, and would stop too much honest work
// here. The first takes any long value whose name has "key" or "token" in it, even an identifier.
const (
	genericRule    Rule = "generic-api-key"
	privateKeyRule Rule = "private-key"
)

// genericKeywords take the place of the rule's own.
var genericKeywords = []string{"secret", "passw", "api_key", "apikey", "api-key", "access_token", "auth_token", "api_token"}

var (
	secretName = regexp.MustCompile(`(?i)(secret|passw(or)?d|api[_-]?key|(secret|access)_?key|(access|auth|api)_token)['"]?\s*(=|:|:=|=>)\s*['"` + "`" + `]?$`)
	randomText = regexp.MustCompile(`^[A-Za-z\d+/=-]{20,}$`)
	// Tests and manuals are full of made-up values. The rules for a provider's own format apply to them all the same.
	madeUpPath = regexp.MustCompile(`(?i)(^|[/._-])(tests?|specs?|testdata|fixtures?|mocks?|examples?|samples?|docs?)[/._-]|\.(md|rst)$`)
	keyBody    = regexp.MustCompile(`[A-Za-z\d+/]{40}`)
)

// isNoise reports whether a match of those rules lacks what a real secret has.
func (c candidate) isNoise(rule Rule) bool {
	switch rule {
	case genericRule:
		name, _, _ := strings.Cut(c.match, c.secret)
		return madeUpPath.MatchString(c.path) || !secretName.MatchString(name) || !randomText.MatchString(c.secret) ||
			!strings.ContainsAny(c.secret, "0123456789")
	case privateKeyRule: // code that reads keys has their first and last line, and no key
		return !keyBody.MatchString(c.secret)
	}
	return false
}
