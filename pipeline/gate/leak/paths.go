package leak

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	// A .pem or .key file may as well be public, so those are judged by their content.
	credentialsName = regexp.MustCompile(`(?i)(^|/)(\.env([._-][^/]*)?|[^/]+\.env|id_(rsa|dsa|ecdsa|ed25519)(_sk)?|[._]netrc|\.git-credentials|\.pgpass` +
		`|\.pypirc|\.htpasswd|\.?credentials\.json|\.aws/credentials|\.cargo/credentials(\.toml)?|\.gem/credentials|\.kube/config|\.docker/config\.json` +
		`|config/master\.key|[^/]+\.(p12|pfx|jks|keystore|kdbx|ppk|tfstate(\.backup)?))$`)
	harmlessName = regexp.MustCompile(`(?i)(^|[._-])(examples?|samples?|templates?|tmpl|tpl|dist|defaults?|schema|test|truststore)([._-]|$)` +
		`|\.(md|[cm]?[jt]s|py|go|rb)$|^(go\.env|debug\.keystore)$`)
	fixtureFolder = regexp.MustCompile(`(^|/)(testdata|(__)?fixtures(__)?)/`)
)

func holdsCredentials(file string) bool {
	return credentialsName.MatchString(file) && !harmlessName.MatchString(path.Base(file)) && !fixtureFolder.MatchString(file)
}

// gitName matches all that Linux, macOS or Windows take for the name .git.
var gitName = regexp.MustCompile(`(?i)(^|[/\\])(\.git|git~1)[. ]*([/\\:]|$)`)

func entersGitFolder(file string) bool {
	return gitName.MatchString(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) { // HFS+ ignores these
			return -1
		}
		return r
	}, file))
}

// escapingLinks returns the links that lead out of the repository or into its .git,
// by themselves or through others. Case is ignored, as it is on macOS.
func escapingLinks(links map[string]string) (escaping []string) {
	folded := map[string]string{}
	for link, target := range links {
		folded[strings.ToLower(link)] = strings.ToLower(target)
	}
	for link := range links {
		if escapes(link, links) || escapes(strings.ToLower(link), folded) {
			escaping = append(escaping, link)
		}
	}
	slices.Sort(escaping)
	return escaping
}

// escapes follows a path a name at a time, as the kernel does.
func escapes(file string, links map[string]string) bool {
	const mostLinks = 40 // past this, Linux takes the path for a loop
	at, ahead := ".", strings.Split(file, "/")
	for followed := 0; len(ahead) > 0 && followed <= mostLinks; {
		next := path.Join(at, ahead[0])
		target, isLink := links[next]
		switch ahead = ahead[1:]; {
		case next == "..", entersGitFolder(next), path.IsAbs(target):
			return true
		case isLink:
			ahead = append(strings.Split(target, "/"), ahead...)
			followed++
		default:
			at = next
		}
	}
	return false
}
