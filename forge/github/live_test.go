package github

import (
	"context"
	"crypto/rand"
	"flag"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/forge/forgetest"
)

var live = flag.Bool("live", false, "run the conformance suite on a real GitHub")

// liveInterval keeps an account within GitHub's 500 creations an hour.
const liveInterval = 8 * time.Second

// TestTheAdapterConformsLive is `make test-live`. Each test creates a public repository
// named wavestack-scratch-… and deletes it. The variables all start with WAVESTACK_LIVE_:
//
//	URL           the server's web address
//	TOKEN         the maintainer's token, with the scopes repo and delete_repo
//	STRANGER      the name of any other user
//	APP_ID        the bot as an App, installed on all of the maintainer's repositories
//	APP_KEY_FILE  its private key
//	BOT_TOKEN     or the bot as a second account, since nobody can review their own pull request
//	WITHOUT       what the server lacks, if anything: stacks, sub-issues, dependencies
func TestTheAdapterConformsLive(t *testing.T) {
	if !*live {
		t.Skip("needs a real GitHub account: see `make test-live`")
	}
	login := liveLogin(t)
	f, err := New(login)
	check(t, err)
	maintainer := newPerson(t, login.URL, liveSetting(t, "TOKEN"), newTransport(http.DefaultTransport, liveInterval).as("maintainer"))
	stranger, has := liveSetting(t, "STRANGER"), liveFeatures(login)

	forgetest.Run(t, func(t *testing.T) forgetest.Fixture {
		t.Helper()
		h := maintainer.newScratch(t)
		bot, err := f.Repo(h.fullName()).Self(t.Context())
		check(t, err)
		if !has.App {
			h.invite(bot.Login, newPerson(t, login.URL, login.Token, f.transport.as("token")))
		}
		return forgetest.Fixture{
			Forge: f, Name: h.fullName(), Host: h, Has: has,
			Bot: bot.Login, Maintainer: forge.Login(h.owner), Stranger: forge.Login(stranger),
		}
	})
}

func liveSetting(t *testing.T, name string) string {
	t.Helper()
	value := os.Getenv("WAVESTACK_LIVE_" + name)
	if value == "" {
		t.Fatalf("set WAVESTACK_LIVE_%s: forge/github/live_test.go lists the variables", name)
	}
	return value
}

func liveLogin(t *testing.T) Options {
	t.Helper()
	login := Options{URL: liveSetting(t, "URL"), Token: os.Getenv("WAVESTACK_LIVE_BOT_TOKEN"), WriteInterval: liveInterval}
	if login.Token == "" {
		var err error
		login.AppID, err = strconv.ParseInt(liveSetting(t, "APP_ID"), 10, 64)
		check(t, err)
		login.PrivateKey, err = os.ReadFile(liveSetting(t, "APP_KEY_FILE"))
		check(t, err)
	}
	return login
}

func liveFeatures(login Options) forgetest.Features {
	lacks := strings.FieldsFunc(os.Getenv("WAVESTACK_LIVE_WITHOUT"), func(c rune) bool { return c == ',' || c == ' ' })
	has := forgetest.Features{App: login.Token == "", Replies: true, SubIssues: !slices.Contains(lacks, "sub-issues"), Stacking: forge.Loose}
	if !slices.Contains(lacks, "stacks") {
		has.Stacking = forge.Native
	}
	if !slices.Contains(lacks, "dependencies") {
		has.Blockers = blockersEachIssue
	}
	return has
}

// newScratch makes a public repository, because the suite opens links with no login.
func (p person) newScratch(t *testing.T) host {
	t.Helper()
	repo, _, err := p.api.Repositories.Create(t.Context(), "", &sdk.Repository{Name: new("wavestack-scratch-" + rand.Text()), Private: new(false)})
	check(t, err)
	owner, name := repo.Owner.GetLogin(), repo.GetName()
	t.Cleanup(func() {
		if _, err := p.api.Repositories.Delete(context.WithoutCancel(t.Context()), owner, name); err != nil {
			t.Errorf("delete %s yourself: %v", repo.GetHTMLURL(), err)
		}
	})
	h := p.on(t, owner, name)
	h.push(forgetest.Trunk, forgetest.FilePath)
	for _, label := range h.Labels() { // GitHub starts a repository with some
		_, err := p.api.Issues.DeleteLabel(t.Context(), owner, name, url.PathEscape(label))
		check(t, err)
	}
	h.protect = func(branch string) {
		_, _, err := p.api.Repositories.UpdateBranchProtection(t.Context(), owner, name, branch, &sdk.ProtectionRequest{
			EnforceAdmins: true, RequiredPullRequestReviews: &sdk.PullRequestReviewsEnforcementRequest{RequiredApprovingReviewCount: 1},
		})
		check(t, err)
	}
	return h
}

func (h host) invite(login forge.Login, guest person) {
	invitation, _, err := h.api.Repositories.AddCollaborator(h.t.Context(), h.owner, h.name, url.PathEscape(string(login)), nil)
	check(h.t, err)
	if invitation.GetID() != 0 { // Enterprise Server adds without asking
		_, err = guest.api.Users.AcceptInvitation(h.t.Context(), invitation.GetID())
		check(h.t, err)
	}
}
