package doctor

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/store"
)

func (d *doctor) checkSecrets() {
	var open []string
	for _, secret := range d.settings.Secrets() {
		if info, err := os.Stat(secret.File); err == nil && info.Mode()&0o004 != 0 {
			open = append(open, secret.File)
		}
	}
	slices.Sort(open)
	if c, files := d.check("settings", ""), strings.Join(slices.Compact(open), " "); files != "" {
		c.warn("every user of this machine may read "+files, "Run `chmod 600 "+files+"`.")
	} else {
		c.pass(d.settings.File)
	}
}

// makeWorkDir works where the bot would, since a folder for temporary files may be small or forbid programs.
func (d *doctor) makeWorkDir() (dir string, ok bool) {
	err := os.MkdirAll(d.settings.DataDir, 0o700)
	if err == nil {
		dir, err = os.MkdirTemp(d.settings.DataDir, "doctor-")
	}
	if err != nil {
		d.check("data_dir", "").fail(err, "Run this as the bot's user, or set data_dir to a folder that it can write to.")
	}
	return dir, err == nil
}

func (d *doctor) checkDatabase(ctx context.Context) {
	database := d.settings.Database
	err := readDatabase(ctx, database)
	if store.IsNew(err) {
		var created *store.Store
		if created, err = store.Open(ctx, database, slog.New(slog.DiscardHandler)); err == nil {
			err = created.Close()
		}
	}
	switch c := d.check("database", ""); {
	case err == nil:
		c.pass(database.String())
	case database.Shared():
		c.fail(err, "Check that PostgreSQL runs, that the URL in database is right, and that its user may create tables.")
	default:
		c.fail(err, "Set database to a SQLite file of wavestack's that this user can write, or restore a backup.")
	}
}

func readDatabase(ctx context.Context, database config.Database) error {
	s, err := store.Inspect(database)
	if err != nil {
		return err
	}
	defer s.Close()
	_, _, err = s.FirstSeen(ctx, "")
	return err
}

func (d *doctor) checkGit(ctx context.Context) bool {
	err := git.Check(ctx)
	if c := d.check("git", ""); err != nil {
		c.fail(err, "Put a newer git on the PATH of the bot's user.")
	} else {
		c.pass("is recent enough")
	}
	return err == nil
}

func (d *doctor) checkSandbox(ctx context.Context) {
	c := d.check("sandbox", "")
	box, err := d.Sandbox(ctx, d.settings)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		c.fail(err, "Correct that path in "+d.File+".")
		return
	case err != nil:
		c.fail(err, "Install bubblewrap, and allow it user namespaces. docs/install.md says how, for Ubuntu and for containers.")
		return
	case d.settings.Sandbox == config.NoSandbox:
		c.warn("is none: agents and tests can do all that this user can, and read the bot's secrets", "On Linux, remove `sandbox: none`.")
	default:
		c.pass("a command ran in bubblewrap")
	}
	d.box = box
}
