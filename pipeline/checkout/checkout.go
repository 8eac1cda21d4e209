// Package checkout gives an agent or a gate a clone of one commit, in a sandbox.
//
// All git commands on the clone run inside the sandbox, because whoever can
// write to a repository can make git run programs. The clone borrows the
// mirror's objects, and is given a bundle for what is unpublished. Work comes
// back as a bundle too, of which the host takes only the tree.
//
// Downloads are kept if the Source has a Cache and a Trunk, and the set-up command
// runs through SetUp or Prepare. A checkout's Refused lists the hosts that it was denied.
package checkout

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/internal/shell"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/run"
)

//go:embed checkout.sh
var script string

const (
	maxBundle = 100 << 20
	// A command is ended once it has printed maxPrinted bytes. The last maxRead are read, and the last maxOutput kept.
	maxPrinted = 256 << 20
	maxRead    = 16 << 20
	maxOutput  = 8 << 10
)

// Source is where checkouts come from.
type Source struct {
	Sandbox *sandbox.Sandbox
	Mirror  *git.Mirror
	// Git holds the run's commits, and Published is one that the mirror has too.
	Git       *git.Repo
	Published git.ID
	// Timeout ends each of the repository's commands.
	Timeout time.Duration
	// Cache is the folder for this repository's downloads, if they are to be kept. Only the set-up
	// of the commit Trunk writes to it, so that must be a commit of the default branch, or empty.
	Cache string
	Trunk git.ID
	// Log, if it is set, gives the writer for all that one of the repository's commands prints.
	Log func(title string) io.Writer
	// Spares, if there are any, are kept for AtOnce tasks.
	Spares *Spares
	AtOnce int
}

// Checkout is a box that holds a clone.
type Checkout struct {
	*sandbox.Box
	source Source
	commit git.ID
	// touched says that the files may no longer be the commit's.
	touched bool
}

// Open clones a commit. The caller must Remove the checkout.
func (s Source) Open(ctx context.Context, commit git.ID) (*Checkout, error) {
	bundle, err := s.Git.Bundle(ctx, commit, s.Published)
	if err != nil {
		return nil, err
	}
	c := s.Spares.take(ctx, s, commit, bundle)
	if c == nil {
		if c, err = s.clone(ctx, commit, bundle); err != nil {
			return nil, err
		}
	}
	c.touched = false
	return c, nil
}

func (s Source) clone(ctx context.Context, commit git.ID, bundle []byte) (*Checkout, error) {
	box, err := s.Sandbox.NewBox()
	if err != nil {
		return nil, err
	}
	c := &Checkout{Box: box, source: s, commit: commit}
	if err := c.receive(ctx, "clone", bundle); err != nil {
		box.Remove()
		return nil, fmt.Errorf("check out %s: %w", commit.Short(), err)
	}
	return c, nil
}

// receive runs an action that brings the checkout's commit into the box.
func (c *Checkout) receive(ctx context.Context, action string, bundle []byte) error {
	path, err := c.Give("base.bundle", bundle)
	if err != nil {
		return err
	}
	return c.git(ctx, nil, action, c.LentPath(c.source.Mirror.Objects()), path)
}

// Run runs a command in the clone.
func (c *Checkout) Run(ctx context.Context, command sandbox.Command) error {
	if !command.ReadOnly { // one that only reads builds nothing, and the copy may be dear
		command.Cache.Dir = c.source.Cache
	}
	return c.run(ctx, command)
}

// ErrDeleted is the result of any command whose box is gone afterwards, since that is no fault of the work.
var ErrDeleted = errors.New("the work folder was deleted")

func (c *Checkout) run(ctx context.Context, command sandbox.Command) error {
	command.Lent, c.touched = c.source.Mirror.Objects(), true
	err := c.Box.Run(ctx, command)
	if !c.Exists() {
		return ErrDeleted
	}
	return err
}

// git runs one action of checkout.sh.
func (c *Checkout) git(ctx context.Context, stdout io.Writer, action string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, max(c.source.Timeout, 10*time.Minute))
	defer cancel()
	stderr := &sandbox.Tail{Limit: 1 << 10}
	err := c.run(ctx, sandbox.Command{
		Args: append([]string{"sh", "-ec", script, "checkout", action, string(c.commit)}, args...), Stdout: stdout, Stderr: stderr,
	})
	if err != nil {
		return fmt.Errorf("%w: %s", err, stderr)
	}
	return nil
}

// Check runs one of the repository's commands. That it fails is a result, not an error.
func (c *Checkout) Check(ctx context.Context, command string) (run.Check, error) {
	return c.check(ctx, command, sandbox.Cache{})
}

// SetUp is Check for the set-up command. If it is the first to run in a clone of the trunk, its downloads are kept.
func (c *Checkout) SetUp(ctx context.Context, command string) (run.Check, error) {
	var cache sandbox.Cache
	if c.commit == c.source.Trunk && !c.touched {
		cache.SaveAs = string(c.commit) + " " + command
	}
	return c.check(ctx, command, cache)
}

func (c *Checkout) check(ctx context.Context, command string, cache sandbox.Cache) (run.Check, error) {
	ran, err := c.shell(ctx, cache, command)
	check := run.Check{Command: command}
	if ran.Failure != nil {
		check.Failure, check.Output = ran.Failure.Error(), ran.Ending(maxOutput)
	} else if len(ran.Output) < maxRead/2 { // a longer one may have lost its start
		check.Tests = proof.Read(ran.Output, true).Counts.Passed
	}
	return check, err
}

// ErrTooSlow is the failure of a script that outlasts the source's Timeout.
var ErrTooSlow = errors.New("still running")

// Ran is what a script came to. Output is the end of all that it printed.
type Ran struct {
	Output  string
	Failure error
}

// Ending returns the last bytes of the output.
func (r Ran) Ending(size int) string {
	return strings.ToValidUTF8(r.Output[max(0, len(r.Output)-size):], "")
}

// Shell runs a script. That it fails, or reaches one of the sandbox's caps, is a result and not an error.
func (c *Checkout) Shell(ctx context.Context, script string, args ...string) (Ran, error) {
	return c.shell(ctx, sandbox.Cache{}, script, args...)
}

func (c *Checkout) shell(ctx context.Context, cache sandbox.Cache, script string, args ...string) (Ran, error) {
	limited, cancel := context.WithTimeoutCause(ctx, c.source.Timeout, fmt.Errorf("%w after %s", ErrTooSlow, c.source.Timeout))
	defer cancel()
	limited, stop := context.WithCancelCause(limited)
	defer stop(nil)
	output, log := &sandbox.Tail{Limit: maxRead}, io.Discard
	if c.source.Log != nil {
		log = c.source.Log(fmt.Sprintf("[%s] $ %s", c.commit.Short(), script))
	}
	watched := &sandbox.Watched{Writer: io.MultiWriter(output, log), Limit: maxPrinted, Stop: stop}
	// With -e, a failure on any line of a longer command counts.
	args = append([]string{"sh", "-ec", shell.Strict(script), "sh"}, args...)
	err := c.Run(limited, sandbox.Command{Args: args, Stdout: watched, Stderr: watched, Network: true, Cache: cache})
	_, failed := errors.AsType[*exec.ExitError](err)
	if failed || errors.Is(err, ErrTooSlow) || errors.Is(err, sandbox.ErrTooMuchOutput) || errors.Is(err, sandbox.ErrTooManyProcesses) {
		return Ran{output.String() + c.Refusals(), err}, ctx.Err()
	}
	return Ran{Output: output.String()}, err
}

// Hush keeps the checkout's later commands out of the log.
func (c *Checkout) Hush() { c.source.Log = nil }

// Refusals explains the hosts that the sandbox kept from the checkout's commands, whose own errors seldom do.
func (c *Checkout) Refusals() string {
	if hosts := c.Refused(); len(hosts) > 0 {
		return "\nThe sandbox refused to reach " + strings.Join(hosts, ", ") + ". The server's allowed_hosts can allow a host."
	}
	return ""
}

// Prepare runs the set-up command for an agent, so that what it leaves is not taken for the agent's work.
func (c *Checkout) Prepare(ctx context.Context, command string) (run.Check, error) {
	if command == "" {
		return run.Check{}, nil
	}
	check, err := c.SetUp(ctx, command)
	return check, cmp.Or(err, c.git(ctx, nil, "forget"))
}

// Capture returns the tree of the clone's files as they are now.
func (c *Checkout) Capture(ctx context.Context) (git.ID, error) {
	bundle := &sandbox.Capped{Limit: maxBundle}
	err := c.git(ctx, bundle, "capture")
	if bundle.Exceeded {
		return "", fmt.Errorf("the change is larger than %d MiB", maxBundle>>20)
	}
	if err != nil {
		return "", fmt.Errorf("collect the change: %w", err)
	}
	tip, err := c.source.Git.Unbundle(ctx, bundle.Bytes)
	if err != nil {
		return "", fmt.Errorf("collect the change: %w", err)
	}
	return c.source.Git.Tree(ctx, tip)
}
