package bot

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

const maxDelivery = 25 << 20

// HookPath is where the webhooks of a forge arrive.
func HookPath(forgeName string) string { return "/hooks/" + forgeName }

// HookedForge reads the forge's name from a delivery's path. Any other path gives what no forge is called.
func HookedForge(req *http.Request) string {
	return strings.TrimPrefix(path.Clean(req.URL.Path), HookPath(""))
}

// Webhooks returns the handler for each HookPath. It takes every path, so that a delivery to a wrong one is counted.
func (b *Bot) Webhooks() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Method != http.MethodPost {
			w.Header().Set("Allow", http.MethodPost)
			http.Error(w, "this address takes only webhooks: the dashboard is at admin_listen", http.StatusMethodNotAllowed)
			return
		}
		status, message := b.receive(w, req)
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.WriteHeader(status)
		fmt.Fprintln(w, message)
	})
}

// receive only checks and stores, because a forge waits just a few seconds and never sends again.
func (b *Bot) receive(w http.ResponseWriter, req *http.Request) (status int, message string) {
	name := HookedForge(req)
	host := b.forges[name]
	if host == nil {
		reason := fmt.Sprintf("the path %.100q names no forge in the settings: use /hooks/NAME", req.URL.Path)
		return http.StatusNotFound, b.refuse(req, "", store.UnknownForge, reason)
	}
	body, err := ReadDelivery(w, req)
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

// ReadDelivery reads a usual body into one allocation. It trusts the declared length no further, since nobody has signed that.
func ReadDelivery(w http.ResponseWriter, req *http.Request) ([]byte, error) {
	var body bytes.Buffer
	body.Grow(int(min(max(req.ContentLength, 0), 64<<10)) + bytes.MinRead)
	_, err := body.ReadFrom(http.MaxBytesReader(w, req.Body, maxDelivery))
	return body.Bytes(), err
}
