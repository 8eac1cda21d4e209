package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
	"wavestack/forge/github"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline"
	"wavestack/pipeline/agent"
)

// equip sets up what only a server that works needs.
func equip(ctx context.Context, p *pipeline.Pipeline) (err error) {
	if p.Agents, err = agent.NewAll(p.Settings.Agents); err != nil {
		return err
	}
	if err := git.Check(ctx); err != nil {
		return err
	}
	p.Sandbox, err = newSandbox(ctx, p.Settings, p.Log)
	return err
}

func newForge(f config.Forge) (forge.Forge, error) { return newForgeThrough(f, http.DefaultTransport) }

func newForgeThrough(f config.Forge, network http.RoundTripper) (forge.Forge, error) {
	if f.Type == config.Gitea {
		return gitea.New(f.URL, f.Token.Value(), f.WebhookSecret.Value()).Through(network), nil
	}
	options := github.Options{
		URL: f.URL, Token: f.Token.Value(), UseGH: f.UseGH, WebhookSecret: f.WebhookSecret.Value(), WriteInterval: f.WriteInterval,
		Network: network,
	}
	if f.App != nil {
		options.AppID, options.PrivateKey = f.App.ID, []byte(f.App.PrivateKey.Value())
	}
	return github.New(options)
}

func newSandbox(ctx context.Context, settings *config.Server, log *slog.Logger) (*sandbox.Sandbox, error) {
	options := sandbox.Options{
		Bubblewrap: settings.Bubblewrap, Dir: filepath.Join(settings.WorkDir(), "boxes"),
		Shown: settings.SandboxPaths, Hidden: settings.PrivatePaths(), Hosts: settings.AllowedHosts,
		Env: settings.SandboxEnv, Processes: settings.SandboxProcesses,
	}
	if home, err := os.UserHomeDir(); err == nil {
		options.Hidden = append(options.Hidden, home)
	}
	if settings.Sandbox == config.NoSandbox {
		options.Bubblewrap = ""
		log.Warn("sandbox is none: agents and tests can do all that this user can, and read the bot's secrets")
	}
	box, err := sandbox.New(ctx, options)
	if err != nil {
		return nil, err
	}
	return box, box.Clear()
}
