package standin

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

var defaultPermissions = map[string]string{
	"contents": "write", "issues": "write", "pull_requests": "write", "checks": "write", "statuses": "write",
	"metadata": "read", "actions": "read",
}

// appKey is shared by all servers, since a key is slow to make.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

func encodeKey(key *rsa.PrivateKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

// ExpireTokens ends every installation token now, before the time that its holder was told.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tokens, func(_ string, c *credential) bool { return c.owner != nil })
}

func (s *Server) checkJWT(token string) error {
	unreadable := errors.New("a JSON web token could not be decoded")
	parts := strings.Split(token, ".")
	key, err := appKey()
	if err != nil || len(parts) != 3 {
		return unreadable
	}
	// What does not decode fails the checks below.
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	signature, _ := base64.RawURLEncoding.DecodeString(parts[2])
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	var claims struct {
		Iss      json.Number
		Iat, Exp int64
	}
	switch at := time.Now().Unix(); {
	case rsa.VerifyPKCS1v15(&key.PublicKey, crypto.SHA256, digest[:], signature) != nil, json.Unmarshal(payload, &claims) != nil:
		return unreadable
	case claims.Iss.String() != strconv.FormatInt(s.AppID, 10):
		return errors.New("the issuer is not this App")
	case claims.Iat > at || claims.Exp <= at || claims.Exp > at+600:
		return errors.New("the token must be issued in the past and expire within ten minutes")
	}
	return nil
}

func grants(permissions map[string]string, scope, level string) bool {
	return permissions[scope] == "write" || permissions[scope] == level || scope == "metadata" && level == "read"
}

func (c *credential) covers(r *Repo) bool {
	return c.owner == r.owner && (len(c.repos) == 0 || slices.Contains(c.repos, r))
}

// may is for installation tokens.
func (c *credential) may(r *Repo, scope, level string) bool {
	return c.covers(r) && grants(c.permissions, scope, level)
}

func (s *Server) appView() object {
	return object{
		"id": s.AppID, "slug": s.AppSlug, "name": s.AppSlug, "owner": s.userView(s.bot),
		"html_url": s.URL + "/apps/" + s.AppSlug, "permissions": s.options.Permissions,
	}
}

func getApp(c *call) reply { return ok(c.server.appView()) }

func getInstallation(c *call) reply {
	s, owner := c.server, c.repo.owner
	return ok(object{
		"id": owner.installation, "app_id": s.AppID, "app_slug": s.AppSlug, "account": s.userView(owner),
		"target_id": owner.id, "target_type": "User", "repository_selection": "all", "permissions": s.options.Permissions,
		"html_url": s.URL + "/apps/" + s.AppSlug,
	})
}

func createToken(c *call) reply {
	s := c.server
	owner := find(slices.Collect(maps.Values(s.users)), func(u *user) bool {
		return u.installation != 0 && u.installation == c.number("installation_id")
	})
	if owner == nil {
		return notFound()
	}
	var in struct {
		Repositories []string
		IDs          []int64 `json:"repository_ids"`
		Permissions  map[string]string
	}
	c.decode(&in)
	granted := &credential{user: s.bot, owner: owner, expires: time.Now().Add(s.options.TokenLife), permissions: in.Permissions}
	for _, name := range in.Repositories {
		granted.repos = append(granted.repos, s.repo(owner.login, name))
	}
	for _, id := range in.IDs {
		granted.repos = append(granted.repos, find(slices.Collect(maps.Values(s.repos)), func(r *Repo) bool { return r.id == id && r.owner == owner }))
	}
	if slices.Contains(granted.repos, nil) {
		return unprocessable("There is at least one repository that does not exist or is not accessible to the parent installation.")
	}
	for scope, level := range in.Permissions {
		if !grants(s.options.Permissions, scope, level) {
			return unprocessable("The permissions requested are not granted to this installation.")
		}
	}
	if len(in.Permissions) == 0 {
		granted.permissions = s.options.Permissions
	}
	// The form is ghs_APPID_JWT, which whatever hides secrets has to know.
	token := fmt.Sprintf("ghs_%d_eyJ%s.eyJ%s.%s", s.AppID, rand.Text(), rand.Text(), rand.Text())
	s.tokens[token] = granted
	view := object{
		"token": token, "expires_at": granted.expires.UTC().Truncate(time.Second),
		"permissions": granted.permissions, "repository_selection": "all",
	}
	if len(granted.repos) > 0 {
		view["repository_selection"], view["repositories"] = "selected", views(granted.repos, (*Repo).view)
	}
	return created(view)
}
