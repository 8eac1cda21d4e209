// Package demo shows the whole of a run on a real Gitea, with no account and no model.
//
// The bot is the ordinary one, started from an ordinary settings file. Only
// the agent is a stand-in: a script that replays a prepared solution.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"wavestack/internal/demo/localgitea"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
)

// AgentName picks the demo's agent.
type AgentName string

// The agents.
const (
	StandIn AgentName = "stand-in"
	Claude  AgentName = "claude"
)

const startLabel = "ready-for-agent"

// Options configure a demo.
type Options struct {
	// Dir keeps the demo's files. If it is empty, they go in a folder that is removed afterwards.
	Dir   string
	Agent AgentName
	NoBot bool
	// Attended leaves the merging to the user.
	Attended bool
	Out      io.Writer
	// Serve runs the bot until ctx is done.
	Serve func(ctx context.Context, settingsFile string, log io.Writer, level slog.Level) error
	// Verify repeats the proofs in a file of evidence. An empty bubblewrap means no sandbox.
	Verify func(ctx context.Context, out io.Writer, evidence, checkout, bubblewrap string) error
}

type demo struct {
	Options
	Stage
	// Bubblewrap is empty if the stand-in must run without it.
	Bubblewrap string
	repo       *localgitea.Repo
	shown      map[string]bool
	// lastShown is the whole of the last comment that was printed.
	lastShown string
}

// Run runs the demo, and leaves no process behind. An interrupt is its normal end if it is attended or has no bot.
func Run(ctx context.Context, options Options) error {
	d := &demo{Options: options, shown: map[string]bool{}}
	if d.Agent != StandIn && d.Agent != Claude {
		return fmt.Errorf("--agent is %q: use %s or %s", d.Agent, StandIn, Claude)
	}
	if err := git.Check(ctx); err != nil {
		return err
	}
	gitea, err := d.findGitea(ctx)
	if err != nil {
		return err
	}
	cleanUp, err := d.makeDir()
	if err != nil {
		return err
	}
	defer cleanUp()
	if err := d.findBubblewrap(ctx); err != nil {
		return err
	}
	d.say("Starting Gitea.")
	server, err := localgitea.Start(ctx, localgitea.Options{Program: gitea, Dir: filepath.Join(d.Dir, "gitea")})
	if err != nil {
		return err
	}
	defer server.Stop()
	if err := d.setUp(ctx, server); err != nil {
		return err
	}
	if d.NoBot {
		err = d.standBy(ctx)
	} else {
		err = d.perform(ctx)
	}
	if ctx.Err() != nil && (d.NoBot || d.Attended) {
		return nil
	}
	return err
}

func (d *demo) say(line string) { fmt.Fprintln(d.Out, line) }

func (d *demo) makeDir() (cleanUp func(), err error) {
	if d.Dir == "" {
		d.Dir, err = os.MkdirTemp("", "wavestack-demo-")
		return func() { _ = os.RemoveAll(d.Dir) }, err
	}
	if d.Dir, err = filepath.Abs(d.Dir); err != nil {
		return nil, err
	}
	// Those that the demo writes must be its own, but the folder may hold other things.
	for _, name := range []string{"gitea", "data", "standin", "wavestack.yaml", "bot-token", "webhook-secret", "bot.log", resolutionFile, cloneDir} {
		if _, err := os.Lstat(filepath.Join(d.Dir, name)); err == nil {
			return nil, fmt.Errorf("%s already holds %s: give --dir a new folder", d.Dir, name)
		}
	}
	return func() {}, os.MkdirAll(d.Dir, 0o700)
}

// findBubblewrap lets only the stand-in, whose every line is known, run without a sandbox.
func (d *demo) findBubblewrap(ctx context.Context) error {
	program, err := findTool("bwrap")
	if err != nil {
		program = "bwrap"
	}
	_, err = sandbox.New(ctx, sandbox.Options{Bubblewrap: program, Dir: filepath.Join(d.Dir, "data")})
	switch {
	case err == nil:
		d.Bubblewrap = program
	case d.Agent == StandIn:
		d.say("Bubblewrap is missing or cannot run here, so the stand-in agent runs with no sandbox. A real agent needs one: on Linux, install the package bubblewrap.")
	default:
		return err
	}
	return nil
}

func (d *demo) introduce() error {
	d.say(fmt.Sprintf("Issue:   %s/issues/%d", d.repo.URL(), d.Issue))
	d.say(fmt.Sprintf("Sign in: %s, with the password %s", d.User, d.Password))
	if !d.NoBot {
		d.say("Watch:   " + d.AdminURL)
	}
	if d.Agent == StandIn {
		d.say("The agent is a stand-in that replays a prepared solution. No model is called; all else is real.")
	}
	return d.announce()
}

func (d *demo) standBy(ctx context.Context) error {
	if err := d.introduce(); err != nil {
		return err
	}
	d.say(fmt.Sprintf("No bot is running. Start one with: wavestack serve --config %s\nPress Ctrl-C to stop.", d.Config))
	<-ctx.Done()
	return nil
}

// perform runs the bot, and plays the maintainer.
func (d *demo) perform(ctx context.Context) error {
	log, err := os.Create(filepath.Join(d.Dir, "bot.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	ctx, stop := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		stop(d.Serve(ctx, d.Config, log, slog.LevelInfo))
	}()
	defer func() { stop(nil); <-stopped }()
	err = d.play(ctx)
	return cmp.Or(context.Cause(ctx), err)
}
