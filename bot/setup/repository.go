package setup

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"wavestack/config"
	"wavestack/pipeline/gate"
)

// Repository gives the checkout at dir its settings, and a form for writing a spec.
func Repository(dir string, out io.Writer) error {
	f := &folder{dir: dir, out: out}
	if !f.has(".git") {
		return errors.New("this is not the top folder of a git checkout: run `wavestack init --repo` there")
	}
	entries, err := os.ReadDir(dir)
	project := gate.Project{Read: func(name string) string {
		content, failed := os.ReadFile(filepath.Join(dir, name))
		err = cmp.Or(err, failed)
		return string(content)
	}}
	for _, entry := range entries {
		project.Names = append(project.Names, entry.Name())
	}
	commands := gate.Detect(config.Commands{}, project)
	if err != nil {
		return err
	}
	form := ".github/ISSUE_TEMPLATE/spec.yml" // Gitea reads this folder too
	if f.has(".gitea") && !f.has(form) {
		form = ".gitea/ISSUE_TEMPLATE/spec.yml"
	}
	untested := commands.Test == "" && !f.has(config.RepositoryFile)
	if err := cmp.Or(f.render(config.RepositoryFile, "repository.yaml.tmpl", commands), f.render(form, "spec.yml", nil)); err != nil {
		return err
	}
	if untested {
		f.say("Found no test command. Set `test` in %s: the bot builds nothing without one.", config.RepositoryFile)
	}
	f.say("The bot reads both from the default branch, so commit and push them.")
	return nil
}
