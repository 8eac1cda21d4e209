package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"wavestack/internal/git"
)

const (
	resolutionFile = "resolution.md"
	cloneDir       = "todo.git"
)

// verify does what a doubting reviewer would: it saves the Resolution, clones the repository and repeats the proofs.
func (d *demo) verify(ctx context.Context) error {
	if !strings.Contains(d.lastShown, "wavestack verify") { // the issue was closed early, or no criterion has a command
		return nil
	}
	evidence, clone := filepath.Join(d.Dir, resolutionFile), filepath.Join(d.Dir, cloneDir)
	if err := os.WriteFile(evidence, []byte(d.lastShown), 0o600); err != nil {
		return err
	}
	if _, err := git.NewMirror(clone).Fetch(ctx, git.Remote{URL: d.repo.URL() + ".git", User: d.User, Token: d.Token}); err != nil {
		return err
	}
	d.say(fmt.Sprintf("\n$ wavestack verify %q --dir %q", evidence, clone))
	return d.Verify(ctx, d.Out, evidence, clone, d.Bubblewrap)
}
