package standin

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

var errConflict = errors.New("merge conflict")

// gitEnv keeps the developer's own settings out.
func gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=GitHub", "GIT_AUTHOR_EMAIL=noreply@github.com",
		"GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@github.com",
		"GIT_CONFIG_PARAMETERS='gc.auto=0' 'maintenance.auto=false' 'receive.autogc=false' 'receive.hideRefs=refs/pull' 'uploadpack.allowAnySHA1InWant=true'",
	}
}

func authoredBy(u *user) []string {
	return []string{"GIT_AUTHOR_NAME=" + u.login, "GIT_AUTHOR_EMAIL=" + u.email()}
}

func (r *Repo) run(env []string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", append([]string{"--git-dir=" + r.dir}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = r.dir, append(gitEnv(), env...), bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("git %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return out, nil
}

// try runs a command whose failure is an answer.
func (r *Repo) try(args ...string) (string, error) {
	out, err := r.run(nil, nil, args...)
	return strings.TrimSpace(string(out)), err
}

// git runs a command whose failure is a fault.
func (r *Repo) git(args ...string) string { return r.gitWith(nil, "", args...) }

func (r *Repo) gitWith(env []string, input string, args ...string) string {
	out, err := r.run(env, []byte(input), args...)
	if err != nil {
		r.server.fault("%s: %v", r.FullName(), err)
	}
	return strings.TrimSpace(string(out))
}

func (r *Repo) readBranches() map[string]string {
	tips := map[string]string{}
	for line := range strings.Lines(r.git("for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")) {
		id, branch, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips[branch] = id
	}
	return tips
}

// resolve returns the commit that a name stands for, or "".
func (r *Repo) resolve(name string) string {
	id, _ := r.try("rev-parse", "--verify", "--end-of-options", name+"^{commit}")
	return id
}

func (r *Repo) contains(tip, commit string) bool {
	_, err := r.try("merge-base", "--is-ancestor", commit, tip)
	return err == nil
}

func (r *Repo) commit(author []string, tree, message string, parents ...string) string {
	args := []string{"commit-tree", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return r.gitWith(author, strings.TrimSpace(message)+"\n", args...)
}

func (r *Repo) mergeTree(ours, theirs string) (string, error) {
	tree, err := r.try("merge-tree", "--write-tree", ours, theirs)
	if err != nil {
		return "", errConflict
	}
	return tree, nil
}

// apply returns the tree of onto with the change between from and to. Git before 2.40
// cannot be told a merge base, so a scratch commit makes it find the right one:
//
//	from ── to
//	    └── scratch, with the tree of onto
func (r *Repo) apply(onto, from, to string) (string, error) {
	return r.mergeTree(r.commit(nil, onto+"^{tree}", "scratch", from), to)
}

// replay copies the commits that head adds to below, and drops merges and those that become empty.
func (r *Repo) replay(onto, below, head string) (string, error) {
	for id := range strings.FieldsSeq(r.git("rev-list", "--reverse", "--topo-order", "--no-merges", head, "^"+below, "^"+onto)) {
		tree, err := r.apply(onto, id+"^", id)
		if err != nil {
			return "", err
		}
		if tree == r.git("rev-parse", onto+"^{tree}") {
			continue
		}
		author := strings.Split(r.git("log", "-1", "--format=GIT_AUTHOR_NAME=%an%nGIT_AUTHOR_EMAIL=%ae%nGIT_AUTHOR_DATE=%aI", id), "\n")
		onto = r.commit(author, tree, r.git("log", "-1", "--format=%B", id), onto)
	}
	return onto, nil
}
