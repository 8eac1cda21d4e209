package stack

import (
	"cmp"
	"context"
	"slices"

	"wavestack/internal/git"
)

// merged deals with a merged pull request, whose base need not have been the trunk.
func (k *Keeper) merged(ctx context.Context, l *Layer) error {
	k.Stale = true
	h := history{git: k.Git}
	merge := l.Pull.MergeCommit
	landed := h.contains(ctx, k.TrunkTip, merge)
	// A retired layer counts too: what reaches its branch is rescued.
	lower := slices.IndexFunc(k.Layers[:slices.Index(k.Layers, l)], func(lower *Layer) bool {
		return !landed && k.heir(lower) != l && h.contains(ctx, lower.Published.Head, merge)
	})
	if !landed && lower < 0 { // it went into a branch that leads nowhere
		l.Reopen()
		return h.err
	}
	others := append(k.beneath(ctx, l), merge)
	last, err := k.lastMerged(ctx, l, others)
	if err = cmp.Or(h.err, err); err != nil {
		return err
	}
	if !landed {
		l.fold(k.heir(k.Layers[lower]))
	} else if err := k.land(ctx, l, last); err != nil {
		return err
	}
	return k.rescue(ctx, l, append(others, l.Published.Base, last))
}

// land records that the layer's commits, up to last, are on the trunk.
func (k *Keeper) land(ctx context.Context, l *Layer, last git.ID) error {
	merge, head := l.Pull.MergeCommit, l.Published.Head
	// Merged out of turn, it has taken the layers below along, unless they changed or people removed them first.
	whole, err := k.Git.Apply(ctx, merge, last, merge)
	if whole.Nothing {
		l.Taken = last
	}
	h := history{git: k.Git, err: err}
	l.Landed = merge
	if !h.contains(ctx, k.Landing, merge) {
		k.Landing = merge
	}
	// If the merge was seen before it was marked, the floor has moved for nothing, and no push has followed yet.
	if h.contains(ctx, merge, head) && (!l.EmptySince.IsZero() || h.contains(ctx, head, k.Floor)) {
		k.Floor = head // a true merge: the layers above can stay as they are
	} else {
		k.raiseFloor(ctx, &h, merge)
	}
	return h.err
}

// lastMerged finds the newest of the layer's commits that its merge copied, or
// else the layer's base. That is not the head if a push raced with the merge.
func (k *Keeper) lastMerged(ctx context.Context, l *Layer, others []git.ID) (git.ID, error) {
	merge, base := l.Pull.MergeCommit, l.Published.Base
	commits, err := k.Git.Commits(ctx, l.Published.Head, append(others, base, k.TrunkTip)...)
	if err != nil {
		return "", err
	}
	h := history{git: k.Git}
	// A head seen before the merge went into it, even if people then edited it beyond recognition.
	offered := k.present(ctx, l.Offered.Base, l.Offered.Head)
	early := len(offered) == 2 && !h.contains(ctx, l.Offered.Base, merge)
	for _, id := range slices.Backward(commits) {
		if (early && h.contains(ctx, l.Offered.Head, id)) || h.err != nil {
			return id, h.err
		}
		all, err := k.Git.Apply(ctx, base, id, merge, others...)
		if err != nil {
			return "", err
		}
		if !all.Nothing {
			continue
		}
		commit, err := k.Git.Read(ctx, id)
		if err != nil || len(commit.Parents) != 1 {
			return id, err
		}
		// A commit that only undoes an earlier one adds nothing to the whole, so it is tried alone too.
		own, err := k.Git.Apply(ctx, commit.Parents[0], id, merge)
		if err != nil || own.Nothing || len(own.Conflicts) > 0 {
			return id, err
		}
	}
	return base, h.err
}

// rescue finds a new home for what a retired layer still holds: its
// pending changes, and its commits outside the history of those that are safe.
func (k *Keeper) rescue(ctx context.Context, l *Layer, safe []git.ID) error {
	commits, err := k.Git.Commits(ctx, l.Published.Head, append(safe, k.TrunkTip)...)
	if err != nil {
		return err
	}
	var stranded []Change
	for _, id := range commits {
		commit, err := k.Git.Read(ctx, id)
		if err != nil {
			return err
		}
		if len(commit.Parents) == 1 {
			stranded = append(stranded, Change{Key: ChangeKey(id), Commit: id})
		}
	}
	stranded, l.Pending = append(stranded, l.Pending...), nil
	if len(stranded) == 0 {
		return nil
	}
	first, err := k.Git.Read(ctx, stranded[0].Commit)
	k.Add(l, subject(first), stranded...)
	return err
}
