package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// DefaultProcesses is the usual cap on the processes and threads of one command.
const DefaultProcesses = 4096

// ErrTooManyProcesses ends a command that went past the cap.
var ErrTooManyProcesses = errors.New("too many processes and threads")

// watchProcesses stops a command that goes past the cap. It counts from outside, because the
// kernel's own limit does not bind a bot that runs as root, and gives no cause when it is met.
// Bubblewrap names the sandbox's first process on info.
func watchProcesses(ctx context.Context, info io.Reader, limit int, stop context.CancelCauseFunc) {
	var started struct {
		PID int `json:"child-pid"`
	}
	if json.NewDecoder(info).Decode(&started) != nil {
		return // bubblewrap has failed, and says why
	}
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			if countThreads(fmt.Sprintf("/proc/%d/root", started.PID)) > limit {
				stop(fmt.Errorf("%w: the server's sandbox_processes allows %d", ErrTooManyProcesses, limit))
			}
		}
	}
}

// countThreads counts those in the /proc of a sandbox's file system.
func countThreads(top string) (threads int) {
	if !exists(filepath.Join(top, root, inputDir)) {
		return 0 // bubblewrap is still setting up, and this is the host's
	}
	processes, _ := filepath.Glob(top + "/proc/[0-9]*") // the pattern is well formed
	for _, process := range processes {
		// The folder has a link for each thread, beside the two that every folder has.
		if info, err := os.Stat(process + "/task"); err == nil {
			threads += int(info.Sys().(*syscall.Stat_t).Nlink) - 2
		}
	}
	return threads
}
