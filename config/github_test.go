package config_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func onGitHub(login string) string {
	return "forges:\n  github: {webhook_secret: {env: TEST_HOOK_SECRET}, repositories: [acme/shop], " + login + "}"
}

func TestAGitHubAppNeedsOnlyItsIDAndKey(t *testing.T) {
	s := mustLoad(t, onGitHub("app: {id: 7, private_key: {file: token.txt}}"))
	forge := s.Forges["github"]
	if forge.URL != "https://github.com" || forge.WriteInterval != time.Second || forge.App.PrivateKey.Value() != token {
		t.Errorf("forge = %+v, want github.com, a second between writes, and the key", forge)
	}
	if key := filepath.Join(filepath.Dir(s.File), "token.txt"); !slices.Contains(s.PrivatePaths(), key) {
		t.Errorf("the sandbox may show %s", key)
	}
}

func TestALoginThatIsMissingOrAmbiguousIsNamed(t *testing.T) {
	for login, want := range map[string]string{
		"":                                       "forges.github.app is required, or else token, or use_gh",
		"use_gh: true, token: {file: token.txt}": "keep one",
		"app: {private_key: {file: token.txt}}":  "forges.github.app.id is required",
		"app: {id: 7}":                           "forges.github.app.private_key is required",
		"type: gitea, url: 'https://git.example.com', use_gh: true": "are for github",
	} {
		if _, err := load(t, onGitHub(login)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", login, err, want)
		}
	}
}
