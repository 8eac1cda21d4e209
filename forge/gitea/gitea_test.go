package gitea_test

import (
	"crypto/rand"
	"math"
	"testing"
	"testing/fstest"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/forge/gitea"
	"wavestack/internal/demo/localgitea"
	"wavestack/internal/testtool"
)

const webhookSecret = "for the tests"

// botScopes are the least that the bot needs.
var botScopes = []string{"write:issue", "write:repository", "read:user"}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a real Gitea with the accounts that most tests need.
type site struct {
	*localgitea.Server
	// The owner is no administrator of the site, so has no more rights than a real one.
	owner, bot, stranger *localgitea.User
}

func startSite(t *testing.T) *site {
	t.Helper()
	server, err := localgitea.Start(t.Context(), localgitea.Options{Program: testtool.Path(t, "gitea"), Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(server.Stop)
	s := &site{Server: server}
	s.owner, s.bot, s.stranger = s.user(t, "olive"), s.user(t, "builder", botScopes...), s.user(t, "sam")
	return s
}

func (s *site) user(t *testing.T, name string, scopes ...string) *localgitea.User {
	t.Helper()
	user, err := s.NewUser(t.Context(), name, scopes...)
	check(t, err)
	return user
}

// newRepo makes a personal repository to which the bot can write.
func (s *site) newRepo(t *testing.T) host {
	t.Helper()
	repo, err := s.owner.NewRepo(t.Context(), "Shop-"+rand.Text(), fstest.MapFS{forgetest.FilePath: {Data: []byte(forgetest.FileContent)}})
	check(t, err)
	check(t, repo.AddWriter(t.Context(), s.bot))
	return host{t, repo, s.owner.API(t.Context())}
}

func (s *site) adapter(bot *localgitea.User) *gitea.Forge {
	return gitea.New(s.URL, bot.Token, webhookSecret)
}

func TestTheAdapterConforms(t *testing.T) {
	s := startSite(t)
	forgetest.Run(t, func(t *testing.T) forgetest.Fixture {
		t.Helper()
		h := s.newRepo(t)
		return forgetest.Fixture{
			Forge: s.adapter(s.bot), Name: h.repo.FullName(), Host: h,
			Bot: forge.Login(s.bot.Name), Maintainer: forge.Login(s.owner.Name), Stranger: forge.Login(s.stranger.Name),
			Has: forgetest.Features{Webhooks: true, Blockers: math.MaxInt, Stacking: forge.Ordered},
		}
	})
}
