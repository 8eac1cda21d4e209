package stack

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/internal/git"
)

// Mistargeted lists the open pull requests whose base is not the layer below. While
// a merge is under way it lists none, because the forge may have retargeted them itself.
func (s *Stack) Mistargeted() []*Layer {
	return slices.DeleteFunc(s.Open(), func(l *Layer) bool {
		return l.Pull.State != forge.PullOpen || l.Pull.Base == s.Target(l) || !s.Settled()
	})
}

// Retarget points each pull request at the layer below. It comes before a
// push, because in the other order the forge takes approvals to be stale.
func (k *Keeper) Retarget(ctx context.Context) error {
	for _, l := range k.Mistargeted() {
		target := k.Target(l)
		if err := k.Pulls.Retarget(ctx, l.Pull.Number, target); err != nil {
			return err
		}
		l.Pull.Base, l.Pull.Stacked, k.Linked = target, false, nil
	}
	return nil
}

// Publishable lists the layers to push, given which trees have passed their
// gate. Layers that the forge has go together or not at all, since otherwise
// one would show another's diff.
func (s *Stack) Publishable(passed func(tree git.ID) bool) []*Layer {
	if s.Stale || !s.Settled() {
		return nil
	}
	var ready []*Layer
	open := s.Open()
	for i, l := range open {
		switch {
		case !l.Outdated():
		case l.Tree != "" && (passed(l.Tree) || (l.Proposed.Head == l.Remote && len(l.Pending) == 0)):
			ready = append(ready, l)
		case slices.ContainsFunc(open[i:], func(l *Layer) bool { return l.Published.Head != "" }):
			return nil
		default:
			return ready
		}
	}
	return ready
}

// Publish pushes the layers' proposed revisions, all or none. If a branch has
// moved meanwhile, it returns git.ErrStale, and the stack must be observed again.
func (k *Keeper) Publish(ctx context.Context, layers []*Layer) error {
	var updates []git.Update
	h := history{git: k.Git}
	for _, l := range layers {
		if l.Proposed.Head == l.Remote {
			continue
		}
		updates = append(updates, git.Update{Ref: "refs/heads/" + l.Branch, Old: l.Remote, New: l.Proposed.Head})
		if l.Remote != "" && !h.contains(ctx, l.Proposed.Head, l.Remote) {
			updates = append(updates, keepTip(l))
		}
	}
	if h.err != nil {
		return h.err
	}
	switch err := k.push(ctx, updates); {
	case refusedWith(err, "queued for merging"): // GitHub frees the branch when its merge queue is done with it
		return fmt.Errorf("%w: %w", forge.ErrUnavailable, err)
	case refusedWith(err, "create or update workflow") && k.Floor != k.TrunkTip:
		// GitHub takes a workflow that the trunk has changed since for a change of ours.
		k.FollowTrunk()
		return nil
	case err != nil:
		return err
	}
	for _, l := range layers {
		l.Published, l.Remote = l.Proposed, l.Proposed.Head
		k.ship(l)
	}
	return nil
}

func refusedWith(err error, words string) bool {
	failure, failed := errors.AsType[*git.Error](err)
	return failed && strings.Contains(failure.Stderr, words)
}

// keepTip saves the tip of a branch that is about to be rewritten or deleted.
func keepTip(l *Layer) git.Update {
	return git.Update{Ref: fmt.Sprintf("refs/wavestack/%s/%s", l.Branch, l.Remote), New: l.Remote}
}

// Prunable lists the retired layers whose branches can go: nothing stands on them any more.
func (s *Stack) Prunable() []*Layer {
	if s.Stale || !s.Settled() || len(s.Mistargeted()) > 0 || slices.ContainsFunc(s.Open(), (*Layer).Outdated) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.Layers), func(l *Layer) bool {
		return !l.Retired() || l.Remote == "" || l.Kept || l.Pull.State == forge.PullOpen
	})
}

// Prune deletes the branches of retired layers, so that nothing can be merged into them.
func (k *Keeper) Prune(ctx context.Context) error {
	for _, l := range k.Prunable() {
		updates := []git.Update{{Ref: "refs/heads/" + l.Branch, Old: l.Remote}}
		// A rescue leaves merge commits behind, and people may have put work into one.
		landed, err := k.Git.Contains(ctx, k.TrunkTip, l.Remote)
		if err != nil {
			return err
		}
		if !landed && l.Remote != l.Taken && k.Git.Has(ctx, l.Remote) {
			updates = append(updates, keepTip(l))
		}
		err = k.push(ctx, updates)
		// Only a refusal is final. A forge that could not be reached is tried again.
		if refusedWith(err, "[remote rejected]") {
			l.Kept = true
			continue
		}
		if err != nil {
			return err
		}
		l.Remote = ""
	}
	return nil
}
