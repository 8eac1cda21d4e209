package standin

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
)

type hook struct {
	url, secret string
	// drained closes once the newest delivery is over.
	drained chan struct{}
}

// AddWebhook sends the repository's events from now on to an address, in order. As on GitHub, none is sent twice.
func (r *Repo) AddWebhook(url, secret string) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	h := &hook{url, secret, make(chan struct{})}
	close(h.drained)
	r.hooks = append(r.hooks, h)
}

func (r *Repo) announce(by *user, event, action string, payload object) {
	s := r.server
	repository := r.view()
	if event == "push" {
		// This event alone gives these times as numbers.
		repository["created_at"], repository["pushed_at"] = r.created.Unix(), now().Unix()
	}
	payload["repository"], payload["sender"] = repository, s.userView(by)
	payload["installation"] = object{"id": r.owner.installation}
	if action != "" {
		payload["action"] = action
	}
	for _, h := range r.hooks {
		earlier, done := h.drained, make(chan struct{})
		h.drained = done
		s.background(func() {
			defer close(done)
			<-earlier
			if err := s.deliver(h, event, action, payload); err != nil {
				s.fault("webhook %s %s: %s", event, action, brief(err))
			}
		})
	}
}

// deliver does not count a receiver that is down as an error.
func (s *Server) deliver(h *hook, event, action string, payload object) error {
	schema, err := s.description.webhook(event, action)
	if err != nil {
		return err
	}
	body, misfit := encode(schema, payload)
	request, err := http.NewRequestWithContext(s.closing, http.MethodPost, h.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Close = true
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "GitHub-Hookshot/standin")
	request.Header.Set("X-GitHub-Event", event)
	request.Header.Set("X-GitHub-Delivery", newUUID())
	if h.secret != "" {
		mac := hmac.New(sha256.New, []byte(h.secret))
		mac.Write(body)
		request.Header.Set("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil)))
	}
	client := http.Client{Timeout: 30 * time.Second}
	if response, err := client.Do(request); err == nil {
		response.Body.Close()
	}
	return misfit
}

func newUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
