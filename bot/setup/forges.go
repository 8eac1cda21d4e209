package setup

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"wavestack/bot"
	"wavestack/config"
	"wavestack/forge"
)

// prepareRepositories reads the settings as the bot will, and so also proves them.
func (in *installer) prepareRepositories(ctx context.Context) (*config.Server, error) {
	settings, err := config.LoadForges(in.File)
	if err != nil {
		return nil, err
	}
	in.secrets = append(in.secrets, settings.SecretValues()...)
	in.nameUnusedVariables(settings)
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		err := in.prepareForge(ctx, settings, name)
		if (errors.Is(err, forge.ErrLogin) || errors.Is(err, forge.ErrScope)) && !in.newToken {
			return nil, fmt.Errorf("%w. To mend the login, %s", err, settings.Forges[name].LoginAdvice())
		} else if err != nil {
			return nil, err
		}
	}
	return settings, nil
}

func (in *installer) prepareForge(ctx context.Context, settings *config.Server, forgeName string) error {
	f := settings.Forges[forgeName]
	host, err := in.Connect(f)
	if err != nil {
		return err
	}
	for _, name := range f.Repositories {
		repo := host.Repo(name)
		if err := bot.Prepare(ctx, settings, name, repo); err != nil {
			return err
		}
		if err := repo.CheckRights(ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		in.say("%s has the bot's labels.", name)
	}
	switch self, err := host.Repo(f.Repositories[0]).Self(ctx); {
	case err != nil:
		return err
	case self.Shared || self.Bot:
		in.say("The bot signs in to %s as %s.", forgeName, self.Login)
	default:
		in.say("The bot signs in to %s as %s, and ignores that account's labels and commands. If it is yours, give the bot one of its own.",
			forgeName, self.Login)
	}
	return nil
}
