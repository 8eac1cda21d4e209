package git

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Signature says who made a commit and when.
type Signature struct {
	Name, Email string
	When        time.Time
}

// nobody signs the commits that only serve a merge or a trial, so that they come out the same each time.
var nobody = Signature{"wavestack", "wavestack@localhost", time.Unix(0, 0).UTC()}

func (s Signature) env(role string) []string {
	return []string{
		"GIT_" + role + "_NAME=" + s.Name,
		"GIT_" + role + "_EMAIL=" + s.Email,
		fmt.Sprintf("GIT_%s_DATE=@%d %s", role, s.When.Unix(), s.When.Format("-0700")),
	}
}

// Commit is a commit's content. Equal content gives an equal ID, so work that is repeated after a crash comes out the same.
type Commit struct {
	Tree              ID
	Parents           []ID
	Author, Committer Signature
	Message           string
}

// Read returns a commit's content.
func (r *Repo) Read(ctx context.Context, id ID) (Commit, error) {
	out, err := r.askText(ctx, "log", "-1", "--format=%T%x00%P%x00%an%x00%ae%x00%aI%x00%cn%x00%ce%x00%cI%x00%B", string(id), "--")
	if err != nil {
		return Commit{}, err
	}
	f := strings.SplitN(out, "\x00", 9)
	if len(f) != 9 {
		return Commit{}, fmt.Errorf("%s is not a commit", id.Short())
	}
	signature := func(f []string) Signature {
		when, err := time.Parse(time.RFC3339, f[2])
		if err != nil { // old histories hold dates that git itself cannot print
			when = time.Unix(0, 0).UTC()
		}
		return Signature{f[0], f[1], when}
	}
	return Commit{ID(f[0]), ids(f[1]), signature(f[2:]), signature(f[5:]), f[8]}, nil
}

// Write stores a commit.
func (r *Repo) Write(ctx context.Context, c Commit) (ID, error) {
	args := []string{"commit-tree", string(c.Tree)}
	for _, parent := range c.Parents {
		args = append(args, "-p", string(parent))
	}
	id, err := trimmed(r.ask(ctx, command{
		args:  args,
		env:   slices.Concat(c.Author.env("AUTHOR"), c.Committer.env("COMMITTER")),
		stdin: []byte(strings.TrimSpace(strings.ReplaceAll(c.Message, "\x00", "")) + "\n"),
	}))
	if err == nil {
		r.memory.keep(treeOf(ID(id)).question(), []byte(c.Tree), nil)
	}
	return ID(id), err
}

// Merge merges two commits without a work tree. Where files conflict, it names
// them, and the tree holds them with conflict markers.
func (r *Repo) Merge(ctx context.Context, ours, theirs ID) (tree ID, conflicts []string, err error) {
	out, err := r.ask(ctx, command{args: []string{
		"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(ours), string(theirs),
	}})
	entries := fields(out)
	if (err != nil && !saysNo(err)) || len(entries) == 0 {
		return "", nil, err
	}
	if conflicts = entries[1:]; err != nil && len(conflicts) == 0 {
		conflicts = []string{"."} // some clashes of renamed folders name no file
	}
	return ID(entries[0]), conflicts, nil
}
