package stack

import (
	"context"
	"errors"
	"fmt"
	"strings"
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
	for _, l := range k.Open() {
		if l.Proposed.Head == "" {
			break
		}
		merged, err := k.Git.Apply(ctx, k.Floor, l.Proposed.Head, k.TrunkTip, k.TrunkTip)
		if err != nil || len(merged.Conflicts) > 0 || merged.Nothing {
			return true, err
		}
	}
	return false, nil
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
			l.Proposed, l.Tree = Revision{}, ""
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
	head, err := k.restack(ctx, l, parent)
	if err != nil {
		return err
	}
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
	if l.Proposed.Head != l.Proposed.Base {
		l.EmptySince = time.Time{}
		return
	}
	if l.EmptySince.IsZero() {
		l.EmptySince = k.Bot.When
	}
	if l.Pull.State == forge.PullOpen && k.Bot.When.Sub(l.EmptySince) < mergeGrace {
		return
	}
	k.ship(l)
	if below != nil {
		l.fold(below)
	} else {
		l.Landed, k.Landing = k.TrunkTip, k.TrunkTip
	}
}

// restack returns the layer's published commits as they stand on parent.
//
//	A───B  lower layer, squashed as S       A───B
//	│    ╲                                  │
//	│     C───D  this layer           ⇒     │
//	S  parent                               S───C'──D'
func (k *Keeper) restack(ctx context.Context, l *Layer, parent git.ID) (git.ID, error) {
	old := l.Published
	if old.Head == "" {
		return parent, nil
	}
	h := history{git: k.Git}
	// A person may have done the work. But if the lower layer was only cut back, its old commits must go from here too.
	if old.Base == parent || (h.contains(ctx, old.Head, parent) && !h.contains(ctx, old.Base, parent)) || h.err != nil {
		return old.Head, h.err
	}
	whole, err := k.Git.Apply(ctx, old.Base, old.Head, parent, parent)
	if err != nil {
		return "", err
	}
	if whole.Nothing {
		// A layer that people emptied themselves has not reached anywhere, and must not be taken for landed.
		if lines, err := k.Git.Changes(ctx, old.Base, old.Head); err != nil || len(lines) > 0 {
			return parent, err
		}
	} else if !k.MergeOnly {
		if head, err := k.rebase(ctx, l, parent, whole); err != nil || head != "" {
			return head, err
		}
	}
	last, err := k.Git.Read(ctx, old.Head)
	if err != nil {
		return "", err
	}
	bot := k.committer(last.Committer.When)
	return k.write(ctx, l, whole, git.Commit{
		Parents: []git.ID{old.Head, parent}, Author: bot, Committer: bot,
		Message: fmt.Sprintf("Merge %s into %s", parent.Short(), l.Branch),
	})
}

// rebase replays the layer's commits one by one. It gives up, with no head, if
// one is a merge or if the result is not the layer's whole change, intact.
func (k *Keeper) rebase(ctx context.Context, l *Layer, parent git.ID, whole git.Applied) (git.ID, error) {
	commits, err := k.Git.Commits(ctx, l.Published.Head, l.Published.Base, parent)
	if err != nil {
		return "", err
	}
	for _, id := range commits {
		if commit, err := k.Git.Read(ctx, id); err != nil || len(commit.Parents) != 1 {
			return "", err
		}
	}
	head := parent
	for _, id := range commits {
		if head, err = k.replay(ctx, l, id, head); err != nil {
			return "", err
		}
	}
	if tree, err := k.Git.Tree(ctx, head); err != nil || (len(whole.Conflicts) == 0 && tree != whole.Tree) {
		return "", err
	}
	return head, nil
}

// replay puts one commit on onto, and returns onto itself if that changes nothing.
func (k *Keeper) replay(ctx context.Context, l *Layer, id, onto git.ID) (git.ID, error) {
	commit, err := k.Git.Read(ctx, id)
	if err != nil || commit.Parents[0] == onto {
		return id, err
	}
	applied, err := k.Git.Apply(ctx, commit.Parents[0], id, onto)
	if err != nil || applied.Nothing {
		return onto, err
	}
	commit.Parents, commit.Committer = []git.ID{onto}, k.committer(commit.Committer.When)
	return k.write(ctx, l, applied, commit)
}

// write commits a merge's result or, if it has conflicts, their resolution.
func (k *Keeper) write(ctx context.Context, l *Layer, applied git.Applied, commit git.Commit) (git.ID, error) {
	commit.Tree = applied.Tree
	id, err := k.Git.Write(ctx, commit)
	if err != nil || len(applied.Conflicts) == 0 {
		return id, err
	}
	resolution, resolved := k.Resolutions[id]
	if !resolved {
		k.Conflict = &Conflict{Layer: l.Number, Files: applied.Conflicts, Marked: id, Subject: subject(commit)}
		return "", errConflict
	}
	if commit.Tree, err = k.Git.Tree(ctx, resolution); err != nil {
		return "", err
	}
	return k.Git.Write(ctx, commit)
}

func subject(commit git.Commit) string {
	line, _, _ := strings.Cut(commit.Message, "\n")
	return line
}
