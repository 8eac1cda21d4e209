package standin

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

type user struct {
	id    int64
	login string
	// installation is the App's installation on this account, if it owns a repository.
	installation int64
}

// credential is what a token stands for. All but user is set for installation tokens only.
type credential struct {
	user    *user
	expires time.Time
	// owner is the account that the App is installed on.
	owner *user
	// repos is empty if the token is good for all of the owner's.
	repos       []*Repo
	permissions map[string]string
}

// NewUser makes an account if there is none of this name, and returns a new token for it.
func (s *Server) NewUser(name string) (token string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	token = "ghp_" + (rand.Text() + rand.Text())[:36]
	s.tokens[token] = &credential{user: s.account(name)}
	return token
}

func (s *Server) user(login string) *user { return s.users[strings.ToLower(login)] }

func (s *Server) account(login string) *user {
	if s.user(login) == nil {
		s.users[strings.ToLower(login)] = &user{id: s.newID(), login: login}
	}
	return s.user(login)
}

func (u *user) isBot() bool { return strings.HasSuffix(u.login, "[bot]") }

func (u *user) email() string { return fmt.Sprintf("%d+%s@users.noreply.github.com", u.id, u.login) }

func (s *Server) userView(u *user) object {
	if u == nil {
		return nil
	}
	kind := "User"
	if u.isBot() {
		kind = "Bot"
	}
	return object{
		"id": u.id, "login": u.login, "type": kind, "user_view_type": "public",
		"url": s.URL + "/api/v3/users/" + url.PathEscape(u.login), "html_url": s.URL + "/" + url.PathEscape(u.login),
	}
}

// credential is nil for a token that is unknown or has expired.
func (s *Server) credential(token string) *credential {
	if c := s.tokens[token]; c != nil && (c.owner == nil || time.Now().Before(c.expires)) {
		return c
	}
	return nil
}

// admit finds out who calls. Like an Enterprise Server in private mode, the API serves nobody without a token.
func (c *call) admit(who audience) *reply {
	_, token, _ := strings.Cut(c.request.Header.Get("Authorization"), " ")
	switch {
	case token == "":
		return new(refuse(http.StatusUnauthorized, "Requires authentication"))
	case who == theApp:
		if err := c.server.checkJWT(token); err != nil {
			return new(refuse(http.StatusUnauthorized, err.Error()))
		}
		c.credential = &credential{user: c.server.bot}
	default:
		if c.credential = c.server.credential(token); c.credential == nil {
			return new(refuse(http.StatusUnauthorized, "Bad credentials"))
		}
	}
	return c.limited()
}

func (c *call) authorise(r route) *reply {
	level := "write"
	if r.method == http.MethodGet {
		level = "read"
	}
	switch {
	case r.scope == "":
		return nil
	case c.owner == nil:
		if r.who == writers && !c.repo.writableBy(c.user) {
			return new(forbidden())
		}
	case !c.covers(c.repo) && level == "read" && r.who == anyone:
		// Every repository is public.
	case !c.may(c.repo, r.scope, level):
		return new(notForApps())
	}
	return nil
}

// mayChange says whether the caller may edit what this user wrote.
func (c *call) mayChange(author *user) bool { return c.user == author || c.repo.writableBy(c.user) }

func forbidden() reply { return refuse(http.StatusForbidden, "Must have push access to repository") }

func notForApps() reply {
	return refuse(http.StatusForbidden, "Resource not accessible by integration")
}

func getSelf(c *call) reply {
	if c.owner != nil {
		return notForApps()
	}
	return ok(c.server.userView(c.user))
}

func getUser(c *call) reply {
	u := c.server.user(c.params["username"])
	if u == nil {
		return notFound()
	}
	return ok(c.server.userView(u))
}
