package github

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"wavestack/forge"
)

const (
	// patience is how long one request may wait for limits to lift. It covers GitHub's usual
	// minute, and ends before an App's signature expires. A longer wait is the job queue's to do.
	patience       = 70 * time.Second
	requestTimeout = time.Minute
	maxAttempts    = 4
	maxReply       = 64 << 20
)

// account names a login as GitHub tells them apart. It outlasts the login's tokens.
type account string

// transport keeps GitHub's rules for every request to one server.
type transport struct {
	network http.RoundTripper
	limits  limits
	cache   cache

	writeInterval time.Duration
	// turn holds the time from which the next write may go. A writer takes it out until it is done.
	turn chan time.Time
}

func newTransport(network http.RoundTripper, writeInterval time.Duration) *transport {
	t := &transport{network: network, writeInterval: writeInterval, turn: make(chan time.Time, 1)}
	t.turn <- time.Time{}
	return t
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// as returns the transport as one account uses it.
func (t *transport) as(who account) http.RoundTripper {
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.Body != nil {
			defer req.Body.Close() // each attempt sends a copy
		}
		got, err := t.deliver(who, req)
		if err != nil {
			return nil, err
		}
		return got.response(req), nil
	})
}

func isQuery(req *http.Request) bool {
	return req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/graphql")
}

// isWrite leaves out two POSTs that do no harm twice: the adapter's GraphQL only reads, and a spare token expires.
func isWrite(req *http.Request) bool {
	mints := req.Method == http.MethodPost && strings.HasSuffix(req.URL.Path, "/access_tokens")
	return req.Method != http.MethodGet && !isQuery(req) && !mints
}

// deliver repeats what a limit turned away, and reads that failed. A write that failed may have been done all the same.
func (t *transport) deliver(who account, req *http.Request) (reply, error) {
	ctx, budget := req.Context(), quota{who, isQuery(req)}
	var waited time.Duration
	for attempt := 1; ; {
		if wait := t.limits.wait(budget); wait > 0 {
			if waited += wait; waited > patience {
				return reply{}, fmt.Errorf("%w: GitHub's rate limit lifts in %s", forge.ErrUnavailable, wait.Round(time.Second))
			}
			if err := sleep(ctx, wait); err != nil {
				return reply{}, err
			}
			continue
		}
		got, limited, err := t.attempt(budget, req)
		if err == nil && got.status >= http.StatusInternalServerError {
			err = fmt.Errorf("GitHub answered %d", got.status)
		}
		switch {
		case limited:
			continue
		case err == nil:
			return got, nil
		case ctx.Err() != nil:
			return reply{}, ctx.Err()
		case isWrite(req), attempt == maxAttempts:
			return reply{}, fmt.Errorf("%w: %w", forge.ErrUnavailable, err)
		}
		t.limits.hold(budget, retryAfter(got.header))
		if err := sleep(ctx, 250*time.Millisecond<<attempt); err != nil {
			return reply{}, err
		}
		attempt++
	}
}

// attempt sends the request once, unless a limit has come down while it waited for its turn.
func (t *transport) attempt(budget quota, req *http.Request) (got reply, limited bool, err error) {
	send := func() {
		if limited = t.limits.wait(budget) > 0; limited {
			return
		}
		if got, err = t.exchange(budget.account, req); err == nil {
			limited = t.limits.note(budget, got)
		}
	}
	if !isWrite(req) {
		send()
	} else if err := t.inTurn(req.Context(), send); err != nil {
		return reply{}, false, err
	}
	return got, limited, err
}

// inTurn runs a write when the one before it is over, and the interval too.
func (t *transport) inTurn(ctx context.Context, write func()) error {
	var next time.Time
	select {
	case next = <-t.turn:
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() { t.turn <- next }()
	if err := sleep(ctx, time.Until(next)); err != nil {
		return err
	}
	write()
	next = time.Now().Add(t.writeInterval)
	return nil
}

// exchange reads the whole reply, so that one which breaks off counts as a failed request.
func (t *transport) exchange(who account, original *http.Request) (got reply, err error) {
	ctx, cancel := context.WithTimeout(original.Context(), requestTimeout)
	defer cancel()
	req := original.Clone(ctx)
	if req.GetBody != nil {
		if req.Body, err = req.GetBody(); err != nil {
			return reply{}, err
		}
	}
	key := cacheKey{who, req.URL.String(), req.Header.Get("Accept")}
	kept, cached := t.cache.get(key)
	if cached = cached && req.Method == http.MethodGet; cached {
		req.Header.Set("If-None-Match", kept.header.Get("ETag"))
	}
	resp, err := t.network.RoundTrip(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	got = reply{status: resp.StatusCode, header: resp.Header}
	switch got.body, err = io.ReadAll(io.LimitReader(resp.Body, maxReply+1)); {
	case err != nil:
		return reply{}, err
	case len(got.body) > maxReply:
		return reply{}, fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)
	case cached && got.status == http.StatusNotModified:
		return kept.confirmedBy(got), nil
	case req.Method == http.MethodGet && got.status == http.StatusOK && got.header.Get("ETag") != "":
		t.cache.put(key, got)
	}
	return got, nil
}

// reply is a response that can be read more than once.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (r reply) response(req *http.Request) *http.Response {
	header := r.header.Clone()
	// Seeing these, go-github would enforce the limit a second time, with errors of its own.
	header.Del(remainingHeader)
	header.Del(resetHeader)
	return &http.Response{
		StatusCode: r.status, Status: fmt.Sprint(r.status, " ", http.StatusText(r.status)), Header: header,
		Body: io.NopCloser(bytes.NewReader(r.body)), ContentLength: int64(len(r.body)), Request: req,
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
