package git

import (
	"context"
	"fmt"
	"path/filepath"
)

// Take copies one commit and its history from a person's checkout, which it only reads.
// The name is a full ID, a branch, a tag or HEAD.
func (m *Mirror) Take(ctx context.Context, checkout, name string) (ID, error) {
	m.fetching.Lock()
	defer m.fetching.Unlock()
	checkout, err := filepath.Abs(checkout)
	if err != nil {
		return "", err
	}
	repo, err := m.Open(ctx)
	if err != nil {
		return "", err
	}
	const ref = "refs/taken"
	if _, err := repo.text(ctx, "fetch", "--quiet", "--no-tags", "--update-shallow", "--", checkout, "+"+name+":"+ref); err != nil {
		return "", err
	}
	// Those who borrow the objects would not know where the history is cut.
	if shallow, _ := repo.text(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return "", fmt.Errorf("%s is a shallow clone: run `git fetch --unshallow` in it", checkout)
	}
	commit, err := repo.text(ctx, "rev-parse", "--verify", ref+"^{commit}")
	return ID(commit), err
}
