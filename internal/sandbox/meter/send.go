package meter

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// verdict is what follows from a provider's answer.
type verdict int

const (
	forClient verdict = iota // a reply, or a fault in the request that the CLI may mend
	badKey
	noSuchModel
	passing
)

// attempt is one sending of a request. It has no response if the provider was not reached.
type attempt struct {
	resp    *http.Response
	verdict verdict
	cause   error
}

// send returns the response that the client may see, or ends the call.
func (m *Meter) send(req request) (*http.Response, error) {
	deadline := time.Now().Add(m.Patience)
	for backoff := time.Second; m.call.Err() == nil; backoff *= 2 {
		got := m.try(req)
		wait := max(retryAfter(got.resp), backoff)
		switch {
		// A CLI may ask a second model for small chores, and can do without it.
		case got.verdict == forClient, req.model != m.reading.Model && m.answered && got.resp != nil:
			return got.resp, nil
		case got.verdict == badKey:
			m.End(&Refused{m.KeySetting, got.cause})
		case got.verdict == noSuchModel, !m.answered, wait > time.Until(deadline):
			m.End(&Unavailable{req.model, got.cause})
		default:
			select {
			case <-time.After(wait):
			case <-m.call.Done():
			}
		}
	}
	return nil, context.Cause(m.call)
}

func (m *Meter) try(req request) attempt {
	resp, failure, err := m.exchange(req.outgoing(m.call)) //nolint:bodyclose // it is passed on to the client
	if err != nil {
		if m.call.Err() != nil { // the provider may be at work on it
			m.settle(req, reply{})
		}
		return attempt{nil, passing, err}
	}
	return attempt{resp, judge(resp.StatusCode, failure), describe(resp.StatusCode, failure)}
}

// exchange sends a request. It reads the body of a failure, and takes the key out of it.
func (m *Meter) exchange(r *http.Request) (resp *http.Response, failure []byte, err error) {
	m.Traffic()
	// The transport unpacks a reply only if the compression was its own choice.
	r.Header.Del("Accept-Encoding")
	resp, err = http.DefaultTransport.RoundTrip(r)
	if err != nil || succeeded(resp) {
		return resp, nil, err
	}
	defer resp.Body.Close()
	failure, _ = io.ReadAll(io.LimitReader(resp.Body, 1<<20)) // the status says enough without it
	failure = bytes.ReplaceAll(failure, []byte(m.Key), []byte("[key]"))
	resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(failure)), int64(len(failure))
	resp.Header.Del("Content-Length")
	return resp, failure, nil
}

func succeeded(resp *http.Response) bool { return resp.StatusCode/100 == 2 }

func judge(status int, body []byte) verdict {
	switch {
	case status == http.StatusUnauthorized, status == http.StatusPaymentRequired, status == http.StatusForbidden,
		status == http.StatusBadRequest && bytes.Contains(body, []byte("API_KEY_INVALID")): // Gemini's way to say 401
		return badKey
	case status == http.StatusNotFound,
		status == http.StatusBadRequest && bytes.Contains(body, []byte(`"model_not_found"`)): // OpenAI's way to say 404
		return noSuchModel
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return passing
	}
	return forClient
}

// describe quotes the provider, whose message is in the same place in all formats.
func describe(status int, body []byte) error {
	var failure struct{ Error struct{ Message string } }
	if json.Unmarshal(body, &failure) != nil || failure.Error.Message == "" {
		return fmt.Errorf("the provider answered %d", status)
	}
	return fmt.Errorf("the provider answered %d: %.300s", status, strings.Join(strings.Fields(failure.Error.Message), " "))
}

// retryAfter reads the header in both of its forms: seconds, or a date.
func retryAfter(resp *http.Response) time.Duration {
	if resp == nil {
		return 0
	}
	value := resp.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(value, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(value); err == nil {
		return time.Until(date)
	}
	return 0
}
