package stack

import (
	"context"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Observe reads what has become of the pull requests, the branches and the trunk.
func (k *Keeper) Observe(ctx context.Context) error {
	// Pull requests come first, so that the fetch holds every merge that they report.
	for _, l := range k.Open() {
		if l.Pull.Number == 0 {
			continue
		}
		var err error
		if l.Pull, err = k.Pulls.Pull(ctx, l.Pull.Number); err != nil {
			return err
		}
	}
	tips, err := k.Mirror.Fetch(ctx, k.Remote)
	if err != nil {
		return err
	}
	if err := k.followTrunk(ctx, tips[k.Trunk]); err != nil {
		return err
	}
	for _, l := range slices.Clone(k.Layers) {
		if err := k.follow(ctx, l, tips[l.Branch]); err != nil {
			return err
		}
	}
	for _, l := range k.Open() {
		if l.Pull.State == forge.PullMerged {
			if err := k.merged(ctx, l); err != nil {
				return err
			}
		}
	}
	k.Stale = k.Stale || !k.Settled()
	return nil
}

func (k *Keeper) followTrunk(ctx context.Context, tip git.ID) error {
	switch tip {
	case "":
		return fmt.Errorf("the branch %s does not exist", k.Trunk)
	case k.TrunkTip:
		return nil
	}
	k.TrunkTip, k.Stale = tip, true
	h := history{git: k.Git}
	if !h.contains(ctx, tip, k.Floor) { // the trunk was rewritten
		k.Floor = tip
	}
	return h.err
}

// follow takes in whatever was pushed to the layer's branch.
func (k *Keeper) follow(ctx context.Context, l *Layer, tip git.ID) error {
	if tip == l.Remote {
		return nil
	}
	h := history{git: k.Git}
	known := l.Published.Head
	switch {
	case tip == "":
		l.Remote, k.Stale = "", true
		return nil
	case l.Retired():
		if err := k.rescue(ctx, l, tip, known); err != nil {
			return err
		}
	case l.Proposed.Head != known && l.Proposed.Head != l.Proposed.Base && h.contains(ctx, tip, l.Proposed.Head):
		// Our own push went through, and the record of it was lost.
		l.Published = l.Proposed
		k.ship(l)
	case known == "" && h.err == nil:
		return fmt.Errorf("the branch %s exists already and is not this run's: delete or rename it", l.Branch)
	}
	l.Published.Head, l.Remote, k.Stale = tip, tip, true
	return h.err
}

// merged deals with a merged pull request, whose base need not have been the trunk.
func (k *Keeper) merged(ctx context.Context, l *Layer) error {
	k.Stale = true
	h := history{git: k.Git}
	merge, head := l.Pull.MergeCommit, l.Published.Head
	open := k.Open()
	lower := slices.IndexFunc(open[:slices.Index(open, l)], func(lower *Layer) bool {
		return h.contains(ctx, lower.Published.Head, merge)
	})
	switch {
	case h.contains(ctx, k.TrunkTip, merge):
		l.Landed = merge
		if !h.contains(ctx, k.Landing, merge) {
			k.Landing = merge
		}
		if h.contains(ctx, merge, head) && h.contains(ctx, head, k.Floor) {
			k.Floor = head // a true merge: the layers above can stay as they are
		} else if !h.contains(ctx, k.Floor, merge) {
			k.Floor = merge
		}
	case lower >= 0:
		l.fold(open[lower])
	default: // it went into a branch that leads nowhere
		l.Reopen()
		return h.err
	}
	if h.err != nil {
		return h.err
	}
	last, err := k.lastMerged(ctx, l)
	if err != nil {
		return err
	}
	return k.rescue(ctx, l, head, last)
}

// lastMerged finds the newest of the layer's commits that its merge took. That is not the head if a push raced with the merge.
func (k *Keeper) lastMerged(ctx context.Context, l *Layer) (git.ID, error) {
	merge := l.Pull.MergeCommit
	commits, err := k.Git.Commits(ctx, l.Published.Head, l.Published.Base)
	if err != nil {
		return "", err
	}
	for _, id := range slices.Backward(commits) {
		commit, err := k.Git.Read(ctx, id)
		if err != nil || len(commit.Parents) == 0 {
			return l.Published.Head, err
		}
		all, err := k.Git.Apply(ctx, l.Published.Base, id, merge, merge)
		if err != nil {
			return "", err
		}
		// A commit that only undoes an earlier one adds nothing to the whole, so it is tried alone too.
		own, err := k.Git.Apply(ctx, commit.Parents[0], id, merge)
		if err != nil || (all.Nothing && own.Nothing) {
			return id, err
		}
	}
	return l.Published.Head, nil
}

// rescue finds a new home for what a retired layer still holds: its commits after last, and its pending changes.
func (k *Keeper) rescue(ctx context.Context, l *Layer, head, last git.ID) error {
	commits, err := k.Git.Commits(ctx, head, last, k.TrunkTip)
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
