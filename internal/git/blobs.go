package git

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Mode is the kind of an entry in a tree.
type Mode string

// The modes that are not a plain file's.
const (
	Link      Mode = "120000"
	Submodule Mode = "160000"
)

// File is an entry of a tree.
type File struct {
	Path string
	Mode Mode
	Blob ID
	// Size is 0 for a submodule.
	Size int
}

// Written is a file that a commit adds, changes or moves.
type Written struct {
	File
	// Before is the file as the first parent has it, under whatever name. It is zero for a new one.
	Before File
}

// Written lists the files that a commit has and that none of its parents has in the same form.
func (r *Repo) Written(ctx context.Context, commit ID, parents []ID) ([]Written, error) {
	if len(parents) == 0 {
		return r.written(ctx, "--root", string(commit))
	}
	files, err := r.written(ctx, string(parents[0]), string(commit))
	if err != nil {
		return nil, err
	}
	for _, parent := range parents[1:] {
		changes, err := r.Changes(ctx, parent, commit)
		if err != nil {
			return nil, err
		}
		differs := map[string]bool{}
		for _, change := range changes {
			differs[change.Path] = true
		}
		files = slices.DeleteFunc(files, func(file Written) bool { return !differs[file.Path] })
	}
	return files, nil
}

func (r *Repo) written(ctx context.Context, from, to string) ([]Written, error) {
	out, err := r.ask(ctx, command{args: []string{"diff-tree", "-r", "-z", "--raw", "--no-commit-id", "--find-renames", "--diff-filter=d", from, to}})
	if err != nil {
		return nil, err
	}
	var files []Written
	for entry := fields(out); len(entry) >= 2; entry = entry[2:] {
		column := strings.Fields(entry[0][1:]) // two modes, two IDs and the status
		var file Written
		if column[4] != "A" {
			file.Before = File{Path: entry[1], Mode: Mode(column[0]), Blob: ID(column[2])}
		}
		if column[4][0] == 'R' { // the new name follows the old
			entry = entry[1:]
		}
		file.File = File{Path: entry[1], Mode: Mode(column[1]), Blob: ID(column[3])}
		files = append(files, file)
	}
	return files, r.measure(ctx, files)
}

// measure fills in the sizes.
func (r *Repo) measure(ctx context.Context, written []Written) error {
	var files []*File
	var names bytes.Buffer
	for i := range written {
		for _, file := range []*File{&written[i].File, &written[i].Before} {
			if file.Blob != "" && file.Mode != Submodule {
				files = append(files, file)
				fmt.Fprintln(&names, file.Blob)
			}
		}
	}
	out, err := r.ask(ctx, command{stdin: names.Bytes(), args: []string{"cat-file", "--batch-check=%(objectsize)"}})
	if err != nil {
		return err
	}
	sizes := strings.Split(string(out), "\n")
	for i, file := range files {
		if file.Size, err = strconv.Atoi(sizes[i]); err != nil {
			return fmt.Errorf("git cat-file: %s", sizes[i])
		}
	}
	return nil
}

// EachContent reads the files, of which none may be a submodule, a few megabytes at a time.
func (r *Repo) EachContent(ctx context.Context, files []File, use func(index int, content string) error) error {
	const batchSize = 8 << 20
	for next := 0; next < len(files); {
		var names bytes.Buffer
		end := next
		for size := 0; end < len(files) && size < batchSize; end++ {
			size += files[end].Size
			fmt.Fprintln(&names, files[end].Blob)
		}
		out, err := r.ask(ctx, command{stdin: names.Bytes(), args: []string{"cat-file", "--batch=%(objectsize)"}})
		if err != nil {
			return err
		}
		for ; next < end; next++ {
			header, rest, _ := bytes.Cut(out, []byte("\n"))
			size, err := strconv.Atoi(string(header))
			if err != nil {
				return fmt.Errorf("git cat-file: %s", header)
			}
			if err := use(next, string(rest[:size])); err != nil {
				return err
			}
			out = rest[size+1:]
		}
	}
	return nil
}

// Links returns the target of each of a commit's symbolic links, by path.
func (r *Repo) Links(ctx context.Context, commit ID) (map[string]string, error) {
	const longest = 4096 // no system can make a link with a longer target
	out, err := r.ask(ctx, command{args: []string{"ls-tree", "-r", "-z", "--long", string(commit)}})
	if err != nil {
		return nil, err
	}
	var links []File
	for _, entry := range fields(out) {
		about, path, _ := strings.Cut(entry, "\t")
		column := strings.Fields(about) // mode, type, ID, size
		if size, _ := strconv.Atoi(column[3]); Mode(column[0]) == Link && size <= longest {
			links = append(links, File{path, Link, ID(column[2]), size})
		}
	}
	targets := map[string]string{}
	return targets, r.EachContent(ctx, links, func(i int, target string) error {
		targets[links[i].Path] = target
		return nil
	})
}

// Holds reports whether one of a commit's files has every line of the text.
// The text may be a secret, so it is kept off the command line.
func (r *Repo) Holds(ctx context.Context, commit ID, text string) (bool, error) {
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' || r == 0 })
	if len(lines) == 0 {
		return false, nil
	}
	_, err := r.run(ctx, command{
		stdin: []byte(strings.Join(lines, "\n")),
		args:  []string{"grep", "--quiet", "--fixed-strings", "--all-match", "-f", "-", string(commit), "--"},
	})
	if saysNo(err) {
		return false, nil
	}
	return err == nil, err
}
