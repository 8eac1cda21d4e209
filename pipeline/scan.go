package pipeline

import (
	"context"
	"fmt"
	"strings"

	"wavestack/internal/git"
)

// scan returns a fault if the commits hold a secret, or a file that does not belong in a repository.
func (r *Repository) scan(ctx context.Context, repo *git.Repo, commits ...git.ID) error {
	findings, err := r.Leaks.Commits(ctx, repo, commits, r.Settings.AllowedPaths)
	if err != nil || len(findings) == 0 {
		return err
	}
	var list strings.Builder
	for _, finding := range findings {
		fmt.Fprintln(&list, "-", finding)
	}
	return fault{fmt.Errorf("the change cannot be pushed, because it holds what looks like a secret or does not belong in a repository:\n%s"+
		"Take each out. A test can put a fake secret together as it runs, and the server's allowed_paths can exempt a file", &list)}
}
