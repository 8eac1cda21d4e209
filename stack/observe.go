package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Observe reads what has become of the pull requests, the branches and the trunk.
func (k *Keeper) Observe(ctx context.Context) error {
	// Pull requests come first, so that the fetch holds every merge that they report.
	if err := k.readPulls(ctx); err != nil {
		return err
	}
	tips, err := k.Mirror.Fetch(ctx, k.Remote)
	if err != nil {
		return err
	}
	if err := k.followTrunk(ctx, tips[k.Trunk]); err != nil {
		return err
	}
	for _, l := range slices.Clone(k.Layers) {
		if l.Pull.State == forge.PullOpen && tips[l.Pull.Head] != "" { // Gitea keeps it open when its branch is renamed
			l.Branch = l.Pull.Head
		}
		if err := k.follow(ctx, l, tips[l.Branch]); err != nil {
			return err
		}
	}
	landing := k.Landing
	for _, l := range k.Open() {
		if l.Pull.State == forge.PullMerged {
			if err := k.merged(ctx, l); err != nil {
				return err
			}
		} else if base := tips[l.Pull.Base]; base != "" && l.Remote != "" {
			l.Offered = Revision{base, l.Remote}
		}
	}
	k.Stale = k.Stale || !k.Settled()
	return k.awaitForge(ctx, k.Landing != landing)
}

// readPulls reads them side by side. But a change to one must not be seen without the merge below that caused it,
// so if any but the lowest has changed, they are read again, one by one from the top.
func (k *Keeper) readPulls(ctx context.Context) error {
	layers := slices.DeleteFunc(k.Open(), func(l *Layer) bool { return l.Pull.Number == 0 })
	slices.Reverse(layers)
	for _, atOnce := range []int{forge.ReadsAtOnce, 1} {
		changed := false
		for i, read := range forge.ReadEach(atOnce, layers, func(l *Layer) (forge.Pull, error) { return k.Pulls.Pull(ctx, l.Pull.Number) }) {
			l, before := layers[i], layers[i].Pull
			switch {
			case errors.Is(read.Err, forge.ErrNotFound): // it was deleted
				l.Pull.State = forge.PullClosed
			case read.Err != nil:
				return read.Err
			default:
				l.Pull = read.Value
			}
			changed = changed || (i < len(layers)-1 && l.Pull != before)
		}
		if !changed {
			break
		}
	}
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

// raiseFloor moves the floor as little as it must to contain a commit of the trunk.
func (k *Keeper) raiseFloor(ctx context.Context, h *history, commit git.ID) {
	switch {
	case h.contains(ctx, k.Floor, commit):
	case h.contains(ctx, commit, k.Floor):
		k.Floor = commit
	default:
		k.Floor = k.TrunkTip
	}
}

// follow takes in whatever was pushed to the layer's branch.
func (k *Keeper) follow(ctx context.Context, l *Layer, tip git.ID) error {
	if tip == l.Remote {
		return nil
	}
	h := history{git: k.Git}
	known := l.Published.Head
	l.Remote, k.Stale = tip, true
	switch {
	case tip == "":
		return nil
	case l.Retired():
		safe := append(k.beneath(ctx, l), k.present(ctx, known)...)
		l.Published.Head = tip
		return k.rescue(ctx, l, safe)
	case l.Proposed.Head != known && l.Proposed.Head != l.Proposed.Base && h.contains(ctx, tip, l.Proposed.Head):
		// Our own push went through, and the record of it was lost.
		l.Published = l.Proposed
		k.ship(l)
	case h.err != nil:
		return h.err
	case known == "":
		l.Remote = ""
		return fmt.Errorf("the branch %s exists already and is not this run's: delete or rename it", l.Branch)
	}
	return k.adopt(ctx, l, tip)
}

// adopt makes a person's push the open layer's published head.
func (k *Keeper) adopt(ctx context.Context, l *Layer, tip git.ID) error {
	old := l.Published
	l.Published.Head = tip
	// What they brought in from the trunk must come under the whole stack, or this layer would show it.
	shared, err := k.Git.MergeBases(ctx, tip, k.TrunkTip)
	h := history{git: k.Git, err: err}
	for _, commit := range shared {
		k.raiseFloor(ctx, &h, commit)
	}
	if h.contains(ctx, tip, old.Head) || !slices.Contains(shared, tip) || h.err != nil {
		return h.err
	}
	// The branch was reset to the trunk. Unless the work is there, it was thrown away and has not landed.
	work, err := k.Git.Apply(ctx, old.Base, old.Head, tip, tip)
	if !work.Nothing {
		l.Published.Base = tip
	}
	return err
}
