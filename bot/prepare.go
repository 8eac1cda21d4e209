package bot

import (
	"context"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline"
)

// Prepare does to a repository what the bot's first start does: it checks the login, and creates the labels.
func Prepare(ctx context.Context, settings *config.Server, name string, repo forge.Repo) error {
	ctx, cancel := context.WithTimeout(ctx, firstAnswer)
	defer cancel()
	r := repository{Repository: &pipeline.Repository{Repo: repo, Pipeline: &pipeline.Pipeline{Settings: settings}}, name: name}
	return r.check(ctx)
}
