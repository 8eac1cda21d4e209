package github

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"wavestack/forge"
)

var appKey = sync.OnceValue(func() []byte {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
})

func TestTheWebAddressGivesTheAPIs(t *testing.T) {
	for address, want := range map[string]string{
		"https://github.com":           "https://github.com https://api.github.com/ https://api.github.com/graphql",
		"https://WWW.GitHub.com/":      "https://github.com https://api.github.com/ https://api.github.com/graphql",
		"https://acme.ghe.com":         "https://acme.ghe.com https://api.acme.ghe.com/ https://api.acme.ghe.com/graphql",
		"http://git.acme.invalid:8080": "http://git.acme.invalid:8080 http://git.acme.invalid:8080/api/v3/ http://git.acme.invalid:8080/api/graphql",
	} {
		site, err := siteAt(address)
		check(t, err)
		equal(t, address, fmt.Sprint(site.web, site.rest, site.graphQL), want)
	}
}

func TestABadLoginIsOneClearError(t *testing.T) {
	const url = "https://github.invalid"
	for want, options := range map[string]Options{
		"not a web address": {URL: "github.invalid", Token: "secret"},
		"no GitHub login":   {URL: url},
		"more than one":     {URL: url, Token: "secret", UseGH: true},
		"id is missing":     {URL: url, PrivateKey: appKey()},
		"not an RSA key":    {URL: url, AppID: 1, PrivateKey: []byte("secret")},
		"gh auth login --hostname github.invalid`": {URL: url, UseGH: true},
	} {
		_, err := New(options)
		says(t, err, want)
	}
}

func TestGHLendsItsToken(t *testing.T) {
	t.Setenv("GH_ENTERPRISE_TOKEN", "borrowed")
	remote, err := scripted().forge(t, Options{UseGH: true}).Repo("olive/shop").Remote(t.Context())
	check(t, err)
	equal(t, "the token", remote.Token, "borrowed")
}

// mintingServer has the App installed on the accounts olive and acme, and numbers its tokens from 1.
type mintingServer struct {
	life    time.Duration
	minted  []string
	revoked string
	// For lag after a token is made, requests get the status whileUnknown.
	lag          time.Duration
	whileUnknown int
	knownAt      time.Time
}

func (s *mintingServer) serve(_ int, w http.ResponseWriter, req *http.Request) error {
	switch path := strings.TrimPrefix(req.URL.Path, "/api/v3"); {
	case strings.HasSuffix(path, "/installation"):
		id := map[string]int{"olive": 7, "acme": 8}[strings.Split(path, "/")[2]]
		if id == 0 {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprintf(w, `{"id": %d}`, id)
	case strings.HasSuffix(path, "/access_tokens"):
		body, _ := io.ReadAll(req.Body)
		s.minted = append(s.minted, strings.Split(path, "/")[3]+" "+strings.TrimSpace(string(body)))
		fmt.Fprintf(w, `{"token": "%d", "expires_at": %q}`, len(s.minted), time.Now().Add(s.life).Format(time.RFC3339))
		s.knownAt = time.Now().Add(s.lag)
	case time.Now().Before(s.knownAt):
		w.WriteHeader(s.whileUnknown)
	case req.Header.Get("Authorization") == "Bearer "+s.revoked:
		w.WriteHeader(http.StatusUnauthorized)
	}
	return nil
}

func (s *mintingServer) forge(t *testing.T) *Forge {
	t.Helper()
	return (&wire{serve: s.serve}).forge(t, Options{AppID: 1, PrivateKey: appKey()})
}

func TestEachRepositoryGetsItsOwnTokenFromItsInstallation(t *testing.T) {
	server := &mintingServer{life: time.Hour}
	f := server.forge(t)
	for _, name := range []string{"olive/shop", "acme/shop", "olive/blog", "olive/shop"} {
		check(t, write(t.Context(), f.Repo(name)))
	}
	equal(t, "the tokens", server.minted, []string{`7 {"repositories":["shop"]}`, `8 {"repositories":["shop"]}`, `7 {"repositories":["blog"]}`})
}

func TestGitGetsATokenWithTimeToSpare(t *testing.T) {
	for life, spare := range map[time.Duration]time.Duration{time.Hour: 10 * time.Minute, 8 * time.Minute: 4 * time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			server := &mintingServer{life: life}
			r := server.forge(t).Repo("olive/shop")
			expiry := map[string]time.Time{}
			for range 180 {
				remote, err := r.Remote(t.Context())
				check(t, err)
				if expiry[remote.Token].IsZero() {
					expiry[remote.Token] = time.Now().Add(life)
				}
				if left := time.Until(expiry[remote.Token]); left < spare {
					t.Fatalf("a token for %s was handed out with %s left", life, left)
				}
				time.Sleep(time.Minute)
			}
			if most := int(3 * time.Hour / (life / 2)); len(expiry) > most {
				t.Errorf("%d tokens were made, want at most %d", len(expiry), most)
			}
		})
	}
}

func TestARevokedTokenIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &mintingServer{life: time.Hour, revoked: "1"}
		check(t, write(t.Context(), server.forge(t).Repo("olive/shop")))
		equal(t, "the number of tokens", len(server.minted), 2)
	})
}

func TestANewTokenIsGivenTimeToBecomeKnown(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		synctest.Test(t, func(t *testing.T) {
			server := &mintingServer{life: time.Hour, lag: 3 * time.Second, whileUnknown: status}
			check(t, write(t.Context(), server.forge(t).Repo("olive/shop")))
			equal(t, "the number of tokens", len(server.minted), 1)
		})
	}
}

func TestATokenThatStaysRefusedIsGivenUpOn(t *testing.T) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusForbidden} {
		synctest.Test(t, func(t *testing.T) {
			server := &mintingServer{life: time.Hour, lag: time.Minute, whileUnknown: status}
			says(t, write(t.Context(), server.forge(t).Repo("olive/shop")), fmt.Sprint("GitHub answered ", status))
		})
	}
}

func TestAMissingInstallationIsNamedAndNotTakenForAnAnswer(t *testing.T) {
	r := new(mintingServer).forge(t).Repo("sam/shop")
	_, access := r.Access(t.Context(), "sam")
	_, stack := r.Stack(t.Context(), forge.Chain{Pulls: []forge.Number{1, 2}, Linear: true})
	for _, err := range []error{read(t.Context(), r), access, stack} {
		isKind(t, err, forge.ErrNotFound)
		says(t, err, "the GitHub App is not installed on sam/shop")
	}
}
