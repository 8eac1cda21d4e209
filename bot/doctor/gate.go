package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/gate"
)

// fetched is a repository's branches, in a mirror of the doctor's own.
type fetched struct {
	*git.Repo
	mirror   *git.Mirror
	branches map[string]git.ID
	// tip is that of the default branch.
	tip git.ID
}

// fetch returns nil if it fails.
func (r *repository) fetch(ctx context.Context) *fetched {
	f := &fetched{mirror: git.NewMirror(filepath.Join(r.settings.WorkDir(), "mirrors", r.forgeName, r.name))}
	info, unknown := r.Describe(ctx)
	remote, err := r.Remote(ctx)
	if err = cmp.Or(unknown, err); err == nil {
		f.branches, err = f.mirror.Fetch(ctx, remote)
	}
	if err == nil {
		f.Repo, err = f.mirror.Open(ctx)
	}
	switch f.tip = f.branches[info.DefaultBranch]; {
	case err != nil:
		r.check("fetch").fail(err, "Check that the forge allows git over HTTP, and that git trusts its certificate.")
	case f.tip == "":
		r.check("fetch").fail(errors.New("the repository is empty"), "Push a first commit to "+info.DefaultBranch+".")
	default:
		return f
	}
	return nil
}

// read returns nothing for a file that is missing.
func (f *fetched) read(ctx context.Context, commit git.ID, name string) ([]byte, error) {
	content, err := f.ReadFile(ctx, commit, name, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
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
	source := checkout.Source{Sandbox: r.box, Mirror: f.mirror, Git: f.Repo, Published: trunk, Timeout: settings.Limits.CommandTimeout}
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
func (r *repository) readSettings(ctx context.Context, f *fetched) (settings config.Repository, trunk git.ID, err error) {
	content, err := f.read(ctx, f.tip, config.RepositoryFile)
	if err == nil {
		settings, err = r.settings.Repository(content)
	}
	if err == nil {
		err = f.checkFlow(ctx, settings.Flow)
	}
	if err != nil {
		return settings, "", err
	}
	if trunk = f.tip; settings.Trunk != "" {
		trunk = f.branches[settings.Trunk]
	}
	if trunk == "" {
		return settings, "", fmt.Errorf("%s: trunk is %q, and the repository has no such branch", config.RepositoryFile, settings.Trunk)
	}
	names, err := f.TopLevel(ctx, trunk)
	settings.Commands = gate.Detect(settings.Commands, gate.Project{Names: names, Read: func(name string) string {
		content, failed := f.read(ctx, trunk, name)
		err = cmp.Or(err, failed)
		return string(content)
	}})
	return settings, trunk, err
}

func (f *fetched) checkFlow(ctx context.Context, name string) error {
	paths, err := f.FilesUnder(ctx, f.tip, flow.Folder)
	files := map[string][]byte{}
	for _, path := range paths {
		if err == nil && flow.Reads(path) {
			files[path], err = f.read(ctx, f.tip, path)
		}
	}
	library, unsound := flow.NewLibrary(files)
	if err = cmp.Or(err, unsound); err == nil {
		_, err = library.Flow(name)
	}
	return err
}
