package doctor

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/gate"
)

// fetched is a repository's branches, in a mirror of the doctor's own.
type fetched struct {
	pipeline.Snapshot
	mirror *git.Mirror
}

func (f *fetched) tip() git.ID { return f.Branches[f.DefaultBranch] }

// fetch returns nil if it fails.
func (r *repository) fetch(ctx context.Context) *fetched {
	mirror := git.NewMirror(filepath.Join(r.settings.WorkDir(), "mirrors", r.forgeName, r.name))
	snapshot, err := pipeline.TakeSnapshot(ctx, r.Repo, mirror)
	switch f := (&fetched{snapshot, mirror}); {
	case err != nil:
		r.check("fetch").fail(err, "Check that the forge allows git over HTTP, and that git trusts its certificate.")
	case f.tip() == "":
		r.check("fetch").fail(errors.New("the repository is empty"), "Push a first commit to "+f.DefaultBranch+".")
	default:
		return f
	}
	return nil
}

func (r *repository) checkGate(ctx context.Context, f *fetched) {
	if r.settings.Role == config.Receive {
		return
	}
	c := r.check("gate")
	settings, trunk, err := r.readSettings(ctx, f)
	commands := strings.Join(slices.DeleteFunc([]string{settings.Setup, settings.Test, settings.Lint}, func(s string) bool { return s == "" }), "`, `")
	switch {
	case err != nil:
		c.fail(err, "Correct that on the default branch.")
		return
	case settings.Test == "":
		c.fail(errors.New("found no test command"), "Set test in "+config.RepositoryFile+", which `wavestack init --repo` writes, and push it.")
		return
	case r.Quick || r.box == nil:
		c.warn("did not run `"+commands+"`", "To run it, run this without --quick, with a sandbox that works.")
		return
	}
	source := checkout.Source{Sandbox: r.box, Mirror: f.mirror, Git: f.Git, Published: trunk, Timeout: settings.Limits.CommandTimeout}
	switch result, err := gate.Run(ctx, source, settings.Commands, trunk); {
	case err != nil:
		c.fail(err, "Check the space and the rights in data_dir.")
	case !result.Passed():
		c.fail(errors.New(result.Failed().String()), "Make it pass in a clean checkout of the trunk, or correct it in "+config.RepositoryFile+
			". If it passes outside the sandbox, list its tools in sandbox_paths and its hosts in allowed_hosts.")
	case result.Flaky != nil:
		c.warn("passed only on a second try: "+result.Flaky.String(), "Mend the flaky test: failing twice, it will stop a run.")
	default:
		c.pass("`" + commands + "` passed at " + trunk.Short())
	}
}

// readSettings returns the settings that a run would begin with, and the tip of its trunk.
func (r *repository) readSettings(ctx context.Context, f *fetched) (config.Repository, git.ID, error) {
	settings, library, err := f.Settings(ctx, r.settings)
	if err == nil {
		_, err = library.Flow(settings.Flow)
	}
	trunk := cmp.Or(settings.Trunk, f.DefaultBranch)
	if err == nil {
		settings.Commands, err = f.Detect(ctx, trunk, settings.Commands)
	}
	return settings, f.Branches[trunk], err
}
