package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"wavestack/config"
)

// Answers are the choices that flags can make. What is empty is asked for, or gets its default.
type Answers struct {
	Forge        config.ForgeKind
	URL          string
	Repositories []string
	Login        Login
	// WebhookURL is where the forge reaches the bot, or Polling.
	WebhookURL string
	Listen     string
	Trusted    []string
	Agent      config.AgentKind
	APIURL     string
}

// Polling stands for no webhook.
const Polling = "none"

// Login is a way to sign in to GitHub.
type Login string

// The logins that init can set up.
const (
	App Login = "app"
	GH  Login = "gh"
)

// The choices of Answers. The first of each is the default.
var (
	Forges = []config.ForgeKind{config.Gitea, config.GitHub}
	Logins = []Login{App, GH}
	Agents = []config.AgentKind{config.Claude, config.Codex, config.Gemini}
)

// draft is the settings before they are written. Its WebhookURL is whole, or empty.
type draft struct {
	*Answers
	Token, WebhookSecret, ModelKey, AppKey secret
	AppID                                  int64
}

// interview checks each answer, so that nothing is written or created on a bad one.
func (in *installer) interview(ctx context.Context) (*draft, error) {
	d := &draft{Answers: &in.Answers}
	for _, part := range []func(context.Context, *draft) error{in.askForge, in.askLogin, in.askWebhook, in.askAgent} {
		if err := part(ctx, d); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (in *installer) askForge(ctx context.Context, d *draft) error {
	if err := in.choose(ctx, &d.Forge, "--forge", "Forge", Forges...); err != nil {
		return err
	}
	usual := map[config.ForgeKind]string{config.GitHub: "https://github.com"}[d.Forge]
	err := in.ask(ctx, &d.URL, "Its web address", usual, func(address string) error {
		if address == "" {
			return errors.New("--url is required: it is the forge's web address, like https://git.example.com")
		}
		return config.CheckURL("--url", address)
	})
	if err != nil {
		return err
	}
	d.URL = strings.TrimRight(d.URL, "/")
	list := strings.Join(d.Repositories, " ")
	return in.ask(ctx, &list, "Repositories, as owner/name", "", func(list string) (err error) {
		if d.Repositories, err = config.RepositoryNames(d.URL, strings.Fields(strings.ReplaceAll(list, ",", " "))); err != nil {
			return fmt.Errorf("--repository: %w", err)
		} else if len(d.Repositories) == 0 {
			return errors.New("--repository is required: name at least one, as owner/name")
		}
		return nil
	})
}

func (in *installer) askLogin(ctx context.Context, d *draft) (err error) {
	if d.Forge == config.GitHub {
		return in.choose(ctx, &d.Login, "--login", "Sign in as a new App, or with the login of gh", Logins...)
	}
	if d.Login != "" {
		return errors.New("--login is for GitHub: on Gitea the bot has a token")
	}
	d.Token, err = in.askSecret(ctx, "secrets/gitea-token", tokenVariable, "Token of the bot's own account")
	if err == nil && d.Token.File == "" {
		return errors.New("set " + tokenVariable + " to a token of the bot's own account, with the scopes " + config.GiteaScopes)
	}
	return err
}

func (in *installer) askWebhook(ctx context.Context, d *draft) error {
	if d.Listen != "" {
		if err := cmp.Or(config.CheckAddress("--listen", d.Listen), checkNotDashboard("--listen", d.Listen)); err != nil {
			return err
		}
	}
	if d.Login == GH {
		if cmp.Or(d.WebhookURL, Polling) != Polling {
			return errors.New("--login gh polls, and takes no --webhook-url")
		}
		d.WebhookURL = Polling
	}
	usual := Polling
	if d.Forge == config.Gitea {
		usual = cmp.Or(nearbyAddress(d.URL, cmp.Or(d.Listen, config.DefaultListen)), Polling)
	}
	err := in.ask(ctx, &d.WebhookURL, "URL at which the forge reaches the bot, or none to poll", usual, func(address string) error {
		return cmp.Or(checkWebhookURL(address), checkNotDashboard("--webhook-url", cmp.Or(d.Listen, directAddress(address))))
	})
	if err != nil {
		return err
	}
	d.WebhookURL = hookURL(d.WebhookURL, string(d.Forge))
	d.Listen = cmp.Or(d.Listen, directAddress(d.WebhookURL), config.DefaultListen)
	return nil
}

func checkNotDashboard(flag, listen string) error {
	if config.Clash(listen, config.DefaultAdminListen) {
		return fmt.Errorf("%s has the port of the dashboard, %s: use another, as in %s", flag, config.DefaultAdminListen, config.DefaultListen)
	}
	return nil
}

func (in *installer) askAgent(ctx context.Context, d *draft) (err error) {
	if d.APIURL != "" {
		if err := config.CheckURL("--api-url", d.APIURL); err != nil {
			return err
		}
	}
	if err := in.choose(ctx, &d.Agent, "--agent", "Coding agent", Agents...); err != nil {
		return err
	}
	variable := d.Agent.KeyVariable()
	d.ModelKey, err = in.askSecret(ctx, "secrets/"+string(d.Agent)+"-key", variable, "Its API key, or nothing to read "+variable+" at each start")
	return err
}

// ask fills in an answer that no flag gave. On a terminal, a bad one is asked for again.
func (in *installer) ask(ctx context.Context, answer *string, question, usual string, check func(string) error) error {
	if *answer != "" || in.Ask == nil {
		*answer = cmp.Or(*answer, usual)
		return check(*answer)
	}
	if usual != "" {
		question += " [" + usual + "]"
	}
	for {
		typed, err := in.Ask(ctx, question, false)
		if err != nil {
			return err
		}
		*answer = cmp.Or(strings.TrimSpace(typed), usual)
		if err = check(*answer); err == nil {
			return nil
		}
		in.say("%v", err)
	}
}

// choose asks for one of some words, of which the first is the default.
func (in *installer) choose[Word ~string](ctx context.Context, answer *Word, flag, question string, words ...Word) error {
	var names []string
	for _, word := range words {
		names = append(names, string(word))
	}
	list, text := strings.Join(names, ", "), string(*answer)
	return in.ask(ctx, &text, question+" ("+list+")", names[0], func(text string) error {
		if *answer = Word(strings.ToLower(text)); !slices.Contains(words, *answer) {
			return fmt.Errorf("%s is %q: use one of %s", flag, text, list)
		}
		return nil
	})
}

// askSecret takes the file if it exists, or else the variable, or else what the user types.
func (in *installer) askSecret(ctx context.Context, file, variable, question string) (secret, error) {
	if in.has(file) {
		return secret{File: file}, nil
	}
	value, err := in.secretValue(ctx, variable, question)
	if value == "" {
		return secret{}, err
	}
	return secret{file, value}, nil
}

func (in *installer) secretValue(ctx context.Context, variable, question string) (value string, err error) {
	if value = os.Getenv(variable); value == "" && in.Ask != nil {
		value, err = in.Ask(ctx, question, true)
	}
	value = strings.TrimSpace(value)
	in.secrets = append(in.secrets, value)
	return value, err
}
