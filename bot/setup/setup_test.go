package setup_test

import (
	"context"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"

	"wavestack/bot/setup"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/forgetest/standin"
	"wavestack/forge/gitea"
	"wavestack/forge/github"
	"wavestack/internal/testtool"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newUser has an empty folder, and no login or key.
func newUser(t *testing.T) {
	t.Helper()
	for _, name := range []string{"GITEA_TOKEN", "GITEA_ADMIN_TOKEN", "ANTHROPIC_API_KEY", config.SubscriptionVariable, "OPENAI_API_KEY"} {
		t.Setenv(name, "")
	}
	t.Setenv("GH_CONFIG_DIR", t.TempDir())
	t.Setenv("GH_PATH", "no-gh")
	t.Chdir(t.TempDir())
}

func startGitHub(t *testing.T, permissions map[string]string) *standin.Server {
	t.Helper()
	server, err := standin.Start(standin.Options{Dir: t.TempDir(), Description: testtool.File(t, "api.github.com.json"), Permissions: permissions})
	check(t, err)
	t.Cleanup(func() {
		if server.Close(); len(server.Faults()) > 0 {
			t.Errorf("GitHub's description was broken: %s", server.Faults())
		}
	})
	_, err = server.NewRepo("acme", "shop", fstest.MapFS{})
	check(t, err)
	return server
}

func connect(f config.Forge) (forge.Forge, error) {
	options := github.Options{URL: f.URL, UseGH: f.UseGH}
	if f.App != nil {
		options.AppID, options.PrivateKey = f.App.ID, []byte(f.App.PrivateKey.Value())
	}
	return github.New(options)
}

// person reads what init prints. They open the page that it names, and press the first button there.
type person struct {
	t *testing.T
	strings.Builder
}

func (p *person) Write(text []byte) (int, error) {
	if page := regexp.MustCompile(`http://127.0.0.1:\d+/[A-Z2-7]{26}`).Find(text); page != nil {
		if got := p.open(http.MethodGet, string(page[:len(page)-26])+"created?code=stale&state=stale", nil); !strings.Contains(got, "not the answer") {
			p.t.Errorf("an answer to another flow gets %q", got)
		}
		form := regexp.MustCompile(`(?s)value="(.*?)".*?formaction="(.*?)"`).FindStringSubmatch(p.open(http.MethodGet, string(page), nil))
		p.open(http.MethodPost, html.UnescapeString(form[2]), url.Values{"manifest": {html.UnescapeString(form[1])}})
	}
	return p.Builder.Write(text)
}

func (p *person) open(method, address string, form url.Values) string {
	req, err := http.NewRequest(method, address, strings.NewReader(form.Encode()))
	check(p.t, err)
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := http.DefaultClient.Do(req)
	check(p.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	check(p.t, err)
	return string(body)
}

func typing(t *testing.T, answers ...string) func(context.Context, string, bool) (string, error) {
	return func(_ context.Context, question string, _ bool) (answer string, err error) {
		if len(answers) == 0 {
			t.Fatalf("init also asks %q", question)
		}
		answer, answers = answers[0], answers[1:]
		return answer, nil
	}
}

func TestAnswersLeadThroughTheManifestFlowToAnAppThatWorks(t *testing.T) {
	for webhook, wantListen := range map[string]string{"https://bot.example.com/": "127.0.0.1:7420", "http://bot.example.com:81": ":81", "": "127.0.0.1:7420"} {
		t.Run(webhook, func(t *testing.T) {
			newUser(t)
			server, user := startGitHub(t, nil), &person{t: t}
			asked := server.OfferApp("the-hooks-secret")
			options := setup.Options{File: "etc/bot.yaml", Out: user, Connect: connect}
			options.Ask = typing(t, "gitlab", "GitHub", server.URL, "shop", " acme/shop ", "", webhook, "codex", "the-models-key")
			check(t, setup.Server(t.Context(), options))
			options.Ask = typing(t)
			check(t, setup.Server(t.Context(), options))

			settings, err := config.Load("etc/bot.yaml")
			check(t, err)
			f, manifest := settings.Forges["github"], asked.Load()
			if f.App.ID != server.AppID || settings.Agents["codex"].APIKey.Value() != "the-models-key" || settings.Listen != wantListen {
				t.Errorf("the settings are %+v", settings)
			}
			if polls := webhook == ""; f.Polls() != polls || (manifest.Hook == nil) != polls || slices.Contains(manifest.Events, "issues") == polls {
				t.Errorf("Polls = %v, with the manifest %+v", f.Polls(), manifest)
			} else if !polls && (f.WebhookSecret.Value() != "the-hooks-secret" || manifest.Hook.URL != strings.TrimSuffix(webhook, "/")+"/hooks/github") {
				t.Errorf("the webhook leads to %s, with the secret %q", manifest.Hook.URL, f.WebhookSecret.Value())
			}
			if manifest.Public || manifest.Permissions["contents"] != "write" || manifest.Permissions["workflows"] != "" {
				t.Errorf("the manifest is %+v, want a private App that can push, but no workflow", manifest)
			}
			for _, want := range []string{`--forge is "gitlab"`, "/apps/wavestack/installations/new", "acme/shop has the bot's labels", "doctor --config etc/bot.yaml"} {
				if !strings.Contains(user.String(), want) {
					t.Errorf("no %q in:\n%s", want, user)
				}
			}
			check(t, filepath.Walk("etc/secrets", func(path string, info fs.FileInfo, err error) error {
				if err == nil && info.Mode()&0o077 != 0 {
					t.Errorf("%s has the mode %s", path, info.Mode())
				}
				return err
			}))
		})
	}
}

func TestAnAppThatLacksAPermissionIsToldWhich(t *testing.T) {
	newUser(t)
	server := startGitHub(t, map[string]string{"contents": "read", "issues": "write", "pull_requests": "write", "checks": "write", "metadata": "read", "statuses": "write"})
	server.OfferApp("")
	options := setup.Options{
		File: config.ServerFile, Out: &person{t: t}, Connect: connect,
		Answers: setup.Answers{Forge: config.GitHub, URL: server.URL, Repositories: []string{"acme/shop"}},
	}
	check(t, setup.Server(t.Context(), options))
	if err := setup.Server(t.Context(), options); err == nil || !strings.Contains(err.Error(), "lacks read on actions, write on contents:") {
		t.Errorf("got %v, want the two permissions that are missing", err)
	}
}

func TestTheLoginOfGHPollsAndAKeyThatIsThereIsKept(t *testing.T) {
	newUser(t)
	server := startGitHub(t, nil)
	t.Setenv("GH_ENTERPRISE_TOKEN", server.NewUser("acme"))
	t.Setenv("ANTHROPIC_API_KEY", "new")
	check(t, os.CopyFS(".", fstest.MapFS{"secrets/claude-key": {Data: []byte("old")}}))
	check(t, setup.Server(t.Context(), setup.Options{
		File: config.ServerFile, Out: io.Discard, Connect: connect,
		Forge: config.GitHub, URL: server.URL, Repositories: []string{"acme/shop"}, Login: setup.GH, Trusted: []string{"@alice", "007"},
	}))
	settings, err := config.Load(config.ServerFile)
	check(t, err)
	f, key := settings.Forges["github"], settings.Agents["claude"].APIKey.Value()
	if !f.UseGH || !f.Polls() || key != "old" || !slices.Equal(settings.TrustedUsers, []string{"alice", "007"}) {
		t.Errorf("the settings are %+v, with the key %q", settings, key)
	}
}

func TestAMissingOrBadFlagIsNamedAndNothingIsWritten(t *testing.T) {
	newUser(t)
	const address = "https://git.example.com"
	shop := []string{"acme/shop"}
	for want, answers := range map[string]setup.Answers{
		"--url is required":                           {},
		"--url must start with http":                  {URL: "git.example.com"},
		"--repository is required":                    {URL: address},
		`"shop" is not of the form`:                   {URL: address, Repositories: []string{"shop"}},
		"set GITEA_TOKEN":                             {URL: address, Repositories: shop},
		"--login is for GitHub":                       {URL: address, Repositories: shop, Login: setup.GH},
		"--login gh polls":                            {URL: address, Repositories: shop, Forge: config.GitHub, Login: setup.GH, WebhookURL: address},
		"--webhook-url must start with":               {URL: address, Repositories: shop, Forge: config.GitHub, WebhookURL: "bot:7420"},
		`--listen is "7420"`:                          {URL: address, Repositories: shop, Forge: config.GitHub, Listen: "7420"},
		"--listen has the port of the dashboard":      {URL: address, Repositories: shop, Forge: config.GitHub, Listen: ":7421"},
		"--webhook-url has the port of the dashboard": {URL: address, Repositories: shop, Forge: config.GitHub, WebhookURL: "http://127.0.0.1:7421"},
		"use one of claude, codex, gemini":            {URL: address, Repositories: shop, Forge: config.GitHub, Agent: "robot"},
	} {
		err := setup.Server(t.Context(), setup.Options{File: config.ServerFile, Out: io.Discard, Answers: answers})
		if files, _ := os.ReadDir("."); err == nil || !strings.Contains(err.Error(), want) || len(files) > 0 {
			t.Errorf("got %v and the files %v, want %q and none", err, files, want)
		}
	}
}

func TestATokenThatAForgeRepeatsIsNotShown(t *testing.T) {
	newUser(t)
	const token = "0123-the-mistyped-token"
	t.Setenv("GITEA_TOKEN", token)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "there is no "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer server.Close()
	err := setup.Server(t.Context(), setup.Options{
		File: config.ServerFile, Out: io.Discard, URL: server.URL, Repositories: []string{"acme/shop"},
		Connect: func(f config.Forge) (forge.Forge, error) { return gitea.New(f.URL, f.Token.Value(), ""), nil },
	})
	if err == nil || !strings.Contains(err.Error(), "there is no token") || strings.Contains(err.Error(), token) {
		t.Errorf("got %v, want the forge's answer without the token", err)
	}
}

// servedRepo lets init go on to the webhooks.
type servedRepo struct{ forge.Repo }

func (servedRepo) Self(context.Context) (forge.User, error)           { return forge.User{}, nil }
func (servedRepo) Describe(context.Context) (forge.Info, error)       { return forge.Info{}, nil }
func (servedRepo) File(context.Context, string) ([]byte, error)       { return nil, nil }
func (servedRepo) EnsureLabels(context.Context, ...forge.Label) error { return nil }
func (servedRepo) CheckRights(context.Context) error                  { return nil }

type servedForge struct{ forge.Forge }

func (servedForge) Repo(string) forge.Repo { return servedRepo{} }

func TestAnAdministratorsTokenGoesToOneServerOnly(t *testing.T) {
	newUser(t)
	t.Setenv("GITEA_TOKEN", "bot")
	t.Setenv("GITEA_ADMIN_TOKEN", "admin")
	var sent atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "token admin" {
			sent.Add(1)
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	settings := "forges:\n"
	withForge := func(name string) error {
		settings += fmt.Sprintf("  %s: {type: gitea, url: '%s/%[1]s', token: {env: GITEA_TOKEN}, webhook_secret: {env: GITEA_TOKEN}, repositories: [acme/shop]}\n", name, server.URL)
		check(t, os.WriteFile(config.ServerFile, []byte(settings), 0o600))
		return setup.Server(t.Context(), setup.Options{
			File: config.ServerFile, Out: io.Discard, Connect: func(config.Forge) (forge.Forge, error) { return servedForge{}, nil },
		})
	}
	if err := withForge("one"); err == nil || !strings.Contains(err.Error(), "with the administrator's token") || sent.Swap(0) != 1 {
		t.Errorf("with one server: got %v, want the token tried and its refusal named", err)
	}
	if err := withForge("two"); err != nil || sent.Load() != 0 {
		t.Errorf("with two servers: got %v, and the token was sent %d times", err, sent.Load())
	}
}
