package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"wavestack/bot"
	"wavestack/config"
	"wavestack/forge/gitea"
)

// prepareRepositories reads the settings as the bot will, and so also proves them.
func (in *installer) prepareRepositories(ctx context.Context) (*config.Server, error) {
	settings, err := config.LoadForges(in.File)
	if err != nil {
		return nil, err
	}
	in.secrets = append(in.secrets, settings.SecretValues()...)
	for _, forgeName := range slices.Sorted(maps.Keys(settings.Forges)) {
		host, err := in.Connect(settings.Forges[forgeName])
		if err != nil {
			return nil, err
		}
		for _, name := range settings.Forges[forgeName].Repositories {
			repo := host.Repo(name)
			if err := bot.Prepare(ctx, settings, name, repo); err != nil {
				return nil, err
			}
			if err := repo.CheckRights(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			in.say("%s has the bot's labels.", name)
		}
	}
	return settings, nil
}

// addWebhooks is for Gitea. A GitHub App has its webhook from the start.
func (in *installer) addWebhooks(ctx context.Context, settings *config.Server) error {
	if err := checkWebhookURL(cmp.Or(in.WebhookURL, Polling)); err != nil {
		return err
	}
	for _, forgeName := range slices.Sorted(maps.Keys(settings.Forges)) {
		f := settings.Forges[forgeName]
		if f.Polls() {
			in.say("%s has no webhook_secret, so the bot asks it for news every %s.", forgeName, settings.SweepInterval)
		}
		if f.Polls() || f.Type != config.Gitea {
			continue
		}
		target := hookURL(cmp.Or(in.WebhookURL, nearbyAddress(f.URL, settings.Listen)), forgeName)
		if target == "" {
			in.say("To have the webhooks of %s added, give --webhook-url.", forgeName)
			continue
		}
		for _, name := range f.Repositories {
			if err := in.addWebhook(ctx, f, name, target, adminVariable(settings, f.URL)); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
		in.say("%s", gitea.PrivateAddressAdvice)
	}
	return nil
}

// adminVariable is empty if there are several Gitea servers, since one would be sent another's token.
func adminVariable(settings *config.Server, url string) string {
	for _, other := range settings.Forges {
		if other.Type == config.Gitea && other.URL != url {
			return ""
		}
	}
	return "GITEA_ADMIN_TOKEN"
}

func (in *installer) adminToken(ctx context.Context, url, variable string) (token string, err error) {
	token, asked := in.adminTokens[url]
	if !asked {
		token, err = in.secretValue(ctx, variable, "Token of an administrator at "+url+" to add the webhook with, or nothing to do it by hand")
		in.adminTokens[url] = token
	}
	return token, err
}

func (in *installer) addWebhook(ctx context.Context, f config.Forge, name, target, variable string) error {
	addAs := func(token string) (string, error) {
		return gitea.New(f.URL, token, f.WebhookSecret.Value()).EnsureWebhook(ctx, name, target)
	}
	earlier, err := addAs(f.Token.Value())
	if errors.Is(err, gitea.ErrNotAdmin) {
		token, unread := in.adminToken(ctx, f.URL, variable)
		if unread != nil {
			return unread
		}
		if token != "" {
			if earlier, err = addAs(token); err != nil {
				return fmt.Errorf("with the administrator's token: %w: run this again with another, or with none", err)
			}
		}
	}
	page, secret := f.URL+"/"+name+"/settings/hooks", cmp.Or(f.WebhookSecret.File, "$"+f.WebhookSecret.Env)
	switch {
	case errors.Is(err, gitea.ErrNotAdmin):
		if in.say(byHand, name, page, target, secret); variable != "" {
			in.say("Or run this again with their token, with the scope write:repository, in %s. It is not stored.", variable)
		}
	case err != nil:
		return err
	case earlier != "": // Gitea never shows a webhook's secret
		in.say("%s keeps its webhook to %s. Unless that leads to this bot and has the secret in %s, correct it at %s.", name, earlier, secret, page)
	default:
		in.say("%s now has a webhook to %s.", name, target)
	}
	return nil
}

const byHand = `
Unless %[1]s has its webhook, one of its administrators must add it at %[2]s/gitea/new:
  Target URL    %[3]s
  Content type  application/json
  Secret        what %[4]s holds
  Trigger on    All events`
