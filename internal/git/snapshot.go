package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// maxSnapshotFile is the largest file that a Snapshot reads.
const maxSnapshotFile = 16 << 20

// Snapshot is the files of one commit, for code that knows nothing of git.
type Snapshot struct {
	Commit ID
	// entries holds each path's mode, type and ID, as git lists them.
	entries map[string]string
	read    func(path string) ([]byte, error)
}

// Snapshot lists a commit's files. They can be read for as long as ctx lasts.
func (r *Repo) Snapshot(ctx context.Context, commit ID) (*Snapshot, error) {
	out, err := r.ask(ctx, command{args: []string{"ls-tree", "-r", "-z", "--end-of-options", string(commit)}})
	if err != nil {
		return nil, err
	}
	s := &Snapshot{commit, map[string]string{}, func(path string) ([]byte, error) { return r.ReadFile(ctx, commit, path, maxSnapshotFile) }}
	for _, line := range fields(out) {
		entry, path, _ := strings.Cut(line, "\t")
		s.entries[path] = entry
	}
	return s, nil
}

// Len counts the files.
func (s *Snapshot) Len() int { return len(s.entries) }

// Paths lists all files, in order.
func (s *Snapshot) Paths() []string { return slices.Sorted(maps.Keys(s.entries)) }

// ReadFile returns a file's content, with the errors of Repo.ReadFile.
func (s *Snapshot) ReadFile(path string) ([]byte, error) { return s.read(path) }

// Graft makes a child of base in which the paths are as they are in from, or
// gone if from lacks them. The same files always give the same commit.
func (r *Repo) Graft(ctx context.Context, base ID, from *Snapshot, paths []string) (ID, error) {
	var entries strings.Builder
	for _, path := range paths {
		entry, kept := from.entries[path]
		if !kept {
			entry = "0 " + strings.Repeat("0", len(base))
		}
		entries.WriteString(entry + "\t" + path + "\x00")
	}
	tree, err := r.treeWith(ctx, base, entries.String())
	if err != nil {
		return "", err
	}
	return r.Write(ctx, Commit{tree, []ID{base}, nobody, nobody, "graft"})
}
