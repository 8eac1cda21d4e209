package standin

import (
	"crypto/rand"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/google/go-github/v62/github"
)

func (w *world) refusesPush(token, branch, want string) {
	w.t.Helper()
	if out, err := w.tryGit("push", w.repo.CloneURL(token), "HEAD:refs/heads/"+branch); err == nil || !strings.Contains(out, want) {
		w.t.Errorf("pushing %s gave %v: %s\nwant %q", branch, err, out, want)
	}
}

func TestATokenExpires(t *testing.T) {
	w := newWorld(t, Options{TokenLife: time.Nanosecond})
	token := w.appToken(nil)
	w.send(t, token, "GET @", "", http.StatusUnauthorized)
	w.refusesPush(token, "late", "Authentication failed")
}

func TestTheAppLogsInAsItsBot(t *testing.T) {
	w := newWorld(t, Options{})
	app, _, err := w.app().Apps.Get(t.Context(), "")
	check(t, err)
	w.shows("/v3/users/"+app.GetSlug()+"[bot]", "type", "Bot")
	w.shows("/v3/user", "login", "ann")
	w.do("GET /v3/app", "", http.StatusUnauthorized)

	transport, err := ghinstallation.New(http.DefaultTransport, w.AppID, w.repo.owner.installation, w.AppKey)
	check(t, err)
	transport.BaseURL = w.URL + "/api/v3"
	token, err := transport.Token(t.Context())
	check(t, err)
	equal(t, "the author", w.send(t, token, "POST @/issues", `{"title":"Hi"}`, http.StatusCreated).at("user.login"), "wavestack[bot]")
	w.send(t, token, "POST @/issues/1/comments", `{"body":"Hi"}`, http.StatusCreated)
	w.send(t, token, "GET /v3/user", "", http.StatusForbidden)
	w.ExpireTokens()
	w.send(t, token, "GET @", "", http.StatusUnauthorized)
}

func TestATokenIsNarrowed(t *testing.T) {
	w := newWorld(t, Options{})
	_, err := w.NewRepo("ann", "nuts", fstest.MapFS{})
	check(t, err)
	token := w.appToken(&github.InstallationTokenOptions{
		Repositories: []string{"fruit"}, Permissions: &github.InstallationPermissions{Issues: new("write"), Contents: new("read")},
	})
	w.send(t, token, "POST @/issues", `{"title":"Here"}`, http.StatusCreated)
	w.send(t, token, "POST /v3/repos/ann/nuts/issues", `{"title":"There"}`, http.StatusForbidden)
	w.refusesPush(token, "pears", "denied to wavestack[bot]")

	more := &github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Workflows: new("write")}}
	if _, _, err := w.app().Apps.CreateInstallationToken(t.Context(), w.repo.owner.installation, more); err == nil {
		t.Error("got a permission that the App lacks")
	}
}

func TestRulesRefusePushes(t *testing.T) {
	w := newWorld(t, Options{})
	token := w.appToken(nil)
	// Git sends a push of over a megabyte in chunks.
	var large strings.Builder
	for large.Len() < 3<<20 {
		large.WriteString(rand.Text())
	}
	w.commit("large", large.String(), "Add a large file")
	w.repo.Protect("pear*")
	w.refusesPush(token, "pears", "GH006: Protected branch update failed for refs/heads/pears")
	w.repo.Unprotect("pear*")
	w.git("push", w.repo.CloneURL(token), "HEAD:refs/heads/pears")
	w.refusesPush(w.NewUser("cat"), "plums", "denied to cat")

	w.commit(".github/workflows/ci.yml", "on: push\n", "Add CI")
	w.refusesPush(token, "pears", "(refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml` without `workflows` permission)")
	w.git("push", "origin", "main")
	w.commit("plums", "1\n", "Build on a person's workflow")
	w.git("push", w.repo.CloneURL(token), "HEAD:refs/heads/pears")
}

func TestLimitsHaveTheFormsThatClientsKnow(t *testing.T) {
	w := newWorld(t, Options{})
	get := func(limit Limit) error {
		w.Limit(limit)
		_, _, err := w.client(nil).WithAuthToken(w.ann).Repositories.Get(t.Context(), "ann", "fruit")
		return err
	}
	if _, is := errors.AsType[*github.RateLimitError](get(Limit{For: time.Hour})); !is {
		t.Error("go-github saw no primary limit")
	}
	if _, is := errors.AsType[*github.AbuseRateLimitError](get(Limit{Secondary: true, For: time.Hour})); !is {
		t.Error("go-github saw no secondary limit")
	}
	w.Limit(Limit{Secondary: true, Status: http.StatusTooManyRequests, For: time.Hour})
	if w.do("GET @", "", http.StatusTooManyRequests).header.Get("Retry-After") == "" {
		t.Error("got no Retry-After")
	}
	check(t, get(Limit{}))
}

func TestFilesAndPermissionsCanBeRead(t *testing.T) {
	w := newWorld(t, Options{})
	w.shows("@/contents/docs/read%20me.md", "content", "Zmlyc3QK")
	w.shows("@/contents/docs", "0.name", "read me.md")
	raw := w.send(t, w.ann, "GET @/contents/docs/read%20me.md", "", http.StatusOK, "Accept", "application/vnd.github.raw+json")
	equal(t, "the file", string(raw.body), "first\n")
	w.do("GET @/contents/none", "", http.StatusNotFound)
	w.do("GET "+w.URL+"/ann/fruit/blob/main/docs/read%20me.md", "", http.StatusOK)
	w.shows("@/git/ref/heads/main", "object.sha", w.git("rev-parse", "HEAD"))
	w.shows("@/collaborators/bob/permission", "permission", "write")
	w.do("GET @/collaborators/nobody/permission", "", http.StatusNotFound)
}
