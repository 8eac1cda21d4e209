package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Has reports whether the commit is here.
func (r *Repo) Has(ctx context.Context, commit ID) bool {
	_, err := r.Tree(ctx, commit)
	return err == nil
}

// Contains reports whether ancestor is in the history of commit. A commit that is not here is in none.
func (r *Repo) Contains(ctx context.Context, commit, ancestor ID) (bool, error) {
	if commit == ancestor {
		return true, nil
	}
	_, err := r.askText(ctx, "merge-base", "--is-ancestor", "--end-of-options", string(ancestor), string(commit))
	if saysNo(err) || (err != nil && ctx.Err() == nil && !r.Has(ctx, ancestor)) {
		return false, nil
	}
	return err == nil, err
}

// Commits lists the history of tip without that of the others, oldest first.
func (r *Repo) Commits(ctx context.Context, tip ID, without ...ID) ([]ID, error) {
	args := []string{"rev-list", "--reverse", "--topo-order", string(tip)}
	for _, id := range without {
		args = append(args, "^"+string(id))
	}
	out, err := r.askText(ctx, args...)
	return ids(out), err
}

func ids(text string) []ID {
	var list []ID
	for field := range strings.FieldsSeq(text) {
		list = append(list, ID(field))
	}
	return list
}

// TopLevel lists the names at the root of a commit.
func (r *Repo) TopLevel(ctx context.Context, commit ID) ([]string, error) {
	out, err := r.ask(ctx, command{args: []string{"ls-tree", "-z", "--name-only", string(commit)}})
	return fields(out), err
}

// ReadFile returns a regular file of at most limit bytes. Anything else at
// the path, such as a folder or a link, is fs.ErrNotExist.
func (r *Repo) ReadFile(ctx context.Context, commit ID, path string, limit int) ([]byte, error) {
	// Given "docs/" or ".", git would list what is inside the folder.
	if path = filepath.Clean(path); path == "." || !fs.ValidPath(path) {
		return nil, fs.ErrNotExist
	}
	entry, err := r.askText(ctx, "ls-tree", "--long", string(commit), "--", path)
	if err != nil {
		return nil, err
	}
	columns := strings.Fields(entry) // mode, type, ID, size, name
	if len(columns) < 5 || !strings.HasPrefix(columns[0], "100") {
		return nil, fs.ErrNotExist
	}
	if size, _ := strconv.Atoi(columns[3]); size > limit {
		return nil, &TooLargeError{path, limit}
	}
	return r.ask(ctx, command{args: []string{"cat-file", "blob", columns[2]}})
}

// TooLargeError is a file past the reader's limit.
type TooLargeError struct {
	Path  string
	Limit int
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%s is larger than %d KiB", e.Path, e.Limit>>10)
}

// Change is one file that differs between two trees. A rename is two.
type Change struct {
	Path           string
	Added, Deleted bool
}

// Changes lists the files that differ between two commits or trees.
func (r *Repo) Changes(ctx context.Context, from, to ID) ([]Change, error) {
	out, err := r.ask(ctx, command{args: []string{"diff-tree", "-r", "-z", "--name-status", string(from), string(to)}})
	var changes []Change
	for entry := fields(out); len(entry) >= 2; entry = entry[2:] {
		changes = append(changes, Change{Path: entry[1], Added: entry[0] == "A", Deleted: entry[0] == "D"})
	}
	return changes, err
}

// ChangedLines counts the lines added and removed, as a reviewer sees them.
func (r *Repo) ChangedLines(ctx context.Context, from, to ID) (int, error) {
	out, err := r.askText(ctx, "diff-tree", "-r", "--find-renames", "--numstat", string(from), string(to))
	total := 0
	for line := range strings.Lines(out) {
		var added, removed int
		if _, err := fmt.Sscan(line, &added, &removed); err == nil { // a binary file has dashes
			total += added + removed
		}
	}
	return total, err
}

// Patch returns the difference between two commits.
func (r *Repo) Patch(ctx context.Context, from, to ID) ([]byte, error) {
	return r.ask(ctx, command{args: []string{"diff-tree", "-r", "--patch", "--binary", string(from), string(to)}})
}

// Attribute returns, for each path, the value that the commit's .gitattributes give to one attribute.
func (r *Repo) Attribute(ctx context.Context, commit ID, name string, paths []string) (map[string]string, error) {
	dir, err := os.MkdirTemp(r.dir, "index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(dir, "index")}
	if _, err := r.run(ctx, command{env: env, args: []string{"read-tree", string(commit)}}); err != nil {
		return nil, err
	}
	out, err := r.run(ctx, command{
		env: env, stdin: []byte(strings.Join(paths, "\x00")), args: []string{"check-attr", "--cached", "--stdin", "-z", name},
	})
	values := map[string]string{}
	for entry := fields(out); len(entry) >= 3; entry = entry[3:] {
		values[entry[0]] = entry[2]
	}
	return values, err
}
