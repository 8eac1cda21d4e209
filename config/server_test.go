package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wavestack/config"
)

const (
	token   = "t0ken-value"
	minimal = `forges:
  gitea:
    url: https://git.example.com/
    token: {file: token.txt}
    webhook_secret: {env: TEST_HOOK_SECRET}
    repositories: [acme/shop]
`
)

// load reads settings from a folder and an environment that hold the secrets of minimal.
func load(t *testing.T, settings string) (*config.Server, error) {
	t.Helper()
	t.Setenv("TEST_HOOK_SECRET", "hook-value")
	t.Setenv("TEST_BLANK", " ")
	t.Setenv("ANTHROPIC_API_KEY", "model-value")
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"wavestack.yaml": settings, "token.txt": token + "\n"} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return config.Load("wavestack.yaml")
}

func mustLoad(t *testing.T, settings string) *config.Server {
	t.Helper()
	server, err := load(t, settings)
	if err != nil {
		t.Fatal(err)
	}
	return server
}

func TestAForgeIsAllThatTheSettingsNeed(t *testing.T) {
	s := mustLoad(t, minimal)
	forge := s.Forges["gitea"]
	if forge.Type != config.Gitea || forge.URL != "https://git.example.com" {
		t.Errorf("forge = %+v, want Gitea at an address with no slash at its end", forge)
	}
	if forge.Token.Value() != token || forge.WebhookSecret.Value() != "hook-value" {
		t.Errorf("secrets = %q and %q, want those of the file and the environment", forge.Token.Value(), forge.WebhookSecret.Value())
	}
	if s.Sandbox != config.Bubblewrap || s.SweepInterval != time.Minute || s.Agents[s.Agent].Type != config.Claude {
		t.Errorf("settings = %+v, want bubblewrap, a sweep each minute and Claude Code", s)
	}
}

func TestSettingsWorkAsPeopleTypeThem(t *testing.T) {
	s := mustLoad(t, "\ufeff"+strings.ReplaceAll(`trusted_users: ["@Alice"]
agents: {claude: {api_url: "https://models.example.com/"}}
forges:
  Gitea:
    url: https://git.example.com/
    token: {file: token.txt}
    repositories: [Acme/Shop/, acme/shop, "https://git.example.com/acme/blog.git"]
`, "\n", "\r\n"))
	forge := s.Forges["Gitea"]
	got := fmt.Sprintln(forge.Type, forge.Repositories, s.TrustedUsers, s.Agents["claude"].APIURL)
	if want := "gitea [Acme/Shop acme/blog] [Alice] https://models.example.com\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestWithNoWebhookSecretNobodyCanSignADelivery(t *testing.T) {
	polling := strings.Replace(minimal, "{env: TEST_HOOK_SECRET}", "", 1)
	one, other := mustLoad(t, polling).Forges["gitea"], mustLoad(t, polling).Forges["gitea"]
	if !one.Polls() || one.WebhookSecret.Value() == other.WebhookSecret.Value() {
		t.Errorf("Polls = %v, with the secret %q twice; want one that cannot be guessed", one.Polls(), one.WebhookSecret.Value())
	}
}

func TestATokenOpensTheDashboardToOtherAddressesAndIsKeptSecret(t *testing.T) {
	s := mustLoad(t, minimal+"admin_listen: 0.0.0.0:7421\nadmin_token: {env: ANTHROPIC_API_KEY}")
	if s.AdminToken.Value() != "model-value" || s.Secrets()[0] != s.AdminToken {
		t.Errorf("AdminToken = %q, want that of the environment, and among the secrets", s.AdminToken.Value())
	}
}

func TestTwoAddressesMayShareAPortWhereTheyDoNotClash(t *testing.T) {
	mustLoad(t, minimal+"listen: 10.0.0.5:7421")
	mustLoad(t, minimal+"listen: 127.0.0.1:0\nadmin_listen: 127.0.0.1:0")
	mustLoad(t, minimal+"role: work\nadmin_listen: 127.0.0.1:7420")
}

func TestPathsStartAtTheSettingsFileOrAtHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	s := mustLoad(t, minimal+"data_dir: state\nsandbox_paths: [~/sdk, /opt/sdk]")
	if want := filepath.Join(filepath.Dir(s.File), "state", "wavestack.db"); s.Database.File != want {
		t.Errorf("Database = %s, want %s", s.Database, want)
	}
	if want := []string{filepath.Join(home, "sdk"), "/opt/sdk"}; !slices.Equal(s.SandboxPaths, want) {
		t.Errorf("SandboxPaths = %v, want %v", s.SandboxPaths, want)
	}
}

func TestSecretsStayOutOfLogsAndSandboxes(t *testing.T) {
	s := mustLoad(t, minimal)
	if printed := fmt.Sprintf("%v %+v", s, s); strings.Contains(printed, token) {
		t.Errorf("the token shows in %s", printed)
	}
	if file := filepath.Join(filepath.Dir(s.File), "token.txt"); !slices.Contains(s.PrivatePaths(), file) {
		t.Errorf("PrivatePaths = %v, want %s among them", s.PrivatePaths(), file)
	}
}

func TestBadSettingsGiveOneMessageThatNamesTheCause(t *testing.T) {
	with := func(old, replacement string) string { return strings.Replace(minimal, old, replacement, 1) }
	for _, c := range []struct{ name, settings, want string }{
		{"an empty file", "", "forges is empty: name at least one forge"},
		{"an unknown key", minimal + "wrokers: 2", `line 7: unknown key "wrokers": did you mean "workers"?`},
		{"an unknown key in a forge", with("repositories:", "repos:"), `line 6: unknown key "repos": did you mean "repositories"?`},
		{"an unknown key in an App", minimal + "    app: {key: a}", `line 7: unknown key "key": did you mean "private_key"?`},
		{"a dashboard that others can reach", minimal + "admin_listen: :7421", "admin_listen is :7421, which is not a loopback address: set admin_token to {env: NAME} or {file: PATH}"},
		{"a blank token for the dashboard", minimal + "admin_token: {env: TEST_BLANK}", "admin_token: the environment variable TEST_BLANK holds no value"},
		{"a repository's address with a login", with("acme/shop", "'https://bot:"+token+"@git.example.com/a/b'"), `forges.gitea.repositories: "https://git.example.com/a/b" is not of the form owner/name`},
		{"a word for a number", minimal + "workers: many", "line 7: workers must be a whole number"},
		{"a fraction", minimal + "workers: 2.5", "line 7: workers must be a whole number"},
		{"no workers", minimal + "workers: 0", "workers must be between 1 and 1000"},
		{"a duration without a unit", minimal + "sweep_interval: 60", "line 7: sweep_interval must be a duration with its unit, like 90s or 5m"},
		{"a price with its sign", minimal + "limits: {call_usd: $5}", "line 7: limits.call_usd must be a number"},
		{"a list for a word", minimal + "sandbox: [none]", "line 7: sandbox must be text"},
		{"a word for a list", with("[acme/shop]", "acme/shop"), "line 6: forges.gitea.repositories must be a list, like [a, b]"},
		{"a list of forges", "forges:\n- gitea", `line 2: forges must be a set of "key: value" pairs`},
		{"an unknown sandbox", minimal + "sandbox: docker", `sandbox is "docker": use bubblewrap or none`},
		{"a port alone", minimal + "listen: 7420", `listen is "7420": write it as host:port, like 127.0.0.1:7420`},
		{"one address twice", minimal + "listen: 127.0.0.1:7421", "listen is 127.0.0.1:7421 and admin_listen is 127.0.0.1:7421: give each a port of its own"},
		{"the dashboard's port on every interface", minimal + "listen: :7421", "listen is :7421 and admin_listen is 127.0.0.1:7421: give each a port of its own"},
		{"one address by two names", minimal + "admin_listen: localhost:7420", "listen is 127.0.0.1:7420 and admin_listen is localhost:7420: give each a port of its own"},
		{"a repository without its owner", with("acme/shop", "shop"), `forges.gitea.repositories: "shop" is not of the form owner/name`},
		{"a URL without a scheme", with("https://", ""), "forges.gitea.url must start with http:// or https://, and hold no password"},
		{"a URL with a password", with("https://", "https://bot:"+token+"@"), "forges.gitea.url must start with http:// or https://, and hold no password"},
		{"no secret", with("{file: token.txt}", ""), "forges.gitea.token is required: give it as {env: NAME} or {file: PATH}"},
		{"a blank secret", with("TEST_HOOK_SECRET", "TEST_BLANK"), "forges.gitea.webhook_secret: the environment variable TEST_BLANK holds no value"},
		{"a secret written in place", with("{file: token.txt}", token), "line 4: give a secret as {env: NAME} or {file: PATH}"},
		{"a secret's file that is missing", with("token.txt", "/missing/token"), "forges.gitea.token: open /missing/token: no such file or directory"},
		{"an unknown agent", minimal + "agent: robot", `agent is "robot": it must be one of the agents, claude`},
		{"an agent without a program", minimal + "agents: {mine: {type: command}}", "agents.mine.command is empty: list the program and its arguments"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := load(t, c.settings)
			if want := "wavestack.yaml: " + c.want; err == nil || err.Error() != want {
				t.Errorf("got  %v\nwant %s", err, want)
			}
		})
	}
}
