package leak

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	gitleaks "github.com/zricethezav/gitleaks/v8/config"
)

// A newer gitleaks may use a feature that this package would silently ignore.
func TestEveryRuleOfGitleaksIsUnderstood(t *testing.T) {
	var unknown *toml.StrictMissingError
	if err := toml.NewDecoder(strings.NewReader(gitleaks.DefaultConfig)).DisallowUnknownFields().Decode(new(ruleSet)); !errors.As(err, &unknown) {
		t.Fatalf("got %v", err)
	}
	for _, field := range unknown.Errors {
		if key := field.Key(); !slices.Contains([]string{"title", "minVersion", "description"}, key[len(key)-1]) {
			t.Errorf("%v is not applied", key)
		}
	}
	var ids []Rule
	patterns := rules().Allowlist.Regexes
	for _, r := range rules().Rules {
		ids, patterns = append(ids, r.ID), append(patterns, r.Regex, r.Path)
		for _, list := range r.Allowlists {
			patterns = slices.Concat(patterns, list.Paths, list.Regexes)
		}
		if r.Regex == nil && r.ID != "pkcs12-file" { // credentialsName has that one
			t.Errorf("%s goes by a file's name alone", r.ID)
		}
		if keywords := strings.Join(r.Keywords, ""); r.Regex != nil && (keywords == "" || keywords != lowerASCII(keywords)) {
			t.Errorf("%s would never be tried, with the keywords %q", r.ID, r.Keywords)
		}
	}
	for _, p := range patterns {
		if p != nil {
			p.compiled() // it panics on a bad one
		}
	}
	if !slices.Contains(ids, genericRule) || !slices.Contains(ids, privateKeyRule) {
		t.Error("a rule that isNoise narrows has another name now")
	}
}

func TestNamesThatGitTakesForItsFolder(t *testing.T) {
	for path, want := range map[string]bool{
		".git/config": true, "a/.GIT/hooks/x": true, "a/.git": true, "GIT~1/x": true, ".git. /x": true, `a\.git\x`: true,
		".g\u200cit/x": true, ".git::$INDEX_ALLOCATION/x": true,
		".gitignore": false, ".github/x": false, "a.git/x": false, "git/x": false,
	} {
		if entersGitFolder(path) != want {
			t.Errorf("%q: want %t", path, want)
		}
	}
}

func TestNamesOfFilesThatHoldCredentials(t *testing.T) {
	for want, paths := range map[bool]string{
		true: ".env api/.env.local .env.production prod.env .ssh/id_ed25519 id_rsa .netrc .aws/credentials credentials.json a.p12 a.PFX terraform.tfstate",
		false: `.env.example .env.sample .env.local.template example.env .env.test .envrc env.go .env.d.ts id_rsa.pub ca.pem public.key
			credentials.go docs/credentials.md testdata/a.env debug.keystore .env/lib/a.txt`,
	} {
		for path := range strings.FieldsSeq(paths) {
			if holdsCredentials(path) != want {
				t.Errorf("%s: want %t", path, want)
			}
		}
	}
}
