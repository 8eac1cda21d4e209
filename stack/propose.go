package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
)

// errConflict ends a proposal once the stack's Conflict is set.
var errConflict = errors.New("conflict")

// mergeGrace is how long a layer whose change has turned up below it waits to be marked as merged.
const mergeGrace = 10 * time.Second

// Propose works out each open layer's next revision, as far as the first conflict.
func (k *Keeper) Propose(ctx context.Context) error {
	if len(k.Open()) == 0 {
		k.Stale, k.Conflict = false, nil
		return nil
	}
	if err := k.proposeAll(ctx); err != nil {
		return err
	}
	behind, err := k.mustFollowTrunk(ctx)
	if err != nil || !behind {
		return err
	}
	k.Floor = k.TrunkTip
	return k.proposeAll(ctx)
}

// mustFollowTrunk reports whether the trunk has moved into conflict with a layer, or has gained all of its change.
func (k *Keeper) mustFollowTrunk(ctx context.Context) (bool, error) {
	if k.Floor == k.TrunkTip {
		return false, nil
	}
	h := history{git: k.Git}
	for _, l := range k.Open() {
		if l.Proposed.Head == "" {
			break
		}
		merged, err := k.Git.Apply(ctx, k.Floor, l.Proposed.Head, k.TrunkTip, k.TrunkTip)
		if err != nil || len(merged.Conflicts) > 0 || (merged.Nothing && !h.blank(ctx, l.Proposed)) {
			return true, cmp.Or(err, h.err)
		}
	}
	return false, h.err
}

func (k *Keeper) proposeAll(ctx context.Context) error {
	k.Stale, k.Conflict = false, nil
	var below *Layer
	parent := k.Floor
	for _, l := range k.Open() {
		var err error
		if k.Conflict == nil {
			err = k.propose(ctx, l, parent)
		}
		if k.Conflict != nil {
			l.Proposed, l.Tree, l.EmptySince = Revision{}, "", time.Time{}
			continue
		}
		if err != nil {
			return fmt.Errorf("restack %s: %w", l.Branch, err)
		}
		if k.retireIfEmpty(l, below); !l.Retired() {
			below, parent = l, l.Proposed.Head
		}
	}
	return nil
}

func (k *Keeper) propose(ctx context.Context, l *Layer, parent git.ID) error {
	restacked, err := k.restack(ctx, l, parent)
	if err != nil {
		return err
	}
	head := restacked
	for i, change := range l.Pending {
		next, err := k.replay(ctx, l, change.Commit, head)
		if err != nil {
			return err
		}
		l.Pending[i].Replayed = ""
		if next != head {
			l.Pending[i].Replayed, head = next, next
		}
	}
	// A layer that people emptied themselves has not reached anywhere, and must not be taken for landed.
	h := history{git: k.Git}
	if head == restacked && h.blank(ctx, Revision{parent, head}) && (l.Published.Head == "" || !h.blank(ctx, l.Published)) {
		head, l.EmptySince = parent, cmp.Or(l.EmptySince, k.Bot.When)
	} else {
		l.EmptySince = time.Time{}
	}
	if h.err != nil {
		return h.err
	}
	if proposed := (Revision{parent, head}); l.Proposed != proposed {
		l.Proposed = proposed
		if l.Tree, err = k.Git.Tree(ctx, head); err != nil {
			return err
		}
		l.Lines, err = k.Git.ChangedLines(ctx, parent, head)
	}
	return err
}

// retireIfEmpty ends a layer whose whole change is below it already, as when a person has pushed it to the trunk.
func (k *Keeper) retireIfEmpty(l, below *Layer) {
	if l.EmptySince.IsZero() || (l.Pull.State == forge.PullOpen && k.Bot.When.Sub(l.EmptySince) < mergeGrace) {
		return
	}
	k.ship(l)
	if below != nil {
		l.fold(below)
	} else {
		l.Landed, k.Landing = k.TrunkTip, k.TrunkTip
	}
}
