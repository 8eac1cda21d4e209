package agent

import (
	"context"
	_ "embed"
	"fmt"
	"time"

	"wavestack/internal/sandbox"
)

//go:embed hide.sh
var hideScript string

// hide moves paths out of the checkout until restore is called. A mount could
// cover them too, but not without a sandbox, and git would see them as deleted.
func hide(ctx context.Context, box Box, paths []string) (restore func() error, err error) {
	do := func(action string) error {
		if len(paths) == 0 {
			return nil
		}
		// Half a move would look like the agent's work, so a call that is stopped does not stop this.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		stderr := &sandbox.Tail{Limit: 1 << 10}
		if err := box.Run(ctx, sandbox.Command{Args: append([]string{"sh", "-ec", hideScript, action}, paths...), Stderr: stderr}); err != nil {
			return fmt.Errorf("%s the repository's own settings for the agent: %w: %s", action, err, stderr)
		}
		return nil
	}
	return func() error { return do("restore") }, do("hide")
}
