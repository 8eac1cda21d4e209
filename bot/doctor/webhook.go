package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"wavestack/bot"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/forge/gitea"
)

// checkWebhook has the forge send a real delivery. It takes that in the server's place, unless the server runs.
func (r *repository) checkWebhook(ctx context.Context, f *fetched) {
	c := r.check("webhook")
	switch {
	case r.entry.Polls():
		c.pass(fmt.Sprintf("there is no webhook_secret, so the bot polls every %s", r.settings.SweepInterval))
		return
	case r.settings.Role == config.Work:
		c.warn("this server's role is work, so it takes none", "Run this on a server that receives.")
		return
	}
	arrivals := make(chan error, 16)
	stop, err := r.listen(ctx, arrivals)
	receiver := r.settings.Listen
	if err != nil && r.serverRuns(ctx) {
		receiver = "the running server"
		if stop, err = r.watchServer(ctx, arrivals); err != nil {
			c.fail(err, "Run the doctor of the server's own version.")
			return
		}
	} else if err != nil {
		c.warn("was not tried, since the doctor cannot listen at "+receiver, "Mend listen. If its port changes, change it in the webhook too.")
		return
	}
	defer stop()
	if err := r.provoke(ctx, f); err != nil {
		c.fail(err, "Let the bot's login write commit statuses, as each gate needs too.")
		return
	}
	switch err := r.await(ctx, arrivals); {
	case err == nil:
		c.pass("a signed delivery arrived at " + receiver)
	case errors.Is(err, errSilence):
		c.fail(fmt.Errorf("%w at %s within %s", err, receiver, r.Wait), r.silenceFix())
	default:
		c.fail(fmt.Errorf("a delivery arrived, but %w", err), "Correct the webhook at "+r.hooksPage()+".")
	}
}

// provoke sets a status, which is the one event that needs no administrator and notifies nobody. On the first
// commit it cannot sway a merge.
func (r *repository) provoke(ctx context.Context, f *fetched) error {
	history, err := f.Git.Commits(ctx, f.tip())
	states := []forge.StatusState{forge.StatusPassed}
	if r.entry.App != nil { // a check run that stays as it was sends nothing
		states = []forge.StatusState{forge.StatusPending, forge.StatusPassed}
	}
	for _, state := range states {
		if err == nil {
			err = r.SetStatus(ctx, history[0], forge.Status{Name: "wavestack/doctor", State: state, Description: "A test of the webhook"})
		}
	}
	return err
}

var errSilence = errors.New("no delivery arrived")

// await returns nil once a delivery is good, since a bad one may come from an old webhook beside the right one.
func (r *repository) await(ctx context.Context, arrivals <-chan error) error {
	for fault, timeout := errSilence, time.After(r.Wait); ; {
		select {
		case fault = <-arrivals:
			if fault == nil {
				return nil
			}
		case <-timeout:
			return fault
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// listen sends what is wrong with each delivery that may be this repository's, or nil.
func (r *repository) listen(ctx context.Context, arrivals chan<- error) (stop func(), err error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", r.settings.Listen)
	if err != nil {
		return nil, err
	}
	server := &http.Server{ReadTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		name := bot.HookedForge(req)
		if _, known := r.settings.Forges[name]; req.Method != http.MethodPost || (known && name != r.forgeName) {
			return
		}
		body, err := bot.ReadDelivery(w, req)
		var hint forge.Hint
		if name != r.forgeName {
			err = fmt.Errorf("its URL ends in %q, and not in %s", req.URL.Path, bot.HookPath(r.forgeName))
		} else if err == nil {
			hint, err = r.host.ReadWebhook(req.Header, body)
		}
		if err != nil || strings.EqualFold(hint.Repo, r.name) {
			select {
			case arrivals <- err:
			default: // enough have come
			}
		}
	})}
	go func() { _ = server.Serve(listener) }() // it ends only through stop
	return func() { _, _ = server.Shutdown(ctx), listener.Close() }, nil
}

func (r *repository) hooksPage() string {
	if r.entry.App != nil {
		return "the App's settings page"
	}
	return r.entry.URL + "/" + r.name + "/settings/hooks"
}

// silenceFix lists the likely causes, one a line.
func (r *repository) silenceFix() string {
	causes := []string{fmt.Sprintf("A webhook must lead to %s at %s, with all its events. See %s, which also shows why a delivery failed.",
		bot.HookPath(r.forgeName), r.settings.Listen, r.hooksPage())}
	if r.entry.Type == config.Gitea {
		causes = append(causes, "If there is none, `wavestack init --webhook-url URL` adds it. One that is there must be corrected on that page.",
			gitea.PrivateAddressAdvice)
	}
	if host, _, _ := net.SplitHostPort(r.settings.Listen); config.IsLoopback(host) {
		causes = append(causes, "From another machine or a container, only a reverse proxy can reach this listen address.")
	}
	return strings.Join(append(causes, "To poll instead, remove webhook_secret."), "\n")
}
