package stack

import (
	"context"
	"slices"

	"wavestack/internal/git"
)

// push is the one way by which commits reach the forge.
func (k *Keeper) push(ctx context.Context, updates []git.Update) error {
	fresh, err := k.unpublished(ctx, updates)
	if err == nil {
		err = k.Scan(ctx, fresh)
	}
	if err != nil {
		return err
	}
	return k.Git.Push(ctx, k.Remote, updates)
}

// unpublished lists the bot's commits that the updates would bring to the forge.
// A person's commit that is replayed holds nothing that they have not published themselves.
func (k *Keeper) unpublished(ctx context.Context, updates []git.Update) (fresh []git.ID, err error) {
	known := []git.ID{k.TrunkTip}
	for _, l := range k.Layers {
		known = append(known, l.Remote)
	}
	known = k.present(ctx, known...)
	for _, u := range updates {
		if u.New == "" || slices.Contains(known, u.New) {
			continue
		}
		ids, err := k.Git.Commits(ctx, u.New, known...)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			if commit, err := k.Git.Read(ctx, id); err != nil {
				return nil, err
			} else if commit.Author.Email == k.Bot.Email {
				fresh = append(fresh, id)
			}
		}
		known = append(known, u.New)
	}
	return fresh, nil
}
