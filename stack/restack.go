package stack

import (
	"context"
	"fmt"
	"strings"

	"wavestack/internal/git"
)

// restack returns the layer's published commits as they stand on parent.
//
//	A───B  lower layer, squashed as S       A───B
//	│    ╲                                  │
//	│     C───D  this layer           ⇒     │
//	S  parent                               S───C'──D'
func (k *Keeper) restack(ctx context.Context, l *Layer, parent git.ID) (git.ID, error) {
	old := l.Published
	h := history{git: k.Git}
	if old.Head == "" || h.contains(ctx, parent, old.Head) {
		return parent, nil
	}
	// A person may have done the work. But if the lower layer was only cut back, its old commits must go from here too.
	cutBack := old.Base != parent && h.contains(ctx, old.Base, parent) && h.contains(ctx, old.Head, old.Base)
	if (!cutBack && h.contains(ctx, old.Head, parent)) || h.err != nil {
		return old.Head, h.err
	}
	others := append(k.beneath(ctx, l), parent)
	whole, err := k.Git.Apply(ctx, old.Base, old.Head, parent, others...)
	if err != nil {
		return "", err
	}
	if !k.MergeOnly && !whole.Nothing {
		if head, err := k.rebase(ctx, l, parent, others, whole); err != nil || head != "" {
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
func (k *Keeper) rebase(ctx context.Context, l *Layer, parent git.ID, others []git.ID, whole git.Applied) (git.ID, error) {
	commits, err := k.Git.Commits(ctx, l.Published.Head, append(others, l.Published.Base)...)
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
	id, err = k.write(ctx, l, applied, commit)
	h := history{git: k.Git, err: err}
	if len(applied.Conflicts) > 0 && h.blank(ctx, Revision{onto, id}) {
		return onto, h.err
	}
	return id, h.err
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
