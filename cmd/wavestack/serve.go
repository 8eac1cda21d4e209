package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"wavestack/bot"
	"wavestack/bot/web"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
	"wavestack/forge/github"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/gate/leak"
	"wavestack/pipeline/store"
)

func newServeCommand() *cobra.Command {
	var file string
	var verbose bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the bot",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			level := slog.LevelInfo
			if verbose {
				level = slog.LevelDebug
			}
			return serve(cmd.Context(), file, cmd.ErrOrStderr(), level)
		},
	}
	cmd.Flags().StringVar(&file, "config", "wavestack.yaml", "the settings `file`")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "log each webhook too")
	return cmd
}

// serve runs the bot until ctx is done. All that can be wrong with the set-up is found before it takes any work.
func serve(ctx context.Context, file string, logTo io.Writer, level slog.Level) error {
	settings, err := config.Load(file)
	if err != nil {
		return err
	}
	var secrets []string
	for _, secret := range settings.Secrets() {
		secrets = append(secrets, secret.Value())
	}
	leaks := leak.New(secrets...)
	log := slog.New(slog.NewTextHandler(leaks.Writer(logTo), &slog.HandlerOptions{Level: level}))
	p := &pipeline.Pipeline{Settings: settings, Leaks: leaks, Log: log}
	if p.Agents, err = agent.NewAll(settings.Agents); err != nil {
		return err
	}
	if err := git.Check(ctx); err != nil {
		return err
	}
	if p.Store, err = store.Open(ctx, settings.Database, settings.Workers, log); err != nil {
		return err
	}
	defer p.Store.Close()
	if p.Sandbox, err = newSandbox(ctx, settings, log); err != nil {
		return err
	}
	forges := map[string]forge.Forge{}
	for name, f := range settings.Forges {
		if forges[name], err = newForge(f); err != nil {
			return fmt.Errorf("forges.%s: %w", name, err)
		}
	}
	b, err := bot.New(ctx, p, forges)
	if err != nil {
		return err
	}

	hooks, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("%w: set another address in listen", err)
	}
	defer hooks.Close()
	admin, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.AdminListen)
	if err != nil {
		return fmt.Errorf("%w: set another address in admin_listen", err)
	}
	log.Info("serving", "webhooks", "http://"+hooks.Addr().String()+"/hooks/", "admin", "http://"+admin.Addr().String())
	group, work := errgroup.WithContext(ctx)
	group.Go(func() error { return serveHTTP(work, hooks, b.Webhooks()) })
	group.Go(func() error { return serveHTTP(work, admin, web.Handler(p.Store.Ping)) })
	group.Go(func() error { return b.Run(work) })
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func newForge(f config.Forge) (forge.Forge, error) {
	if f.Type == config.Gitea {
		return gitea.New(f.URL, f.Token.Value(), f.WebhookSecret.Value()), nil
	}
	options := github.Options{
		URL: f.URL, Token: f.Token.Value(), UseGH: f.UseGH, WebhookSecret: f.WebhookSecret.Value(), WriteInterval: f.WriteInterval,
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

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // the sweep makes up for a delivery that is cut off
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
