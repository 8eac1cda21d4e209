package gitea

import (
	"context"
	"fmt"
	"net/url"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
	"wavestack/internal/git"
)

func (r *repo) Self(ctx context.Context) (forge.User, error) {
	if self := r.self.Load(); self != nil {
		return *self, nil
	}
	user, resp, err := r.api(ctx).GetMyUserInfo()
	if err != nil {
		return forge.User{}, r.explainLogin(resp, err)
	}
	self := userOf(user)
	r.self.Store(&self)
	return self, nil
}

// userOf takes Gitea's built-in accounts, such as the one for Actions, as bots. Their ids are negative.
func userOf(user *sdk.User) forge.User {
	if user == nil {
		return forge.User{Bot: true}
	}
	return forge.User{Login: forge.Login(user.UserName), Email: user.Email, Bot: user.ID <= 0}
}

func (r *repo) Describe(ctx context.Context) (forge.Info, error) {
	repository, err := r.repository(ctx)
	if err != nil {
		return forge.Info{}, err
	}
	return forge.Info{URL: repository.HTMLURL, DefaultBranch: repository.DefaultBranch}, nil
}

func (r *repo) repository(ctx context.Context) (*sdk.Repository, error) {
	repository, resp, err := r.api(ctx).GetRepo(r.owner, r.name)
	return repository, explain("read the repository "+r.owner+"/"+r.name, resp, err)
}

// File names the branch. Otherwise Gitea reads docs/a.md as a.md on the branch docs, if there is one.
func (r *repo) File(ctx context.Context, path string) ([]byte, error) {
	repository, err := r.repository(ctx)
	if err != nil {
		return nil, err
	}
	content, resp, err := r.api(ctx).GetFile(r.owner, r.name, repository.DefaultBranch, path)
	if err != nil {
		return nil, explain("read "+path, resp, err)
	}
	return content, nil
}

func (r *repo) FileURL(info forge.Info, commit git.ID, path string) string {
	return fmt.Sprintf("%s/src/commit/%s/%s", info.URL, commit, (&url.URL{Path: path}).EscapedPath())
}

// Remote uses the configured address, so that the token goes nowhere else whatever Gitea says its own is.
func (r *repo) Remote(context.Context) (git.Remote, error) {
	return git.Remote{URL: fmt.Sprintf("%s/%s/%s.git", r.url, r.owner, r.name), User: "wavestack", Token: r.token}, nil
}
