package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"syscall"
	"time"

	"wavestack/bot/web"
	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// checkAddresses listens where the server will.
func (d *doctor) checkAddresses(ctx context.Context) {
	if d.settings.Role != config.Work { // it listens even if it polls
		d.checkAddress(ctx, "listen", d.settings.Listen)
	}
	d.checkAddress(ctx, "admin_listen", d.settings.AdminListen)
}

func (d *doctor) checkAddress(ctx context.Context, key, address string) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch c := d.check(key, ""); {
	case err == nil:
		_ = listener.Close() // nothing was accepted
		c.pass(address + " is free")
	case !errors.Is(err, syscall.EADDRINUSE):
		c.fail(err, "Set "+key+" to an address of this machine, with a port that the bot's user may take.")
	case d.serverRuns(ctx):
		c.pass(address + " is in use, and a wavestack server is running")
	default:
		c.fail(err, "Stop the program that has this port, or set another in "+key+".")
	}
}

func (d *doctor) serverRuns(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+d.settings.AdminListen+"/healthz", nil)
	if err != nil {
		return false
	}
	resp, err := new(http.Transport).RoundTrip(req) // with no proxy
	return err == nil && resp.Body.Close() == nil && resp.Header.Get("Server") == web.ServerName
}

// watchServer does for a running server what listen does, from its record of deliveries.
func (r *repository) watchServer(ctx context.Context, arrivals chan<- error) (stop func(), err error) {
	record, err := store.Inspect(r.settings.Database)
	if err != nil {
		return nil, err
	}
	before, err := r.lastSeen(ctx, record)
	if err != nil {
		return nil, errors.Join(err, record.Close())
	}
	ctx, stop = context.WithCancel(ctx)
	go func() {
		defer record.Close()
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			switch now, err := r.lastSeen(ctx, record); {
			case err != nil: // the next look may do better
			case now.taken.After(before.taken):
				arrivals <- nil
				return
			case now.refusal.At.After(before.refusal.At) && len(arrivals) == 0:
				before.refusal = now.refusal
				arrivals <- explain(now.refusal.Verdict)
			}
		}
	}()
	return stop, nil
}

// seen is the time of the repository's last delivery, and the last refusal that may be of one.
type seen struct {
	taken   time.Time
	refusal store.Refusal
}

func (r *repository) lastSeen(ctx context.Context, record *store.Store) (last seen, err error) {
	key := run.KeyOf(r.forgeName, r.entry.FirstName(r.name))
	deliveries, unread := record.Deliveries(ctx, store.Page{Size: 100})
	if i := slices.IndexFunc(deliveries, func(d store.Delivery) bool { return d.Repo == key }); i >= 0 {
		last.taken = deliveries[i].At
	}
	refusals, err := record.Refusals(ctx)
	if i := slices.IndexFunc(refusals, func(f store.Refusal) bool { return f.Forge == r.forgeName || f.Forge == "" }); i >= 0 {
		last.refusal = refusals[i]
	}
	return last, cmp.Or(unread, err)
}

func explain(verdict store.Verdict) error {
	switch verdict {
	case store.BadSignature:
		return forge.ErrSignature
	case store.UnknownForge:
		return errors.New("its URL does not end in /hooks/ and the forge's name")
	}
	return fmt.Errorf("the server refused it (%s), and its log says why", verdict)
}
