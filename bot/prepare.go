package bot

import (
	"context"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline"
	"wavestack/pipeline/run"
)

// Prepare does to a repository what the bot's first start does: it checks the login, and creates the labels.
func Prepare(ctx context.Context, settings *config.Server, name string, repo forge.Repo) error {
	ctx, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	p := &pipeline.Pipeline{Settings: settings}
	r := repository{Repository: p.Repository(run.RepoKey(name), repo), name: name}
	return r.check(ctx)
}
