package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/internal/markdown"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
)

const (
	maxProjectFile = 1 << 20
	maxGuidance    = 32 << 10
	maxFlowFiles   = 200
)

// Snapshot is a repository as it was just fetched.
type Snapshot struct {
	Git           *git.Repo
	Branches      map[string]git.ID
	DefaultBranch string
}

// TakeSnapshot brings a repository's mirror up to date.
func TakeSnapshot(ctx context.Context, repo forge.Repo, mirror *git.Mirror) (Snapshot, error) {
	return snapshotOf(ctx, repo, mirror, mirror.Fetch)
}

func snapshotOf(ctx context.Context, repo forge.Repo, mirror *git.Mirror, branches func(context.Context, git.Remote) (map[string]git.ID, error)) (s Snapshot, err error) {
	var info forge.Info
	var describing errgroup.Group
	describing.Go(func() (err error) { info, err = repo.Describe(ctx); return err })
	remote, err := repo.Remote(ctx)
	if err == nil {
		s.Branches, err = branches(ctx, remote)
	}
	if err = cmp.Or(describing.Wait(), err); err != nil { // the forge says better than git what is wrong
		return Snapshot{}, err
	}
	s.DefaultBranch = info.DefaultBranch
	s.Git, err = mirror.Open(ctx)
	return s, err
}

// SettingsFile returns the content of the repository's settings, which is empty if it has none. A mirror
// that is up to date answers sooner than the forge, and costs no quota. It is never waited for.
func (r *Repository) SettingsFile(ctx context.Context) ([]byte, error) {
	if len(r.mirror.Tips()) > 0 {
		now, err := snapshotOf(ctx, r.Repo, r.mirror, func(ctx context.Context, remote git.Remote) (map[string]git.ID, error) {
			return r.mirror.Current(ctx, remote), nil
		})
		if err != nil {
			return nil, err
		}
		if content, err := now.read(ctx, now.DefaultBranch, config.RepositoryFile); err == nil {
			return content, nil
		}
	}
	content, err := r.File(ctx, config.RepositoryFile)
	return content, unlessGone(err)
}

func fetch(ctx context.Context, repo forge.Repo, mirror *git.Mirror) (map[string]git.ID, error) {
	remote, err := repo.Remote(ctx)
	if err != nil {
		return nil, err
	}
	return mirror.Fetch(ctx, remote)
}

// read returns a file from a branch, or nothing if there is no such file.
func (s Snapshot) read(ctx context.Context, branch, name string) ([]byte, error) {
	if s.Branches[branch] == "" {
		return nil, fault{fmt.Errorf("the repository has no branch %q", branch)}
	}
	content, err := s.Git.ReadFile(ctx, s.Branches[branch], name, maxProjectFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// Settings reads the repository's settings, and its flows and roles. They come from the default branch, which no agent can write.
func (s Snapshot) Settings(ctx context.Context, server *config.Server) (config.Repository, *flow.Library, error) {
	content, err := s.read(ctx, s.DefaultBranch, config.RepositoryFile)
	if err != nil {
		return config.Repository{}, nil, err
	}
	settings, err := server.Repository(content)
	if err != nil {
		return settings, nil, fault{err}
	}
	library, err := s.library(ctx)
	return settings, library, err
}

func (s Snapshot) library(ctx context.Context) (*flow.Library, error) {
	names, err := s.Git.FilesUnder(ctx, s.Branches[s.DefaultBranch], flow.Folder)
	if err != nil {
		return nil, err
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return !flow.Reads(name) }); len(names) > maxFlowFiles {
		return nil, fault{fmt.Errorf("%s holds %d flows and roles, and the limit is %d", flow.Folder, len(names), maxFlowFiles)}
	}
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = s.read(ctx, s.DefaultBranch, name); err != nil {
			return nil, err
		}
	}
	library, err := flow.NewLibrary(files)
	if err != nil {
		return nil, fault{err}
	}
	return library, nil
}

// Detect fills in the commands that are not given, from the files on the trunk.
func (s Snapshot) Detect(ctx context.Context, trunk string, given config.Commands) (config.Commands, error) {
	if s.Branches[trunk] == "" {
		return given, fault{fmt.Errorf("%s: trunk is %q, and the repository has no such branch", config.RepositoryFile, trunk)}
	}
	names, err := s.Git.TopLevel(ctx, s.Branches[trunk])
	found := gate.Detect(given, gate.Project{Names: names, Read: func(name string) string {
		content, failed := s.read(ctx, trunk, name)
		err = cmp.Or(err, failed)
		return string(content)
	}})
	return found, err
}

// guidance is put into briefs, because agents are started with a repository's own settings turned off.
func (s Snapshot) guidance(ctx context.Context) (string, error) {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		if content, err := s.read(ctx, s.DefaultBranch, name); err != nil || len(content) > 0 {
			return markdown.Clip(maxGuidance, string(content)), err
		}
	}
	return "", nil
}
