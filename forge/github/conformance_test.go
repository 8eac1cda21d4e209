package github

import (
	"crypto/rand"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/forge/forgetest/standin"
	"wavestack/internal/testtool"
)

// blockersEachIssue is GitHub's limit.
const blockersEachIssue = 50

// server is the stand-in, with the accounts that most tests need.
type server struct {
	*standin.Server
	maintainer person
	app, token Options
}

// startServer fails the test if anything that is sent or answered breaks GitHub's description.
func startServer(t *testing.T, features bool) *server {
	t.Helper()
	started, err := standin.Start(standin.Options{
		Dir: t.TempDir(), Description: testtool.File(t, "api.github.com.json"),
		Stacks: features, SubIssues: features, Dependencies: features,
	})
	check(t, err)
	t.Cleanup(func() {
		started.Close()
		if faults := started.Faults(); len(faults) > 0 {
			t.Errorf("the stand-in found faults:\n%s", strings.Join(faults, "\n"))
		}
	})
	started.NewUser("sam")
	return &server{
		Server: started, maintainer: newPerson(t, started.URL, started.NewUser("olive"), http.DefaultTransport),
		app:   Options{URL: started.URL, WebhookSecret: webhookSecret, AppID: started.AppID, PrivateKey: started.AppKey},
		token: Options{URL: started.URL, WebhookSecret: webhookSecret, Token: started.NewUser("builder")},
	}
}

// scene is a new repository, as the bot, the maintainer and the stand-in see it.
type scene struct {
	forge  *Forge
	bot    forge.Repo
	host   host
	behind *standin.Repo
}

func (s *server) newScene(t *testing.T, login Options) scene {
	t.Helper()
	name := "Shop-" + rand.Text()
	repo, err := s.NewRepo("olive", name, fstest.MapFS{forgetest.FilePath: {Data: []byte(forgetest.FileContent)}})
	check(t, err)
	repo.SetPermission("builder", "write")
	h := s.maintainer.on(t, "olive", name)
	h.protect, h.addWebhook = repo.Protect, func(url string) { repo.AddWebhook(url, webhookSecret) }
	f, err := New(login)
	check(t, err)
	return scene{f, f.Repo(h.fullName()), h, repo}
}

func (s scene) openPull(t *testing.T, head, base string) forge.Number {
	t.Helper()
	s.host.Branch(head, base)
	pull, err := s.bot.CreatePull(t.Context(), forge.PullDraft{Head: head, Base: base, Title: "feat: " + head})
	check(t, err)
	return pull.Number
}

func TestTheAdapterConforms(t *testing.T) {
	all := forgetest.Features{SubIssues: true, Blockers: blockersEachIssue, Stacking: forge.Native}
	none := forgetest.Features{Stacking: forge.Loose}
	for name, c := range map[string]struct {
		app bool
		has forgetest.Features
	}{
		"as an App": {true, all}, "as an App on an old server": {true, none},
		"with a token": {false, all}, "with a token on an old server": {false, none},
	} {
		t.Run(name, func(t *testing.T) {
			s := startServer(t, c.has == all)
			login, bot := s.token, "builder"
			if c.app {
				login, bot = s.app, s.AppSlug+"[bot]"
			}
			c.has.App, c.has.Webhooks, c.has.Replies = c.app, true, true
			forgetest.Run(t, func(t *testing.T) forgetest.Fixture {
				t.Helper()
				scene := s.newScene(t, login)
				return forgetest.Fixture{
					Forge: scene.forge, Name: scene.host.fullName(), Host: scene.host, Has: c.has,
					Bot: forge.Login(bot), Maintainer: "olive", Stranger: "sam",
				}
			})
		})
	}
}
