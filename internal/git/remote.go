package git

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// Remote is a repository on a forge, with the credentials for it.
type Remote struct {
	URL, User, Token string
}

// env passes the token in a header, so that it is in no command line and no stored URL.
// It also ends a transfer that stalls for two minutes.
func (r Remote) env() []string {
	login := base64.StdEncoding.EncodeToString([]byte(r.User + ":" + r.Token))
	return []string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=http." + r.URL + ".extraHeader",
		"GIT_CONFIG_VALUE_0=Authorization: Basic " + login,
		"GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120",
	}
}

// Mirror is a copy of the branches of one repository on a forge. It holds
// nothing unpublished, so sandboxes may read its objects.
type Mirror struct {
	dir      string
	fetching sync.Mutex
}

// NewMirror names a mirror, which the first Fetch creates.
func NewMirror(dir string) *Mirror { return &Mirror{dir: dir} }

// Objects is the mirror's object folder.
func (m *Mirror) Objects() string { return filepath.Join(m.dir, "objects") }

// Open returns the mirror as a repository to read.
func (m *Mirror) Open(ctx context.Context) (*Repo, error) { return open(ctx, m.dir, "") }

// Borrow opens or creates a repository that sees the mirror's objects.
func (m *Mirror) Borrow(ctx context.Context, dir string) (*Repo, error) {
	mirror, err := open(ctx, m.dir, "")
	if err != nil {
		return nil, err
	}
	return open(ctx, dir, filepath.Join(mirror.dir, "objects"))
}

// Fetch brings the mirror up to date and returns each branch's tip.
func (m *Mirror) Fetch(ctx context.Context, remote Remote) (map[string]ID, error) {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	repo, err := open(ctx, m.dir, "")
	if err != nil {
		return nil, err
	}
	fetch := command{env: remote.env(), args: []string{
		"fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--", remote.URL, "+refs/heads/*:refs/heads/*",
	}}
	if _, err := repo.run(ctx, fetch); err != nil {
		return nil, errors.Join(err, m.removeLocks())
	}
	out, err := repo.text(ctx, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")
	tips := map[string]ID{}
	for line := range strings.Lines(out) {
		id, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[branch] = ID(id)
	}
	return tips, err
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

// Update moves a ref from Old to New. An empty Old means that the ref must not
// exist, and an empty New deletes it.
type Update struct {
	Ref      string
	Old, New ID
}

// ErrStale means that a ref was not where its Update expected.
var ErrStale = errors.New("a branch moved on the forge")

// staleLease is how git says so: itself, or through the forge if the ref moved during the push.
var staleLease = regexp.MustCompile(`\(stale info\)|cannot lock ref '.*': (is at \w+ but expected|reference already exists)`)

// Push makes all the updates or none.
func (r *Repo) Push(ctx context.Context, remote Remote, updates []Update) error {
	if len(updates) == 0 { // git would choose what to push
		return nil
	}
	args := []string{"push", "--atomic", "--porcelain"}
	var refspecs []string
	for _, u := range updates {
		args = append(args, fmt.Sprintf("--force-with-lease=%s:%s", u.Ref, u.Old))
		refspecs = append(refspecs, fmt.Sprintf("%s:%s", u.New, u.Ref))
	}
	out, err := r.run(ctx, command{env: remote.env(), args: append(append(args, "--", remote.URL), refspecs...)})
	failure, failed := errors.AsType[*Error](err)
	if !failed {
		return err
	}
	if staleLease.Match(out) || staleLease.MatchString(failure.Stderr) {
		return ErrStale
	}
	for line := range strings.Lines(string(out)) {
		// The reason for each refused ref is on standard output.
		if refusal, ok := strings.CutPrefix(line, "!\t"); ok {
			_, refusal, _ = strings.Cut(refusal, ":")
			failure.Stderr += "\n" + strings.Join(strings.Fields(refusal), " ")
		}
	}
	return failure
}
