package github

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

// userOf takes a deleted account for a bot, since no person answers for it.
func userOf(user *sdk.User) forge.User {
	return forge.User{Login: forge.Login(user.GetLogin()), Email: user.GetEmail(), Bot: user == nil || user.GetType() == "Bot"}
}

func (r *repo) Describe(ctx context.Context) (forge.Info, error) {
	repository, _, err := r.api.Repositories.Get(ctx, r.owner, r.name)
	if err != nil {
		return forge.Info{}, explain("read the repository "+r.fullName(), err)
	}
	return forge.Info{URL: repository.GetHTMLURL(), DefaultBranch: repository.GetDefaultBranch()}, nil
}

// Access asks for the permission, which sums up all grants. An author_association is a relationship and grants nothing.
func (r *repo) Access(ctx context.Context, user forge.Login) (forge.Access, error) {
	level, _, err := r.api.Repositories.GetPermissionLevel(ctx, r.owner, r.name, url.PathEscape(string(user)))
	switch {
	case statusOf(err) == http.StatusNotFound: // no such user
		return forge.CannotWrite, nil
	case statusOf(err) == http.StatusForbidden:
		return forge.AccessUnknown, nil
	case err != nil:
		return forge.AccessUnknown, explain("read a user's permission", err)
	case level.GetPermission() == "admin", level.GetPermission() == "write":
		return forge.CanWrite, nil
	}
	return forge.CannotWrite, nil
}

func (r *repo) File(ctx context.Context, name string) ([]byte, error) {
	content, err := r.file(ctx, path.Clean(name))
	return content, explain("read "+name, err)
}

func (r *repo) file(ctx context.Context, name string) ([]byte, error) {
	if !fs.ValidPath(name) { // with "..", the address would be that of another call
		return nil, forge.ErrNotFound
	}
	var raw json.RawMessage
	if _, err := r.call(ctx, http.MethodGet, r.path("/contents/%s", escapePath(name)), nil, &raw); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(raw, []byte("[")) { // a folder's listing
		return nil, forge.ErrNotFound
	}
	var file sdk.RepositoryContent
	switch err := json.Unmarshal(raw, &file); {
	case err != nil:
		return nil, err
	case file.GetType() != "file":
		return nil, forge.ErrNotFound
	case file.GetEncoding() == "none": // over a megabyte
		content, _, err := r.api.Git.GetBlobRaw(ctx, r.owner, r.name, file.GetSHA())
		return content, err
	}
	content, err := file.GetContent()
	return []byte(content), err
}

func escapePath(name string) string { return (&url.URL{Path: name}).EscapedPath() }

func (r *repo) FileURL(info forge.Info, commit git.ID, name string) string {
	return fmt.Sprintf("%s/blob/%s/%s", info.URL, commit, escapePath(name))
}

// Remote uses the configured address, so that the token goes nowhere else whatever GitHub says its own is.
func (r *repo) Remote(ctx context.Context) (git.Remote, error) {
	token, err := r.login.token(ctx, "")
	if err != nil {
		return git.Remote{}, err
	}
	return git.Remote{URL: fmt.Sprintf("%s/%s.git", r.site.web, r.fullName()), User: "x-access-token", Token: token}, nil
}
