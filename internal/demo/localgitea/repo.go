package localgitea

import (
	"context"
	"encoding/base64"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	sdk "code.gitea.io/sdk/gitea"
)

// Repo is a repository, as one user acts on it.
type Repo struct {
	Owner, Name string

	actor *User
}

// NewRepo creates a public repository whose branch main has one commit, which holds the files. None is executable.
func (u *User) NewRepo(ctx context.Context, name string, files fs.FS) (*Repo, error) {
	commit := sdk.ChangeFilesOptions{Message: "Start the project", Branch: "main"}
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, path)
		commit.Files = append(commit.Files,
			&sdk.ChangeFileOperation{Operation: "create", Path: path, Content: base64.StdEncoding.EncodeToString(content)})
		return err
	})
	if err == nil {
		_, _, err = u.API(ctx).CreateRepo(sdk.CreateRepoOption{Name: name, DefaultBranch: "main"})
	}
	if err == nil {
		_, _, err = u.API(ctx).ChangeFiles(u.Name, name, commit)
	}
	if err != nil {
		return nil, during("create the repository "+name, err)
	}
	return &Repo{u.Name, name, u}, nil
}

// FullName is owner/name.
func (r *Repo) FullName() string { return r.Owner + "/" + r.Name }

// URL is the repository's web page.
func (r *Repo) URL() string { return r.actor.server.URL + "/" + r.FullName() }

// CloneURL is the address for git, with the acting user's token in it.
func (r *Repo) CloneURL() string {
	return strings.Replace(r.URL(), "://", "://"+url.UserPassword(r.actor.Name, r.actor.Token).String()+"@", 1) + ".git"
}

// As returns the same repository, acted on by another user.
func (r *Repo) As(user *User) *Repo { return &Repo{r.Owner, r.Name, user} }

// AddWriter gives the user write access.
func (r *Repo) AddWriter(ctx context.Context, user *User) error {
	_, err := r.actor.API(ctx).AddCollaborator(r.Owner, r.Name, user.Name, sdk.AddCollaboratorOption{Permission: new(sdk.AccessModeWrite)})
	return during("give "+user.Name+" write access", err)
}

// AddWebhook sends every event that the bot needs to a loopback address.
func (r *Repo) AddWebhook(ctx context.Context, url, secret string) error {
	_, _, err := r.actor.API(ctx).CreateRepoHook(r.Owner, r.Name, sdk.CreateHookOption{
		Type:   sdk.HookTypeGitea,
		Active: true,
		Config: map[string]string{"url": url, "secret": secret, "content_type": "json"},
		// The first two bring their comments, labels and reviews with them.
		Events: []string{"issues", "pull_request", "push", "delete", "status"},
	})
	return during("add a webhook", err)
}

// PutFile creates or replaces a file on a branch that exists, and returns the new commit.
func (r *Repo) PutFile(ctx context.Context, branch, path, content string) (commit string, err error) {
	api := r.actor.API(ctx)
	change := &sdk.ChangeFileOperation{Operation: "create", Path: path, Content: base64.StdEncoding.EncodeToString([]byte(content))}
	old, resp, err := api.GetContents(r.Owner, r.Name, branch, path)
	if err == nil {
		change.Operation, change.SHA = "update", old.SHA
	} else if resp == nil || resp.StatusCode != http.StatusNotFound {
		return "", during("read "+path, err)
	}
	written, _, err := api.ChangeFiles(r.Owner, r.Name,
		sdk.ChangeFilesOptions{Message: "Write " + path, Branch: branch, Files: []*sdk.ChangeFileOperation{change}})
	if err != nil {
		return "", during("write "+path+" on "+branch, err)
	}
	return written.Commit.SHA, nil
}
