package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"wavestack/config"
	"wavestack/forge/gitea"
)

// addWebhooks is for Gitea. A GitHub App has its webhook from the start.
func (in *installer) addWebhooks(ctx context.Context, settings *config.Server) error {
	wanted := cmp.Or(in.WebhookURL, Polling) != Polling
	if err := checkWebhookURL(cmp.Or(in.WebhookURL, Polling)); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		f := settings.Forges[name]
		if f.Polls() {
			in.say("%s has no webhook_secret, so the bot asks it for news every %s.", name, settings.SweepInterval)
		}
		switch {
		case wanted && f.Type != config.Gitea:
			in.say("--webhook-url is not used for %s, since init changes no webhook on GitHub. docs/github.md says how to add one.", name)
		case wanted && f.Polls():
			in.say(fromPolling, name, in.File)
		case in.WebhookURL == Polling && !f.Polls():
			in.say("%s has a webhook_secret, so the bot takes its webhooks. To poll instead, remove that from %s.", name, in.File)
		case f.Type == config.Gitea && !f.Polls():
			if err := in.addWebhooksOf(ctx, settings, name); err != nil {
				return err
			}
		}
	}
	return nil
}

const fromPolling = `--webhook-url is not used without one. To move from polling to a webhook:
  1. Beside %[2]s, run: (umask 077; mkdir -p secrets; openssl rand -hex 24 >secrets/%[1]s-webhook)
  2. Under forges.%[1]s, add: webhook_secret: {file: secrets/%[1]s-webhook}
  3. Run this again.`

func (in *installer) addWebhooksOf(ctx context.Context, settings *config.Server, forgeName string) error {
	f := settings.Forges[forgeName]
	target := hookURL(cmp.Or(in.WebhookURL, nearbyAddress(f.URL, settings.Listen)), forgeName)
	if target == "" {
		in.say("To have the webhooks of %s added, give --webhook-url.", forgeName)
		return nil
	}
	for _, name := range f.Repositories {
		if err := in.addWebhook(ctx, f, name, target, adminVariable(settings, f.URL)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if direct := directAddress(target); in.WebhookURL != "" && direct != "" && !covers(settings.Listen, direct) {
		in.say("The bot listens on %s, and so not at %s. Unless something forwards that, set `listen: %s` in %s.", settings.Listen, target, direct, in.File)
	}
	in.say("%s", gitea.PrivateAddressAdvice)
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
