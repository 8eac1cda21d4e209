package setup_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"wavestack/bot/setup"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

// initSays runs init on Gitea, and checks what it prints, with its error.
func initSays(t *testing.T, answers setup.Answers, want ...string) string {
	t.Helper()
	var out strings.Builder
	err := setup.Server(t.Context(), setup.Options{
		File: config.ServerFile, Out: &out, Answers: answers,
		Connect: func(f config.Forge) (forge.Forge, error) { return gitea.New(f.URL, f.Token.Value(), ""), nil },
	})
	said := fmt.Sprint(&out, err)
	for _, text := range want {
		if !strings.Contains(said, text) {
			t.Errorf("no %q in:\n%s", text, said)
		}
	}
	return said
}

func TestInitNamesWhatIsWrongAndWhatItDoesNotUse(t *testing.T) {
	server, err := localgitea.Start(t.Context(), localgitea.Options{Program: testtool.Path(t, "gitea"), Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(server.Stop)
	owner, err := server.NewUser(t.Context(), "acme")
	check(t, err)
	_, err = owner.NewRepo(t.Context(), "shop", fstest.MapFS{"README.md": {}})
	check(t, err)
	at := func(url, webhook string) setup.Answers {
		return setup.Answers{URL: url, Repositories: []string{"acme/shop"}, WebhookURL: webhook}
	}
	polling := at(server.URL, setup.Polling)

	t.Run("a wrong address", func(t *testing.T) {
		newUser(t)
		t.Setenv("GITEA_TOKEN", owner.Token)
		pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }))
		defer pages.Close()
		closed := httptest.NewServer(nil)
		closed.Close()
		for url, want := range map[string]string{
			server.URL + "/acme/shop": "its front page", server.URL + "/api/v1": "its front page", pages.URL: "its front page",
			strings.Replace(server.URL, "http", "https", 1): "cannot connect", closed.URL: "cannot connect",
		} {
			if said := initSays(t, at(url, setup.Polling), want); strings.Contains(said, "scope") || strings.Contains(said, "API error") {
				t.Errorf("%s is explained as:\n%s", url, said)
			}
		}
	})
	t.Run("a token without its scopes", func(t *testing.T) {
		newUser(t)
		for name, scope := range map[string]string{"nameless": "read:issue", "blind": "read:user"} {
			narrow, err := server.NewUser(t.Context(), name, scope)
			check(t, err)
			t.Setenv("GITEA_TOKEN", narrow.Token)
			initSays(t, polling, "403", config.GiteaScopes)
		}
	})
	t.Run("a revoked token in its file", func(t *testing.T) {
		newUser(t)
		t.Setenv("GITEA_TOKEN", owner.Token)
		initSays(t, polling, "signs in to gitea as acme, and ignores that account's labels")
		check(t, os.WriteFile("secrets/gitea-token", []byte("the-old-one"), 0o600))
		want := []string{"GITEA_TOKEN is ignored", "401", "replace the token in the file"}
		initSays(t, setup.Answers{}, want...)
		check(t, os.Remove(config.ServerFile))
		initSays(t, polling, want...)
	})
	t.Run("a second run", func(t *testing.T) {
		newUser(t)
		t.Setenv("GITEA_TOKEN", owner.Token)
		initSays(t, polling, "Next:")
		t.Setenv("ANTHROPIC_API_KEY", "dummy")
		elsewhere := setup.Answers{WebhookURL: "http://127.0.0.1:7500"}
		initSays(t, elsewhere, "ANTHROPIC_API_KEY is not stored", "--webhook-url is not used", "add: webhook_secret:")

		check(t, os.Remove(config.ServerFile))
		if said := initSays(t, at(server.URL, "http://127.0.0.1:7420"), "now has a webhook"); strings.Contains(said, "The bot listens") || strings.Contains(said, "_KEY is") {
			t.Errorf("a sound set-up gets a warning:\n%s", said)
		}
		t.Setenv("ANTHROPIC_API_KEY", "another")
		initSays(t, elsewhere, "ANTHROPIC_API_KEY is ignored", "keeps its webhook", "set `listen: 127.0.0.1:7500`")
		initSays(t, setup.Answers{WebhookURL: "http://bot.example.com:7420"}, "set `listen: :7420`")
		initSays(t, setup.Answers{WebhookURL: setup.Polling}, "To poll instead")
	})
}
