package bot

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

const maxDelivery = 25 << 20

// Webhooks returns the handler for /hooks/<forge name>.
func (b *Bot) Webhooks() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /hooks/{forge}", func(w http.ResponseWriter, req *http.Request) {
		status, message := b.receive(w, req)
		if status != http.StatusAccepted {
			b.Log.Warn("webhook not taken", "from", req.RemoteAddr, "reason", message)
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		fmt.Fprintln(w, message)
	})
	return mux
}

// receive only checks and stores, because a forge waits just a few seconds and never sends again.
func (b *Bot) receive(w http.ResponseWriter, req *http.Request) (status int, message string) {
	name := req.PathValue("forge")
	host := b.forges[name]
	if host == nil {
		return http.StatusNotFound, fmt.Sprintf("the settings have no forge called %q", name)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxDelivery))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, fmt.Sprintf("the delivery is larger than %d MiB", maxDelivery>>20)
	}
	var hint forge.Hint
	if err == nil {
		hint, err = host.ReadWebhook(req.Header, body)
	}
	switch {
	case errors.Is(err, forge.ErrSignature):
		return http.StatusUnauthorized, err.Error()
	case err != nil:
		return http.StatusBadRequest, err.Error()
	}
	r := b.repos[run.KeyOf(name, hint.Repo)]
	if r == nil { // not an error, since one hook may cover a whole organisation
		return http.StatusOK, fmt.Sprintf("ignored: %q is not among forges.%s.repositories", hint.Repo, name)
	}
	if err := r.deliver(req.Context(), hint, body); err != nil {
		b.Log.Error("store a delivery", "delivery", hint.Delivery, "error", err)
		return http.StatusInternalServerError, "the delivery could not be stored"
	}
	b.Log.Debug("webhook", "delivery", hint.Delivery, "event", hint.Event, "repository", r.Key, "number", hint.Number)
	return http.StatusAccepted, "stored"
}

// deliver keeps the evidence first, so that the look which the hint starts finds it.
func (r *repository) deliver(ctx context.Context, hint forge.Hint, body []byte) error {
	if hint.Act != nil {
		if err := r.Store.KeepAct(ctx, run.ThreadKey{Repo: r.Key, Number: hint.Number}, *hint.Act); err != nil {
			return err
		}
	}
	return r.Store.Deliver(ctx, r.Key, hint, body)
}
