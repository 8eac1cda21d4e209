package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	sdk "github.com/google/go-github/v62/github"
	"golang.org/x/sync/semaphore"

	"wavestack/forge"
)

// tokenReserve is the life that a token still has when it is handed out: ten
// minutes for a long git command, and some more for clocks that differ.
const tokenReserve = 15 * time.Minute

// tokenLag is how long a new token may be unknown to some of GitHub's servers, or known without its permissions.
const tokenLag = 5 * time.Second

// login adds a token to each request for one repository.
type login struct {
	next http.RoundTripper
	// mint makes a token. It is nil if the token is fixed.
	mint func(context.Context) (*sdk.InstallationToken, error)

	// lock is no mutex, so that those who wait for a slow renewal can give up.
	lock    *semaphore.Weighted
	current string
	renewAt time.Time
	// madeAt is when the newest token was made.
	madeAt atomic.Pointer[time.Time]
}

func (f *Forge) loginTo(owner, name string) *login {
	if f.app == nil {
		return &login{next: f.transport.as("token"), current: f.options.Token}
	}
	return &login{
		// An App has one installation on an account, and GitHub counts requests by installation.
		next: f.transport.as(account("installation on " + strings.ToLower(owner))),
		mint: func(ctx context.Context) (*sdk.InstallationToken, error) { return f.mint(ctx, owner, name) },
		lock: semaphore.NewWeighted(1),
	}
}

// mint looks the installation up each time, because installing the App again changes its id.
func (f *Forge) mint(ctx context.Context, owner, name string) (*sdk.InstallationToken, error) {
	installation, _, err := f.app.Apps.FindRepositoryInstallation(ctx, owner, name)
	switch statusOf(err) {
	case http.StatusNotFound:
		return nil, fmt.Errorf("%w: the GitHub App is not installed on %s/%s, or there is no such repository", forge.ErrNotFound, owner, name)
	case http.StatusUnauthorized:
		return nil, fmt.Errorf("%w: check the App's id, its private key and this machine's clock", explain("log in as the App", err))
	}
	if err != nil {
		return nil, explain("look up the App's installation", err)
	}
	token, _, err := f.app.Apps.CreateInstallationToken(ctx, installation.GetID(), &sdk.InstallationTokenOptions{Repositories: []string{name}})
	return token, explain("get a token for the App's installation", err)
}

// token returns a token with time to spare, and not the one that GitHub has just refused.
func (l *login) token(ctx context.Context, refused string) (string, error) {
	if l.mint == nil {
		return l.current, nil
	}
	if err := l.lock.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer l.lock.Release(1)
	if l.current == refused || !time.Now().Before(l.renewAt) {
		minted, err := l.mint(ctx)
		if err != nil {
			return "", loginError{err}
		}
		expiry := minted.GetExpiresAt().Time
		l.current, l.renewAt = minted.GetToken(), expiry.Add(-min(tokenReserve, time.Until(expiry)/2))
		l.madeAt.Store(new(time.Now()))
	}
	return l.current, nil
}

// RoundTrip tries once more if an App's token was revoked early. After a 401 even a write has not been done.
func (l *login) RoundTrip(req *http.Request) (*http.Response, error) {
	for refused := ""; ; {
		token, err := l.token(req.Context(), refused)
		if err != nil {
			return nil, err
		}
		resp, err := l.send(req, token)
		if err != nil || resp.StatusCode != http.StatusUnauthorized || l.mint == nil || refused != "" {
			return resp, err
		}
		resp.Body.Close()
		refused = token
	}
}

// send does not believe a refusal while the token is new.
func (l *login) send(req *http.Request, token string) (*http.Response, error) {
	signed := req.Clone(req.Context())
	signed.Header.Set("Authorization", "Bearer "+token)
	for madeAt := l.madeAt.Load(); ; {
		isNew := madeAt != nil && time.Since(*madeAt) < tokenLag
		resp, err := l.next.RoundTrip(signed)
		if err != nil || !isNew || (resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden) {
			return resp, err
		}
		resp.Body.Close()
		if err := sleep(req.Context(), time.Second); err != nil {
			return nil, err
		}
	}
}

// loginError keeps its cause's kind but hides its status, which would be
// taken for GitHub's answer to the call that needed the token.
type loginError struct{ cause error }

func (e loginError) Error() string      { return e.cause.Error() }
func (e loginError) Is(kind error) bool { return errors.Is(e.cause, kind) }

func (r *repo) Self(ctx context.Context) (forge.User, error) {
	if self := r.self.Load(); self != nil {
		return *self, nil
	}
	path := "user"
	if r.app != nil {
		app, _, err := r.app.Apps.Get(ctx, "")
		if err != nil {
			return forge.User{}, explain("look up the App", err)
		}
		path = "users/" + app.GetSlug() + "%5Bbot%5D"
	}
	var user sdk.User
	if _, err := r.call(ctx, http.MethodGet, path, nil, &user); err != nil {
		return forge.User{}, explain("look up the bot's account", err)
	}
	self := forge.User{
		Login:  forge.Login(user.GetLogin()),
		Email:  fmt.Sprintf("%d+%s@users.noreply.%s", user.GetID(), user.GetLogin(), r.site.web.Hostname()),
		Bot:    r.app != nil,
		Shared: r.app == nil,
	}
	r.self.Store(&self)
	return self, nil
}
