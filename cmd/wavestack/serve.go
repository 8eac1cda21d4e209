package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"wavestack/bot"
	"wavestack/bot/web"
	"wavestack/bot/web/metrics"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/lockfile"
	"wavestack/pipeline"
	"wavestack/pipeline/gate/leak"
	"wavestack/pipeline/store"
)

func newServeCommand() *cobra.Command {
	var file, format string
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
			if format != "text" && format != "json" {
				return fmt.Errorf("--log-format is text or json, not %q", format)
			}
			return serve(cmd.Context(), file, logging{cmd.ErrOrStderr(), level, format == "json"})
		},
	}
	cmd.Flags().StringVar(&file, "config", config.ServerFile, "the settings `file`")
	cmd.Flags().BoolVar(&verbose, "verbose", false, "log each webhook too")
	cmd.Flags().StringVar(&format, "log-format", "text", "the log's `format`: text or json")
	offer(cmd, "log-format", "text", "json")
	return cmd
}

// logging says where the log goes, and how.
type logging struct {
	to    io.Writer
	level slog.Level
	json  bool
}

func (l logging) open(leaks *leak.Scanner) *slog.Logger {
	to, options := leaks.Writer(l.to), &slog.HandlerOptions{Level: l.level}
	if l.json {
		return slog.New(slog.NewJSONHandler(to, options))
	}
	return slog.New(slog.NewTextHandler(to, options))
}

// windDown is how long the bot may take, after its grace, to stop its agents and hand back their leases.
const windDown = 3 * time.Second

// serve runs the bot until ctx is done, and then for a limited time, whatever hangs.
func serve(ctx context.Context, file string, logging logging) error {
	settings, err := config.Load(file)
	if err != nil {
		return err
	}
	leaks := leak.New(settings.SecretValues()...)
	log := logging.open(leaks)
	stopped := make(chan error, 1)
	go func() { stopped <- runServer(ctx, &pipeline.Pipeline{Settings: settings, Leaks: leaks, Log: log}) }()
	select {
	case err := <-stopped:
		if err == nil || ctx.Err() != nil {
			return nil
		}
		return errors.New(leaks.Redact(err.Error())) // it may quote a forge
	case <-ctx.Done():
	}
	log.Info("stopping", "grace", settings.ShutdownGrace)
	select {
	case err := <-stopped:
		log.Debug("stopped", "cause", err)
	case <-time.After(settings.ShutdownGrace + windDown):
		log.Warn("some work did not stop in time, and will be done again")
	}
	return nil
}

// runServer finds all that can be wrong with the set-up before it takes any work.
func runServer(ctx context.Context, p *pipeline.Pipeline) (err error) {
	settings := p.Settings
	if p.Store, err = store.Open(ctx, settings.Database, p.Log); err != nil {
		return err
	}
	defer p.Store.Close()
	reader, err := store.Inspect(settings.Database)
	if err != nil {
		return err
	}
	defer reader.Close()
	measures := metrics.New(reader)
	p.OnStep = measures.CountStep
	if settings.Role != config.Receive {
		lock, err := lockfile.Take(filepath.Join(settings.DataDir, "work.lock"))
		if err != nil {
			return fmt.Errorf("data_dir %s: %w", settings.DataDir, err)
		}
		defer lock.Close()
		if err := equip(ctx, p); err != nil {
			return err
		}
	}
	forges := map[string]forge.Forge{}
	for name, f := range settings.Forges {
		if forges[name], err = newForgeThrough(f, measures.Transport(name)); err != nil {
			return fmt.Errorf("forges.%s: %w", name, err)
		}
	}
	b, err := bot.New(ctx, p, forges)
	if err != nil {
		return err
	}
	admin := &web.Admin{
		Store: reader, Token: settings.AdminToken.Value(), Metrics: measures.Handler(), Leaks: p.Leaks, Log: p.Log,
		Healthy: p.Store.Ping, Ready: untilStopping(ctx, p.Store.Ready),
	}
	return playRole(ctx, b, admin.Handler())
}

// untilStopping has a check fail once the server is to stop.
func untilStopping(serving context.Context, check web.Check) web.Check {
	return func(ctx context.Context) error {
		if serving.Err() != nil {
			return errors.New("the server is stopping")
		}
		return check(ctx)
	}
}

func playRole(ctx context.Context, b *bot.Bot, dashboard http.Handler) error {
	settings := b.Settings
	admin, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.AdminListen)
	if err != nil {
		return fmt.Errorf("%w: set another address in admin_listen", err)
	}
	defer admin.Close()
	details := []any{"role", settings.Role, "database", settings.Database.String(), "admin", "http://" + admin.Addr().String()}
	group, ctx := errgroup.WithContext(ctx)
	if settings.Role != config.Work {
		hooks, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.Listen)
		if err != nil {
			return fmt.Errorf("%w: set another address in listen", err)
		}
		details = append(details, hookAddresses(settings, hooks.Addr()))
		group.Go(func() error { return serveHTTP(ctx, hooks, b.Webhooks()) })
	}
	b.Log.Info("serving", details...)
	// The admin address outlasts the grace, so that nothing takes a server that is finishing its work for dead.
	watching, stopWatching := context.WithCancel(context.WithoutCancel(ctx))
	group.Go(func() error { return serveHTTP(watching, admin, dashboard) })
	group.Go(func() error {
		defer stopWatching()
		if settings.Role == config.Receive {
			<-ctx.Done()
			return nil
		}
		return b.Run(ctx)
	})
	return group.Wait()
}

// hookAddresses gives the log each forge's address for webhooks.
func hookAddresses(settings *config.Server, listening net.Addr) slog.Attr {
	var addresses []slog.Attr
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		address := "http://" + listening.String() + bot.HookPath(name)
		if settings.Forges[name].Polls() {
			address = "none"
		}
		addresses = append(addresses, slog.String(name, address))
	}
	return slog.GroupAttrs("webhooks", addresses...)
}

func serveHTTP(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })() // the sweep makes up for a delivery that is cut off
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
