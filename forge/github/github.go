// Package github is the forge adapter for github.com and GitHub Enterprise Server.
//
// A call passes through three layers. The client words it and sorts its
// errors. The login adds a token, which for an App is made for the one
// repository and renewed. The transport, which all logins share, keeps to
// GitHub's limits. What a server lacks, such as sub-issues or stacks, shows
// only as a 404, so each use finds out afresh.
package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	"github.com/cli/go-gh/v2/pkg/auth"
	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

// Options names a server and one way to log in: a token, an App, or gh.
type Options struct {
	// URL is the address that a browser uses, such as https://github.com.
	URL   string
	Token string
	// AppID and PrivateKey, in PEM, are those of a GitHub App.
	AppID      int64
	PrivateKey []byte
	// UseGH borrows the token with which the user's gh is logged in.
	UseGH bool
	// WebhookSecret signs deliveries. Without one, all are refused.
	WebhookSecret string
	// WriteInterval is the pause between two writes. GitHub asks for a second.
	WriteInterval time.Duration
	// Network carries each request, and each repeat of one. The default is http.DefaultTransport.
	Network http.RoundTripper
}

// Forge is one GitHub server.
type Forge struct {
	options   Options
	site      site
	transport *transport
	// app makes the calls that an App signs with its key. It is nil with any other login.
	app  *sdk.Client
	self atomic.Pointer[forge.User]

	mu    sync.Mutex
	repos map[string]*repo
}

// New returns the server that the options name. It makes no request.
func New(options Options) (*Forge, error) {
	site, err := siteAt(options.URL)
	if err != nil {
		return nil, err
	}
	network := cmp.Or(options.Network, http.DefaultTransport)
	f := &Forge{options: options, site: site, transport: newTransport(network, options.WriteInterval), repos: map[string]*repo{}}
	isApp, hasToken := options.AppID != 0 || len(options.PrivateKey) > 0, options.Token != ""
	switch {
	case isApp && hasToken, options.UseGH && (isApp || hasToken):
		return nil, errors.New("more than one GitHub login is set: choose an App, a token or gh")
	case isApp && options.AppID <= 0:
		return nil, errors.New("the GitHub App's id is missing: it is on the App's settings page")
	case isApp:
		signed, err := ghinstallation.NewAppsTransport(f.transport.as("app"), options.AppID, options.PrivateKey)
		if err != nil {
			return nil, errors.New("the GitHub App's private key is not an RSA key in PEM: use the .pem file from the App's settings page")
		}
		f.app = f.client(signed)
	case options.UseGH:
		if f.options.Token, _ = auth.TokenForHost(site.web.Host); f.options.Token == "" {
			return nil, fmt.Errorf("gh is not logged in to %[1]s: run `gh auth login --hostname %[1]s`", site.web.Host)
		}
	case !hasToken:
		return nil, errors.New("no GitHub login is set: choose an App, a token or gh")
	}
	return f, nil
}

// site is where a server has its pages and its two APIs.
type site struct {
	web, rest, graphQL *url.URL
}

func siteAt(address string) (site, error) {
	web, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || web.Host == "" || (web.Scheme != "https" && web.Scheme != "http") {
		return site{}, fmt.Errorf("%q is not a web address such as https://github.com", address)
	}
	web.Host = strings.ToLower(web.Host)
	if host := auth.NormalizeHostname(web.Host); host == "github.com" || auth.IsTenancy(host) {
		api := &url.URL{Scheme: "https", Host: "api." + host, Path: "/"}
		return site{&url.URL{Scheme: "https", Host: host}, api, api.JoinPath("graphql")}, nil
	}
	root := &url.URL{Scheme: web.Scheme, Host: web.Host, Path: web.Path + "/"}
	return site{web, root.JoinPath("api/v3/"), root.JoinPath("api/graphql")}, nil
}

// Repo returns the repository owner/name. It is kept, and with it its token.
func (f *Forge) Repo(name string) forge.Repo {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.repos[name] == nil {
		r := &repo{Forge: f}
		r.owner, r.name, _ = strings.Cut(name, "/")
		r.login = f.loginTo(r.owner, r.name)
		r.api = f.client(r.login)
		f.repos[name] = r
	}
	return f.repos[name]
}

type repo struct {
	*Forge
	owner, name string
	login       *login
	api         *sdk.Client
}

func (r *repo) fullName() string { return r.owner + "/" + r.name }
