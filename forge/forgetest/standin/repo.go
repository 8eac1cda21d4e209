package standin

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

const trunk = "main"

// Repo is a public repository whose default branch is main.
type Repo struct {
	server  *Server
	id      int64
	owner   *user
	name    string
	dir     string
	created time.Time

	roles     map[*user]string
	protected []string
	// branches holds the tips as of the last call to noticePushes.
	branches map[string]string
	// mergeable remembers a trial merge for each pair of commits.
	mergeable map[[2]string]bool
	hooks     []*hook

	// lastNumber is shared by issues, pull requests and stacks.
	lastNumber int64
	issues     []*issue
	comments   []*comment
	labels     []*label
	stacks     []*stack
	statuses   []*status
	checkRuns  []*checkRun
}

// NewRepo makes a repository with one commit of these files. Its owner is an admin, and has the App installed.
func (s *Server) NewRepo(owner, name string, files fs.FS) (*Repo, error) {
	dir, err := filepath.Abs(filepath.Join(s.options.Dir, owner, name+".git"))
	if err != nil {
		return nil, err
	}
	r := &Repo{server: s, name: name, dir: dir, created: now(), mergeable: map[[2]string]bool{}}
	s.mu.Lock()
	r.id, r.owner = s.newID(), s.account(owner)
	s.mu.Unlock()
	if err := r.initialise(files); err != nil {
		return nil, fmt.Errorf("creating %s: %w", r.FullName(), err)
	}
	r.roles, r.branches = map[*user]string{r.owner: "admin"}, r.readBranches()

	s.mu.Lock()
	defer s.mu.Unlock()
	r.owner.installation = cmp.Or(r.owner.installation, s.newID())
	s.repos[strings.ToLower(r.FullName())] = r
	return r, nil
}

func (r *Repo) initialise(files fs.FS) error {
	if err := os.MkdirAll(filepath.Dir(r.dir), 0o755); err != nil {
		return err
	}
	if err := os.Mkdir(r.dir, 0o755); err != nil {
		return err
	}
	work := filepath.Join(r.dir, "first")
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"init", "--bare", "--template=", "--initial-branch=" + trunk},
		{"--work-tree=" + work, "add", "--all", "--force"},
		{"--work-tree=" + work, "commit", "--allow-empty", "--message=Initial commit"},
	} {
		if _, err := r.run(authoredBy(r.owner), nil, args...); err != nil {
			return err
		}
	}
	return nil
}

// FullName is owner/name.
func (r *Repo) FullName() string { return r.owner.login + "/" + r.name }

// CloneURL is the address for git, with the token in it unless that is empty.
func (r *Repo) CloneURL(token string) string {
	if token == "" {
		return r.page() + ".git"
	}
	return strings.Replace(r.page(), "://", "://x-access-token:"+token+"@", 1) + ".git"
}

// SetPermission gives a user "admin", "write", "read" or "none". Until then they have "read", as the repository is public.
func (r *Repo) SetPermission(user, permission string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.roles[r.server.account(user)] = permission
}

func (s *Server) repo(owner, name string) *Repo { return s.repos[strings.ToLower(owner+"/"+name)] }

func (r *Repo) page() string { return r.server.URL + "/" + r.FullName() }
func (r *Repo) api() string  { return r.server.URL + "/api/v3/repos/" + r.FullName() }

func (r *Repo) newNumber() int64 {
	r.lastNumber++
	return r.lastNumber
}

// writableBy is true of the App, whose tokens are checked by their permissions.
func (r *Repo) writableBy(u *user) bool {
	return u == r.server.bot || r.roles[u] == "admin" || r.roles[u] == "write"
}

func (r *Repo) association(u *user) string {
	switch {
	case u == r.owner:
		return "OWNER"
	case r.roles[u] != "" && r.roles[u] != "none":
		return "COLLABORATOR"
	}
	return "NONE"
}

func (r *Repo) view() object {
	return object{
		"id": r.id, "name": r.name, "full_name": r.FullName(), "owner": r.server.userView(r.owner),
		"url": r.api(), "html_url": r.page(), "clone_url": r.CloneURL(""), "default_branch": trunk,
		"private": false, "visibility": "public", "has_issues": true,
		"allow_merge_commit": true, "allow_squash_merge": true, "allow_rebase_merge": true,
		"created_at": r.created, "updated_at": r.created, "pushed_at": r.created,
	}
}

func getRepo(c *call) reply {
	view := c.repo.view()
	// GitHub shows an App no rights here, whatever its token can do.
	person := c.owner == nil
	view["permissions"] = object{"admin": c.repo.roles[c.user] == "admin", "push": person && c.repo.writableBy(c.user), "pull": person}
	return ok(view)
}

func getPermission(c *call) reply {
	u := c.server.user(c.params["username"])
	if u == nil {
		return refuse(http.StatusNotFound, c.params["username"]+" is not a user")
	}
	role := cmp.Or(c.repo.roles[u], "read")
	if u.isBot() {
		role = "none"
	}
	return ok(object{"permission": role, "role_name": role, "user": c.server.userView(u)})
}

func getContents(c *call) reply {
	r, name := c.repo, strings.TrimSuffix(c.params["path"], "/")
	commit := r.resolve(cmp.Or(c.query("ref"), trunk))
	id, err := r.try("rev-parse", "--verify", commit+":"+name)
	if commit == "" || err != nil {
		return notFound()
	}
	entry := func(kind, name, id string) object {
		return object{"type": kind, "name": path.Base(name), "path": name, "sha": id, "html_url": r.page() + "/blob/" + commit + "/" + name}
	}
	content, err := r.run(nil, nil, "cat-file", "blob", id)
	if err != nil {
		entries := []object{}
		for line := range strings.SplitSeq(strings.TrimSuffix(r.git("ls-tree", "-z", id), "\x00"), "\x00") {
			about, child, _ := strings.Cut(line, "\t")
			if fields := strings.Fields(about); len(fields) == 3 {
				kind := map[string]string{"blob": "file", "tree": "dir", "commit": "submodule"}[fields[1]]
				entries = append(entries, entry(kind, name+"/"+child, fields[2]))
			}
		}
		return ok(entries)
	}
	if strings.Contains(c.request.Header.Get("Accept"), ".raw") {
		c.header.Set("Content-Type", "application/vnd.github.raw")
		return ok(content)
	}
	view := entry("file", name, id)
	view["size"], view["encoding"], view["content"] = len(content), "base64", base64.StdEncoding.EncodeToString(content)
	// Past a megabyte, only the raw form has the content.
	if len(content) > 1<<20 {
		view["encoding"], view["content"] = "none", ""
	}
	return ok(view)
}
