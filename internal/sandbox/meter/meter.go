// Package meter stands between one agent call and its model's API.
//
// It lets through only requests whose cost it can read, counts the tokens in
// each reply as that streams by, and prices them. It also judges the provider's
// status, because every CLI has its own habit of retrying or of changing models.
// When the budget is spent or the model cannot be used, it ends the call with
// an error that says which, before the CLI hears of it.
package meter

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Options configure a Meter.
type Options struct {
	// API is the address below which the provider's endpoints lie.
	API *url.URL
	// Key is kept out of errors, which name KeySetting in its place.
	Key, KeySetting string
	// Prices come before the built-in ones.
	Prices    map[string]Price
	BudgetUSD float64
	// TokenCap stands in for the budget where a model has no price: that many tokens are charged as all of it.
	TokenCap int64
	// Account, if there is one, holds the caps that this call shares with others.
	Account Account
	// Patience is how long one request is tried again, once the model has answered in this call.
	Patience time.Duration
	// End ends the call. The cause is an *OverBudget, an *Unavailable, a *Refused or the Account's.
	End context.CancelCauseFunc
	// Traffic is called whenever a request goes out or a part of a reply comes in.
	Traffic func()
}

// Account is told of each reply's cost as soon as that is known, so that none is lost with a call that is killed.
type Account interface {
	// Check returns an error if nothing more may be spent.
	Check(ctx context.Context) error
	Charge(ctx context.Context, usd float64) error
}

// Reading is what a call has used.
type Reading struct {
	// Model is the one that the first request named, which is what an alias stood for.
	Model   string
	Tokens  Tokens
	CostUSD float64
	// Unpriced is the part of Tokens whose cost is an estimate.
	Unpriced Tokens
}

// Meter is the http.RoundTripper of one call.
type Meter struct {
	Options
	call context.Context
	// turn is held from a request to the end of its reply, and guards what follows. A reply's
	// cost is known only at its end, so requests side by side could overshoot without bound.
	turn     chan struct{}
	reading  Reading
	answered bool
}

// New returns a meter that works until call is done.
func New(call context.Context, options Options) *Meter {
	return &Meter{Options: options, call: call, turn: make(chan struct{}, 1)}
}

// Close ends the call, waits for a reply that this cuts short, and returns the total.
func (m *Meter) Close() Reading {
	m.End(nil)
	m.turn <- struct{}{}
	return m.reading
}

// RoundTrip passes a request on, if it can be metered and paid for.
func (m *Meter) RoundTrip(r *http.Request) (*http.Response, error) {
	path := strings.TrimPrefix(r.URL.EscapedPath(), strings.TrimSuffix(m.API.EscapedPath(), "/"))
	if freeEndpoint.MatchString(r.Method + " " + path) {
		resp, _, err := m.exchange(r)
		return resp, err
	}
	select {
	case m.turn <- struct{}{}:
	case <-r.Context().Done():
		return nil, r.Context().Err()
	case <-m.call.Done():
		return nil, context.Cause(m.call)
	}
	release := func() { <-m.turn }
	req, err := readRequest(r, path)
	if err == nil {
		err = m.admit(req.model)
	}
	if err != nil {
		release()
		return refusal(err), nil
	}
	resp, err := m.send(req)
	if err != nil || !succeeded(resp) {
		release()
		return resp, err
	}
	resp.Body = m.watch(resp.Body, func(got reply) {
		m.settle(req, got)
		release()
	})
	return resp, nil
}

// admit checks the budget before a request and not after a reply, so that an answer which is paid for is kept.
func (m *Meter) admit(model string) error {
	if m.reading.Model == "" {
		m.reading.Model = model
	}
	switch used := m.reading; {
	case used.Unpriced.weight() >= m.TokenCap:
		m.End(&OverBudget{TokenCap: m.TokenCap})
	case used.CostUSD >= m.BudgetUSD:
		m.End(&OverBudget{BudgetUSD: m.BudgetUSD})
	case m.tariff(model) == nil && m.tariff(used.Model) != nil:
		return fmt.Errorf("the model %s has no price, so it would get around this call's budget", model)
	case m.Account != nil:
		if err := m.Account.Check(m.call); err != nil {
			m.End(err)
		}
	}
	return context.Cause(m.call)
}

// settle charges for a reply that has ended, well or not.
func (m *Meter) settle(req request, got reply) {
	if got.outage != "" && !m.answered {
		m.End(&Unavailable{req.model, fmt.Errorf("the provider broke off with %s", got.outage)})
	}
	m.answered = m.answered || (got.outage == "" && got.size > 0)
	used := got.tokens(len(req.body))
	m.reading.Tokens.add(used)
	cost := m.BudgetUSD * float64(used.weight()) / float64(m.TokenCap)
	if tariff := m.tariff(req.model); tariff != nil {
		cost = tariff.cost(used, got.usage.CacheCreation.ForAnHour)
	} else {
		m.reading.Unpriced.add(used)
	}
	if m.reading.CostUSD += cost; m.Account != nil {
		if err := m.Account.Charge(context.WithoutCancel(m.call), cost); err != nil {
			m.End(err)
		}
	}
}

// refusal has a status that no CLI retries, or takes for a bad key.
func refusal(cause error) *http.Response {
	return &http.Response{
		StatusCode: http.StatusBadRequest, ContentLength: -1, Header: http.Header{"Content-Type": {"text/plain; charset=utf-8"}},
		Body: io.NopCloser(strings.NewReader("wavestack: " + cause.Error() + "\n")),
	}
}
