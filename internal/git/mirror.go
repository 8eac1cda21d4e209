package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Mirror is a copy of the branches of one repository on a forge. It holds
// nothing unpublished, so sandboxes may read its objects.
type Mirror struct {
	dir string

	fetching sync.Mutex

	mu   sync.Mutex
	repo *Repo
	// tips are the branches as of the last fetch.
	tips map[string]ID
}

// NewMirror names a mirror, which the first Fetch creates.
func NewMirror(dir string) *Mirror { return &Mirror{dir: dir} }

// Objects is the mirror's object folder.
func (m *Mirror) Objects() string { return filepath.Join(m.dir, "objects") }

// Open returns the mirror as a repository to read.
func (m *Mirror) Open(ctx context.Context) (_ *Repo, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.repo.Exists() {
		m.tips = nil
		m.repo, err = open(ctx, m.dir, "")
	}
	return m.repo, err
}

// Borrow opens or creates a repository that sees the mirror's objects.
func (m *Mirror) Borrow(ctx context.Context, dir string) (*Repo, error) {
	mirror, err := m.Open(ctx)
	if err != nil {
		return nil, err
	}
	return open(ctx, dir, filepath.Join(mirror.dir, "objects"))
}

// Fetch brings the mirror up to date and returns each branch's tip.
func (m *Mirror) Fetch(ctx context.Context, remote Remote) (map[string]ID, error) {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	repo, err := m.Open(ctx)
	if err != nil {
		return nil, err
	}
	if tips := m.Current(ctx, remote); tips != nil {
		return tips, nil
	}
	fetch := command{env: remote.env(), args: []string{
		"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", remote.URL, "+refs/heads/*:refs/heads/*",
	}}
	if _, err := repo.run(ctx, fetch); err != nil {
		return nil, errors.Join(err, m.removeLocks())
	}
	out, err := repo.run(ctx, command{args: []string{"for-each-ref", "--format=%(objectname) %(refname)", "refs/heads"}})
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tips = branchesIn(out)
	return maps.Clone(m.tips), nil
}

// Tips returns the branches as this process last fetched them. The mirror has all their history.
func (m *Mirror) Tips() map[string]ID {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.tips)
}

// Current returns the Tips if the forge is known to have just those, and otherwise nil.
func (m *Mirror) Current(ctx context.Context, remote Remote) map[string]ID {
	if tips := m.Tips(); len(tips) > 0 && remote.shows(ctx, tips) {
		return tips
	}
	return nil
}

var branchLine = regexp.MustCompile(`([0-9a-f]{40}) refs/heads/(\S+)`)

func branchesIn(listing []byte) map[string]ID {
	tips := map[string]ID{}
	for _, line := range branchLine.FindAllSubmatch(listing, -1) {
		tips[string(line[2])] = ID(line[1])
	}
	return tips
}

// listBranches is the request for them in version 2 of git's protocol. Each line begins with its length.
const listBranches = "0014command=ls-refs\n0001001bref-prefix refs/heads/\n0000"

// shows reports whether the forge is known to have just these branches. That takes one
// request, where a fetch that brings nothing takes two, and four processes.
func (r Remote) shows(ctx context.Context, tips map[string]ID) bool {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL+"/git-upload-pack", strings.NewReader(listBranches))
	if err != nil {
		return false
	}
	req.Header = http.Header{"Content-Type": {"application/x-git-upload-pack-request"}, "Git-Protocol": {"version=2"}}
	req.SetBasicAuth(r.User, r.Token)
	resp, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	listing, err := io.ReadAll(io.LimitReader(resp.Body, 64<<20))
	return err == nil && maps.Equal(branchesIn(listing), tips)
}

// removeLocks clears what a killed fetch left, which would fail every later one.
func (m *Mirror) removeLocks() error {
	return filepath.WalkDir(m.dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == m.Objects():
			return fs.SkipDir
		case strings.HasSuffix(entry.Name(), ".lock"):
			return os.Remove(path)
		}
		return nil
	})
}
