package stack

import (
	"context"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Pulls is the part of a forge that a Keeper needs.
type Pulls interface {
	Pull(ctx context.Context, n forge.Number) (forge.Pull, error)
	Retarget(ctx context.Context, n forge.Number, base string) error
}

// Keeper does the git and forge work for one Stack. After an error the stack may be half changed, and must be loaded again.
type Keeper struct {
	*Stack
	Git    *git.Repo
	Mirror *git.Mirror
	Remote git.Remote
	Pulls  Pulls
	// Scan returns an error if new commits must not be pushed.
	Scan func(context.Context, []git.ID) error
	// Bot commits what is replayed. Its time is the time of this round of work.
	Bot git.Signature
}

// committer dates a replayed commit as the original, so that proposing twice gives one result.
func (k *Keeper) committer(when time.Time) git.Signature {
	return git.Signature{Name: k.Bot.Name, Email: k.Bot.Email, When: when}
}

// beneath lists commits whose work is in the layers below l or on the trunk, perhaps as other commits.
// People can bring any of them into l's history, and that does not make them part of l's change.
func (k *Keeper) beneath(ctx context.Context, l *Layer) []git.ID {
	var commits []git.ID
	at := slices.Index(k.Layers, l)
	for i, other := range k.Layers {
		if i < at && k.heir(other) != l {
			commits = append(commits, other.Published.Head)
		} else {
			commits = append(commits, other.Taken)
		}
	}
	return k.present(ctx, commits...)
}

// present leaves out the commits that are not here. Those of retired layers do not outlive the cache.
func (k *Keeper) present(ctx context.Context, commits ...git.ID) []git.ID {
	return slices.DeleteFunc(commits, func(id git.ID) bool { return id == "" || !k.Git.Has(ctx, id) })
}

// history answers questions on commits, and keeps the first error for the caller to return once.
type history struct {
	git *git.Repo
	err error
}

func (h *history) contains(ctx context.Context, commit, ancestor git.ID) bool {
	if h.err != nil || commit == "" || ancestor == "" {
		return false
	}
	var contained bool
	contained, h.err = h.git.Contains(ctx, commit, ancestor)
	return contained
}

func (h *history) tree(ctx context.Context, commit git.ID) (tree git.ID) {
	if h.err == nil {
		tree, h.err = h.git.Tree(ctx, commit)
	}
	return tree
}

// blank reports whether a revision's diff is empty.
func (h *history) blank(ctx context.Context, r Revision) bool {
	return r.Base == r.Head || h.tree(ctx, r.Base) == h.tree(ctx, r.Head)
}
