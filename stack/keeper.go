package stack

import (
	"context"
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
	// Bot commits what is replayed. Its time is the time of this round of work.
	Bot git.Signature
}

// committer dates a replayed commit as the original, so that proposing twice gives one result.
func (k *Keeper) committer(when time.Time) git.Signature {
	return git.Signature{Name: k.Bot.Name, Email: k.Bot.Email, When: when}
}

// history answers questions on ancestry, and keeps the first error for the caller to return once.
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
