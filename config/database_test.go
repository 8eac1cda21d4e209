package config_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestADatabaseURLIsWrittenInPlaceOrGivenAsASecret(t *testing.T) {
	const plain, secret = "postgres://bot@db.example.com/runs", "postgresql://bot:" + token + "@db.example.com/runs"
	t.Setenv("TEST_DATABASE", secret)
	for setting, want := range map[string]string{plain: plain, "{env: TEST_DATABASE}": secret} {
		s := mustLoad(t, minimal+"role: receive\ndatabase: "+setting)
		if got := s.Database.URL.Value(); got != want || !s.Database.Shared() {
			t.Errorf("%s gave %s", setting, got)
		}
		if printed := fmt.Sprintf("%v %+v", s, s); strings.Contains(printed, token) || !strings.Contains(printed, "://db.example.com/runs") {
			t.Errorf("the settings print as %s", printed)
		}
	}
}

func TestBadSettingsForServersAreNamedWithoutTheirPasswords(t *testing.T) {
	for setting, want := range map[string]string{
		"database: postgres://bot:" + token + "@db/runs":      "database holds a password: give the whole URL as {env: NAME} or {file: PATH}",
		"database: postgres://db/runs?password=" + token:      "database holds a password",
		"database: postgres://bot:" + token + "/x@db/runs":    "percent-encoded",
		"database: host=db password=" + token:                 "database must be a path or a postgres:// URL",
		"database: mysql://db/runs":                           "a URL like postgres://",
		"database: {file: token.txt}":                         "a URL like postgres://",
		"role: receive":                                       "no other server can work on a SQLite file",
		"role: boss":                                          "use receive, work or both",
		"concurrency: {per_run: -1}":                          "cannot be negative",
		"retention: 5m":                                       "retention must be at least 1h",
		"shutdown_grace: 0s":                                  "shutdown_grace must be at least 1s",
		"    renamed: {acme/shop: acme/store}":                `renamed: "acme/shop" must be a repository's first name`,
		"    renamed: {acme/a: acme/shop, acme/b: acme/shop}": `renamed: "acme/b"`,
	} {
		if _, err := load(t, minimal+setting); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), token) {
			t.Errorf("%s gave %v", setting, err)
		}
	}
}
