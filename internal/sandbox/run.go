package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command is one program to run in a box.
type Command struct {
	Args []string
	// Env is added to a minimal environment. Nothing of the bot's own is passed on.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Shown paths are visible, read-only, to this command.
	Shown []string
	// Lent is a folder of the bot's own that is visible all the same, read-only.
	Lent string
	// ReadOnly keeps the command from changing the folder that it starts in.
	ReadOnly bool
	// Network opens the way to the proxy.
	Network bool
	// Model opens the way to a model too. It needs Network.
	Model *Model
	// Cache lends the box the downloads of earlier ones.
	Cache Cache
}

// Run runs the command to its end, or until ctx is done. A command that ran and failed gives an *exec.ExitError.
func (b *Box) Run(ctx context.Context, c Command) error {
	save, err := b.openCache(ctx, c.Cache)
	if err != nil {
		return fmt.Errorf("open the cache: %w", err)
	}
	if err := b.run(ctx, c); err != nil || !save {
		return err
	}
	// The box's next command finds no copy, and takes a throwaway one like any other.
	if err := b.sandbox.editions.save(filepath.Join(b.dir, cacheDir), c.Cache); err != nil {
		return fmt.Errorf("save the cache: %w", err)
	}
	return nil
}

// dieWithBot ends a command's process group when descriptor 3 closes, as it does even if the bot is killed.
const dieWithBot = `(read -r _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-`

func (b *Box) run(ctx context.Context, c Command) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	env := b.env(c)
	var socket string
	if c.Network {
		proxy, err := startProxy(ctx, b, c.Model)
		if err != nil {
			return err
		}
		defer proxy.stop()
		env, socket = append(env, proxy.env(b.sandbox.Env["JAVA_TOOL_OPTIONS"])...), proxy.socket
	}
	args := c.Args
	var extraFiles []*os.File
	if b.sandbox.contained() {
		info, infoWriter, err := os.Pipe()
		if err != nil {
			return err
		}
		defer info.Close()
		defer infoWriter.Close()
		if args, err = b.bubblewrap(c, socket); err != nil {
			return err
		}
		extraFiles = []*os.File{infoWriter}
		go watchProcesses(ctx, info, b.sandbox.Processes, stop)
	} else {
		lifeline, held, err := os.Pipe()
		if err != nil {
			return err
		}
		defer lifeline.Close()
		defer held.Close()
		args, extraFiles = append([]string{"sh", "-c", dieWithBot, "sh"}, args...), []*os.File{lifeline}
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(b.dir, workDir), slices.Concat(env, c.Env)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.Stdin, c.Stdout, c.Stderr, extraFiles
	// A new session has no terminal, and its process group holds the command's children together.
	// Bubblewrap's --new-session would leave that group before it has tied the sandbox's life
	// to its own, so that a command stopped in that moment would run on.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if cmd.Process != nil && !b.sandbox.contained() {
		_ = cmd.Cancel() // there may be nothing left to end
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	return cmp.Or(context.Cause(ctx), err)
}

// env returns a command's environment. Of two values for one name, the later counts.
func (b *Box) env(c Command) []string {
	env := append([]string{
		"HOME=" + b.inside(homeDir), "PATH=" + b.sandbox.searchPath(c.Shown), "TMPDIR=" + b.inside(tmpDir),
		"USER=agent", "LANG=C.UTF-8", "TERM=dumb", "CI=true", "SHELL=/bin/bash", "GIT_CONFIG_NOSYSTEM=1",
	}, b.sandbox.toolchains.env...)
	if c.Cache.Dir != "" {
		env = append(env, b.cacheEnv()...)
	}
	for name, value := range b.sandbox.Env {
		env = append(env, name+"="+value)
	}
	return env
}

// searchPath keeps those folders of the bot's PATH that a command can see.
func (s *Sandbox) searchPath(shown []string) string {
	if !s.contained() {
		return os.Getenv("PATH")
	}
	visible := s.visible(shown)
	programs := slices.AppendSeq(slices.Clone(s.toolchains.shown), maps.Keys(s.toolchains.links))
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		holds := func(program string) bool { return filepath.Dir(program) == filepath.Clean(dir) }
		return !withinAny(visible, dir) && !slices.ContainsFunc(programs, holds)
	})
	return strings.Join(append(dirs, "/usr/local/bin", "/usr/bin", "/bin"), ":")
}
