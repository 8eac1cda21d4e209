package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wavestack/bot/setup"
	"wavestack/config"
)

const twoRepoFlags = "name a repository to serve with --repository OWNER/NAME, or give --repo alone to write the files of the checkout here"

func newInitCommand() *cobra.Command {
	options := setup.Options{Connect: newForge}
	var repo bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write the first settings, and prepare the forge",
		Long: `Write the first settings, and prepare the forge. No file is ever overwritten.

On a terminal, init asks for what the flags leave out. Secrets are never flags: it asks for them, or takes
GITEA_TOKEN, GITEA_ADMIN_TOKEN (only to add the webhook) and the agent's key, such as ANTHROPIC_API_KEY.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0:
				return errors.New("init takes no arguments: " + twoRepoFlags)
			case repo && cmd.Flags().NFlag() > 1:
				return errors.New("--repo takes no other flag: " + twoRepoFlags)
			case slices.Contains(options.Repositories, "."):
				return errors.New("--repository takes no folder: " + twoRepoFlags)
			case repo:
				return setup.Repository(".", cmd.OutOrStdout())
			case term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd())):
				options.Ask = askOnTerminal
			}
			options.Out = cmd.OutOrStdout()
			return setup.Server(cmd.Context(), options)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		switch {
		case strings.Contains(err.Error(), `"--repo"`): // the library's words are about booleans, and repeat the value
			return errors.New("--repo takes no value: " + twoRepoFlags)
		case strings.Contains(err.Error(), "--repo"):
			return fmt.Errorf("%w: %s", err, twoRepoFlags)
		}
		return err
	})
	flags := cmd.Flags()
	flags.BoolVar(&repo, "repo", false, "write "+config.RepositoryFile+" and an issue form in this checkout, and nothing else")
	flags.StringVar(&options.File, "config", config.ServerFile, "the settings `file` to write")
	flags.StringVar((*string)(&options.Forge), "forge", "", "gitea, the default, or github")
	flags.StringVar(&options.URL, "url", "", "the forge's web `address`")
	flags.StringSliceVar(&options.Repositories, "repository", nil, "a repository to serve, as `owner/name`; can be repeated")
	flags.StringVar((*string)(&options.Login), "login", "", "on GitHub: app, the default, to create an App, or gh to poll with its login")
	flags.StringVar(&options.WebhookURL, "webhook-url", "", "the `address` at which the forge reaches the bot, or none to poll")
	flags.StringVar(&options.Listen, "listen", "", "where webhooks arrive, as `host:port`, if --webhook-url does not say")
	flags.StringSliceVar(&options.Trusted, "trust", nil, "a `user` who may steer without write access; can be repeated")
	flags.StringVar((*string)(&options.Agent), "agent", "", "claude, the default, codex or gemini")
	flags.StringVar(&options.APIURL, "api-url", "", "the `address` of a gateway to the agent's models")
	offer(cmd, "forge", setup.Forges...)
	offer(cmd, "login", setup.Logins...)
	offer(cmd, "agent", setup.Agents...)
	return cmd
}

func askOnTerminal(ctx context.Context, question string, secret bool) (string, error) {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }() // it fails only if the terminal has gone
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stdout}, question+": ")
	if width, height, _ := term.GetSize(int(os.Stdout.Fd())); width > 0 {
		_ = terminal.SetSize(width, height) // nothing is on the line yet
	}
	var line string
	read := make(chan error, 1)
	go func() {
		var err error
		if secret {
			line, err = terminal.ReadPassword(question + ": ")
		} else {
			line, err = terminal.ReadLine()
		}
		read <- err
	}()
	select {
	case err := <-read:
		if err == nil {
			return line, nil
		}
	case <-ctx.Done():
	}
	_, _ = os.Stdout.WriteString("\r\n")
	return "", errors.New("init was interrupted")
}
