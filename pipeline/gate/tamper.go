package gate

import (
	"context"
	"errors"
	"io/fs"

	"wavestack/internal/git"
	"wavestack/pipeline/tamper"
)

// Tampering lists what the change from base to commit does to existing tests, and to the files that the commands run on.
func Tampering(ctx context.Context, repo *git.Repo, base, commit git.ID, commands []string) ([]tamper.Item, error) {
	read := func(version git.ID, file string) (string, error) {
		content, err := repo.ReadFile(ctx, version, file, 4<<20)
		// What cannot be compared must count as changed, so it reads differently in each version.
		if _, large := errors.AsType[*git.TooLargeError](err); large || errors.Is(err, fs.ErrNotExist) {
			return string(version), nil
		}
		return string(content), err
	}
	snapshot, err := repo.Snapshot(ctx, base)
	if err != nil {
		return nil, err
	}
	before := tamper.Base{Paths: snapshot.Paths()}
	before.Scripts, err = tamper.Scripts(commands, before.Paths,
		func(file string) (string, error) { return read(base, file) })
	if err != nil {
		return nil, err
	}
	changes, err := repo.Changes(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	var edits []tamper.Edit
	for _, change := range changes {
		if !before.Matters(change.Path) {
			continue
		}
		edit := tamper.Edit{Path: change.Path, Added: change.Added, Deleted: change.Deleted}
		if !change.Added {
			edit.Before, err = read(base, change.Path)
		}
		if err == nil && !change.Deleted {
			edit.After, err = read(commit, change.Path)
		}
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return before.Find(edits), nil
}
