package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// TreeWithTexts returns a commit's tree with some files written, by their paths.
func (r *Repo) TreeWithTexts(ctx context.Context, commit ID, files map[string]string) (ID, error) {
	var entries strings.Builder
	for path, text := range files {
		blob, err := r.run(ctx, command{args: []string{"hash-object", "-w", "--stdin"}, stdin: []byte(text)})
		if err != nil {
			return "", err
		}
		entries.WriteString("100644 " + strings.TrimSpace(string(blob)) + "\t" + path + "\x00")
	}
	return r.treeWith(ctx, commit, entries.String())
}

// treeWith returns a commit's tree with some entries set, which are given as update-index reads them.
func (r *Repo) treeWith(ctx context.Context, commit ID, entries string) (ID, error) {
	dir, err := os.MkdirTemp(r.dir, "index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	var tree string
	for _, c := range []command{
		{args: []string{"read-tree", string(commit)}},
		{args: []string{"update-index", "-z", "--index-info"}, stdin: []byte(entries)},
		{args: []string{"write-tree"}},
	} {
		c.env = []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
		if tree, err = trimmed(r.run(ctx, c)); err != nil {
			return "", err
		}
	}
	return ID(tree), nil
}

// FilesUnder lists the paths of the files in a commit that are below a folder.
func (r *Repo) FilesUnder(ctx context.Context, commit ID, folder string) ([]string, error) {
	out, err := r.ask(ctx, command{args: []string{"ls-tree", "-rz", "--name-only", string(commit), "--", folder}})
	return fields(out), err
}
