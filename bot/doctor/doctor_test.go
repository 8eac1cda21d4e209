package doctor_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"wavestack/bot/doctor"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
	"wavestack/internal/demo/localgitea"
	"wavestack/internal/sandbox"
	"wavestack/internal/testtool"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// finds runs the doctor with no sandbox, and looks for each text in its findings, written as "status check: message fix".
func finds(t *testing.T, settings string, want ...string) {
	t.Helper()
	check(t, os.WriteFile(config.ServerFile, []byte(settings), 0o600))
	var found strings.Builder
	_, err := doctor.Run(t.Context(), doctor.Options{
		File: config.ServerFile, Quick: true, Wait: time.Minute,
		Show: func(f doctor.Finding) { fmt.Fprintf(&found, "%s %s: %s %s\n", f.Status, f.Check, f.Message, f.Fix) },
		Connect: func(f config.Forge) (forge.Forge, error) {
			return gitea.New(f.URL, f.Token.Value(), f.WebhookSecret.Value()), nil
		},
		Sandbox: func(context.Context, *config.Server) (*sandbox.Sandbox, error) { return nil, errors.ErrUnsupported },
	})
	check(t, err)
	for _, text := range want {
		if !strings.Contains(found.String(), text) {
			t.Errorf("no %q in:\n%s", text, &found)
		}
	}
}

func TestEachFaultOfAFirstSetUpComesWithItsOwnFix(t *testing.T) {
	server, err := localgitea.Start(t.Context(), localgitea.Options{Program: testtool.Path(t, "gitea"), Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(server.Stop)
	owner, err := server.NewUser(t.Context(), "acme")
	check(t, err)
	repo, err := owner.NewRepo(t.Context(), "shop", fstest.MapFS{"README.md": {}})
	check(t, err)
	stranger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }))
	defer stranger.Close()
	free := httptest.NewServer(nil)
	free.Close()
	check(t, repo.AddWebhook(t.Context(), free.URL+"/hooks/gitea/", "the-hooks-own-word"))
	settings := func(url string) string {
		return fmt.Sprintf(`{listen: %q, admin_listen: %q, trusted_users: [ghost], agents: {claude: {command: [no-such-program], api_key: {env: MODEL_KEY}}},
forges: {gitea: {url: %q, token: {env: TOKEN}, webhook_secret: {env: SECRET}, repositories: [acme/shop]}}}`,
			free.Listener.Addr(), stranger.Listener.Addr(), url)
	}
	t.Chdir(t.TempDir())
	t.Setenv("MODEL_KEY", "")
	t.Setenv("SECRET", "the-hooks-own-word")

	t.Setenv("TOKEN", owner.Token)
	finds(t, settings(server.URL), "ok listen", "failed admin_listen", "Stop the program that has this port",
		"failed key", "Set MODEL_KEY", "no-such-program was not found",
		"warning trust: ghost (if there is such an account) can steer, but not the repository's owner", "ok webhook: a signed delivery")
	finds(t, settings(server.URL+"/acme/shop"), "its front page", "Correct forges.gitea.url")

	t.Setenv("TOKEN", "the-old-one")
	finds(t, settings(server.URL), "replace the token in the environment variable TOKEN")
	t.Setenv("TOKEN", "")
	finds(t, settings(server.URL), "failed settings", "Set TOKEN")
}
