package bot

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"

	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

const maxDelivery = 25 << 20

// Webhooks returns the handler for /hooks/<forge name>.
func (b *Bot) Webhooks() http.Handler {
	mux := http.NewServeMux()
	answer := func(w http.ResponseWriter, req *http.Request) {
		status, message := b.receive(w, req)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		fmt.Fprintln(w, message)
	}
	mux.HandleFunc("POST /hooks/{forge}", answer)
	mux.HandleFunc("POST /hooks/{forge}/{$}", answer)
	return mux
}

// receive only checks and stores, because a forge waits just a few seconds and never sends again.
func (b *Bot) receive(w http.ResponseWriter, req *http.Request) (status int, message string) {
	name := req.PathValue("forge")
	host := b.forges[name]
	if host == nil {
		return http.StatusNotFound, b.refuse(req, "", store.UnknownForge, fmt.Sprintf("the settings have no forge called %.100q", name))
	}
	body, err := readBody(w, req)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, b.refuse(req, name, store.TooLarge, fmt.Sprintf("the delivery is larger than %d MiB", maxDelivery>>20))
	}
	var hint forge.Hint
	if err == nil {
		hint, err = host.ReadWebhook(req.Header, body)
	}
	switch {
	case errors.Is(err, forge.ErrSignature):
		return http.StatusUnauthorized, b.refuse(req, name, store.BadSignature, err.Error())
	case err != nil:
		return http.StatusBadRequest, b.refuse(req, name, store.Unreadable, err.Error())
	}
	key := run.KeyOf(name, hint.Repo)
	if r := b.repos[key]; r != nil {
		status, message, err = http.StatusAccepted, "stored", b.Store.Deliver(req.Context(), r.Key, hint, body)
	} else { // not an error, since one hook may cover a whole organisation
		status, message = http.StatusOK, fmt.Sprintf("ignored: %q is not among forges.%s.repositories", hint.Repo, name)
		b.Log.Warn("webhook not taken", "delivery", hint.Delivery, "reason", message)
		err = b.Store.PassOver(req.Context(), key, hint)
	}
	if err != nil {
		b.Log.Error("store a delivery", "delivery", hint.Delivery, "error", err)
		return http.StatusInternalServerError, "the delivery could not be stored"
	}
	b.Log.Debug("webhook", "delivery", hint.Delivery, "event", hint.Event, "repository", key, "number", hint.Number)
	return status, message
}

// readBody reads a usual body into one allocation. It trusts the declared length no further, since nobody has signed that.
func readBody(w http.ResponseWriter, req *http.Request) ([]byte, error) {
	var body bytes.Buffer
	body.Grow(int(min(max(req.ContentLength, 0), 64<<10)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(w, req.Body, maxDelivery))
	return body.Bytes(), err
}
