package stack_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"wavestack/forge"
	"wavestack/internal/git"
)

const (
	trunk  = "main"
	person = "Ada"
	botID  = "wavestack"
)

type style string

const (
	byMerge       style = "merge"
	bySquash      style = "squash"
	byRebase      style = "rebase"
	byFastForward style = "fast-forward"
)

var styles = []style{byMerge, bySquash, byRebase, byFastForward}

type pull struct {
	forge.Pull
	head string
	// lag is for how many more reads a merged pull request still looks open.
	lag int
}

// host plays the forge as Gitea was measured to behave: a bare repository and a table of pull requests.
type host struct {
	t *testing.T
	// work is a work tree of the bare repository, in which people and the merge button run git.
	bare, work string
	pulls      []*pull
	reading    sync.Mutex
	clock      int
	// squashed holds the changes whose commits people chose to give up.
	squashed map[string]bool
}

func newHost(t *testing.T) *host {
	t.Helper()
	dir := t.TempDir()
	h := &host{t: t, bare: filepath.Join(dir, "forge.git"), work: filepath.Join(dir, "work"), squashed: map[string]bool{}}
	h.run(dir, "", "init", "--quiet", "--bare", "--template=", "--initial-branch="+trunk, h.bare)
	h.set(trunk, h.write(h.bare, "", person, "start", files{"shared": {"start"}}))
	h.run(h.bare, "", "worktree", "add", "--quiet", "--detach", h.work)
	return h
}

// try runs git on a clock of its own, so that a seed always gives the same commits.
func (h *host) try(dir, stdin string, args ...string) (string, error) {
	h.clock++
	cmd := exec.CommandContext(h.t.Context(), "git", append([]string{"-c", "maintenance.auto=false", "-c", "core.fsync=none"}, args...)...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(stdin)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		cmd.Env = append(cmd.Env, role+"NAME="+person, role+"EMAIL=someone@example.invalid", role+"DATE="+h.now())
	}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (h *host) now() string { return fmt.Sprint(1_700_000_000+h.clock, " +0000") }

func (h *host) run(dir, stdin string, args ...string) string {
	h.t.Helper()
	out, err := h.try(dir, stdin, args...)
	if err != nil {
		h.t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return out
}

func (h *host) git(args ...string) string {
	h.t.Helper()
	return h.run(h.work, "", args...)
}

// refs maps the names below prefix to their commits.
func (h *host) refs(prefix string) map[string]git.ID {
	refs := map[string]git.ID{}
	for line := range strings.Lines(h.git("for-each-ref", "--format=%(objectname) %(refname)", prefix)) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " "+prefix)
		refs[name] = git.ID(id)
	}
	return refs
}

func (h *host) tips() map[string]git.ID  { return h.refs("refs/heads/") }
func (h *host) tip(branch string) git.ID { return h.tips()[branch] }

func (h *host) set(branch string, id git.ID) {
	h.run(h.bare, "", "update-ref", "refs/heads/"+branch, string(id))
}

func (h *host) contains(commit, ancestor git.ID) bool {
	_, err := h.try(h.bare, "", "merge-base", "--is-ancestor", string(ancestor), string(commit))
	return err == nil
}

func (h *host) Pull(_ context.Context, n forge.Number) (forge.Pull, error) {
	h.reading.Lock()
	defer h.reading.Unlock()
	p := h.pulls[n-1]
	if p.lag > 0 {
		p.lag--
		return forge.Pull{Number: n, State: forge.PullOpen, Base: p.Base}, nil
	}
	return p.Pull, nil
}

func (h *host) Retarget(_ context.Context, n forge.Number, base string) error {
	if p := h.pulls[n-1]; p.State == forge.PullOpen {
		p.Base = base
		h.followDeletions()
	}
	return nil
}

func (h *host) create(head, base string) forge.Pull {
	p := &pull{Number: forge.Number(len(h.pulls) + 1), State: forge.PullOpen, Base: base, head: head}
	h.pulls = append(h.pulls, p)
	h.followDeletions()
	return p.Pull
}

func (h *host) open() []*pull {
	return slices.DeleteFunc(slices.Clone(h.pulls), func(p *pull) bool { return p.State != forge.PullOpen })
}

func (h *host) remove(branch string) {
	h.git("update-ref", "-d", "refs/heads/"+branch)
	h.followDeletions()
}

// followDeletions closes a pull request that has lost its head. One that has
// lost its base goes to the default branch, whatever that base was merged into.
func (h *host) followDeletions() {
	tips := h.tips()
	for _, p := range h.open() {
		if tips[p.head] == "" {
			p.State = forge.PullClosed
		} else if tips[p.Base] == "" {
			p.Base = trunk
		}
	}
}

// shown lists what the pull request's diff adds and removes.
func (h *host) shown(p *pull) (added, removed []string) {
	before, after := h.read(h.bare, git.ID(h.git("merge-base", p.Base, p.head))).changes(), h.holds(p.head)
	return without(after, before), without(before, after)
}

func (h *host) holds(branch string) []string { return h.read(h.bare, git.ID(branch)).changes() }

// join brings from into onto. It returns nothing if git refuses.
func (h *host) join(onto, from string, how style) git.ID {
	merged, err := h.try(h.work, "", "merge-tree", "--write-tree", onto, from)
	if err != nil {
		return ""
	}
	switch how {
	case byMerge:
		return git.ID(h.git("commit-tree", merged, "-p", onto, "-p", from, "-m", "merge"))
	case bySquash:
		return git.ID(h.git("commit-tree", merged, "-p", onto, "-m", "squash"))
	case byFastForward:
		if !h.contains(git.ID(from), git.ID(onto)) {
			return ""
		}
		return h.tip(from)
	}
	if _, err := h.try(h.work, "", "rebase", "--quiet", onto, from+"^0"); err != nil {
		h.git("rebase", "--abort")
		return ""
	}
	// A rebase drops merge commits. What is lost with them is not the bot's doing.
	if h.git("rev-parse", "HEAD^{tree}") != merged {
		return ""
	}
	return git.ID(h.git("rev-parse", "HEAD"))
}

// merge presses the merge button, and reports whether that worked.
func (h *host) merge(p *pull, how style, deleteBranch bool) bool {
	added, _ := h.shown(p)
	id := h.join(p.Base, p.head, how)
	if id == "" || id == h.tip(p.Base) || h.contains(git.ID(p.Base), git.ID(p.head)) {
		return false
	}
	for _, change := range added {
		h.squashed[change] = h.squashed[change] || how == bySquash
	}
	h.set(p.Base, id)
	p.State, p.MergeCommit = forge.PullMerged, id
	if deleteBranch {
		h.remove(p.head)
	}
	return true
}

// update presses "update branch", with base in place of the pull request's own.
func (h *host) update(p *pull, base string, how style) bool {
	if h.contains(git.ID(p.head), git.ID(base)) {
		return false
	}
	onto, from := p.head, base
	if how == byRebase {
		onto, from = from, onto
	}
	id := h.join(onto, from, how)
	if id != "" {
		h.set(p.head, id)
	}
	return id != ""
}

// write makes a commit that sets some files, in the repository at dir. A file with no changes is deleted.
func (h *host) write(dir string, parent git.ID, author, subject string, content files) git.ID {
	h.t.Helper()
	script := fmt.Sprintf("commit refs/draft\nmark :1\ncommitter %s <%[1]s@example.invalid> %s\ndata <<.\n%s\n.\n", author, h.now(), subject)
	if parent != "" {
		script += fmt.Sprintf("from %s\n", parent)
	}
	for _, name := range slices.Sorted(maps.Keys(content)) {
		if len(content[name]) == 0 {
			script += fmt.Sprintf("D %s\n", name)
		} else {
			script += fmt.Sprintf("M 644 inline %s\ndata <<.\n%s\n.\n", name, strings.Join(content[name], " "))
		}
	}
	return git.ID(h.run(dir, script+"\nget-mark :1\n", "fast-import", "--quiet", "--force"))
}

func (h *host) read(dir string, commit git.ID) files {
	h.t.Helper()
	content := files{}
	for line := range strings.Lines(h.run(dir, "", "grep", "--threads=1", "-e", "", string(commit), "--")) {
		name, text, _ := strings.Cut(strings.TrimPrefix(line, string(commit)+":"), ":")
		content[name] = append(content[name], strings.Fields(text)...)
	}
	return content
}

// files is a tree. Each file is one line that names the changes made to it, so
// a change to a file edits the line that an earlier one added, and two at once conflict.
type files map[string][]string

func (f files) changes() []string {
	return slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(f))...)))
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return slices.Contains(others, s) })
}
