package meter_test

import (
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"wavestack/internal/sandbox/meter"
)

const (
	ask = `{"model": "m"}`
	// dime costs $0.10 on the model m.
	dime = `{"usage": {"input_tokens": 100000}}`
)

// call is a meter before a provider.
type call struct {
	*meter.Meter
	t        *testing.T
	ctx      context.Context
	requests atomic.Int32
}

// newCall has a provider that gives each answer in turn, and then repeats the last.
func newCall(t *testing.T, answers ...http.HandlerFunc) *call {
	t.Helper()
	ctx, end := context.WithCancelCause(t.Context())
	c := &call{t: t, ctx: ctx}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answers[min(int(c.requests.Add(1)), len(answers))-1](w, r)
	}))
	t.Cleanup(server.Close)
	api, err := url.Parse(server.URL + "/base")
	if err != nil {
		t.Fatal(err)
	}
	c.Meter = meter.New(ctx, meter.Options{
		API: api, Key: "the-key", KeySetting: "api_key", Prices: map[string]meter.Price{"m": {Input: 1, Output: 10, CacheRead: 0.1, CacheWrite: 1.25}},
		BudgetUSD: 1, TokenCap: 250_000, Patience: 5 * time.Second, End: end, Traffic: func() {},
	})
	return c
}

func says(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func (c *call) open(ctx context.Context, path, body string) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, c.API.String()+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Accept-Encoding", "br")
	return c.RoundTrip(r)
}

// post returns the status 0 if the client gets no reply.
func (c *call) post(path, body string) (status int, reply string) {
	resp, err := c.open(c.t.Context(), path, body)
	if err != nil {
		return 0, ""
	}
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body) // the test compares it
	return resp.StatusCode, string(text)
}

func (c *call) expectCost(want float64) meter.Reading {
	c.t.Helper()
	got := c.Close()
	if math.Abs(got.CostUSD-want) > 1e-9 {
		c.t.Errorf("the call cost $%v for %+v, want $%v", got.CostUSD, got.Tokens, want)
	}
	return got
}

func expectEnd[Cause error](c *call, requests int32, want string) {
	c.t.Helper()
	cause := context.Cause(c.ctx)
	if got, is := errors.AsType[Cause](cause); !is || !strings.Contains(cause.Error(), want) || c.requests.Load() != requests {
		c.t.Errorf("the call ended with %v after %d requests, want a %T with %q after %d", cause, c.requests.Load(), got, want, requests)
	}
}

func TestEveryFormatIsCountedStreamedOrWhole(t *testing.T) {
	const (
		messages  = `{"input_tokens": 100, "cache_read_input_tokens": 40, "cache_creation_input_tokens": 8, "output_tokens": `
		responses = `{"usage": {"input_tokens": 148, "input_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 8}, "output_tokens": 20}}`
		chat      = `{"usage": {"prompt_tokens": 148, "prompt_tokens_details": {"cached_tokens": 40, "cache_write_tokens": 8}, "completion_tokens": 20}}`
		gemini    = `{"usageMetadata": {"promptTokenCount": 140, "cachedContentTokenCount": 40, "thoughtsTokenCount": 15, "candidatesTokenCount": `
	)
	events := func(data ...string) string {
		return "event: e\r\ndata: " + strings.Join(data, "\r\n\r\ndata:") + "\n\n"
	}
	for _, f := range []struct {
		path, reply string
		written     int64
	}{
		{"/v1/messages?beta=true", events(`{"message": {"usage": `+messages+`1}}}`, `{"usage": {"input_tokens": null, "output_tokens": 20}}`), 8},
		{"/v1/messages", "{\n\"usage\": " + messages + "20}\n}", 8},
		{"/responses", events(`{"response": {"usage": null}}`, `{"response": `+responses+`}`), 8},
		{"/v1/responses", responses, 8},
		{"/chat/completions", events(`{"usage": null}`, chat, "[DONE]"), 8},
		{"/v1/chat/completions", chat, 8},
		{"/v1/chat/completions", strings.Replace(chat, `, "cache_write_tokens": 8}`, `}, "cache_creation_input_tokens": 8`, 1), 8},
		{"/v1beta/models/m:streamGenerateContent?alt=sse", events(gemini+"1}}", gemini+"5}}"), 0},
		{"/v1beta/models/m:streamGenerateContent", "[" + gemini + "1}},\n" + gemini + "5}}]", 0},
		{"/v1beta/models/m:generateContent", gemini + "5}}", 0},
	} {
		c := newCall(t, says(200, f.reply))
		if _, reply := c.post(f.path, ask); reply != f.reply {
			t.Errorf("%s: the client got %q", f.path, reply)
		}
		want := meter.Tokens{Input: 100, Output: 20, CacheRead: 40, CacheWrite: f.written}
		if got := c.expectCost((304 + 1.25*float64(f.written)) / 1e6); got.Tokens != want {
			t.Errorf("%s: got %+v, want %+v", f.path, got.Tokens, want)
		}
	}
}

func TestAModelIsPricedByItsName(t *testing.T) {
	for _, f := range []struct {
		model, usage string
		want         float64
	}{
		{"claude-haiku-4-5-20251001", `"input_tokens": 100000`, 0.1},
		{"anthropic/claude-sonnet-5-5", `"input_tokens": 100000`, 0.2},
		{"anthropic/claude-sonnet-5.5", `"input_tokens": 100000`, 0.2},
		{"claude-fable-9.1", `"input_tokens": 10000`, 0.1},
		{"claude-sonnet-9-1", `"input_tokens": 100000`, 0.3},
		{"claude-haiku-4-5", `"cache_creation_input_tokens": 100000, "cache_creation": {"ephemeral_1h_input_tokens": 60000}`, 0.17},
		{"gpt-6.1-sol", `"input_tokens": 272000`, 0.544},
		{"gpt-6.1-sol", `"input_tokens": 300000`, 1.2},
	} {
		c := newCall(t, says(200, `{"usage": {`+f.usage+`}}`))
		c.post("/messages", `{"model": "`+f.model+`"}`)
		c.expectCost(f.want)
	}
}

func TestTheReplyThatCrossesTheBudgetIsTheLast(t *testing.T) {
	c := newCall(t, says(200, dime))
	c.BudgetUSD = 0.25
	var clients sync.WaitGroup
	var served atomic.Int32
	for range 10 {
		clients.Go(func() {
			if _, reply := c.post("/messages", ask); reply == dime {
				served.Add(1)
			}
		})
	}
	clients.Wait()
	expectEnd[*meter.OverBudget](c, served.Load(), "$0.25")
	c.expectCost(0.3)
}

func TestAModelWithNoPriceIsCappedInTokens(t *testing.T) {
	c := newCall(t, says(200, dime))
	for range 4 {
		c.post("/messages", `{"model": "new"}`)
	}
	expectEnd[*meter.OverBudget](c, 3, "250000 tokens")
	if got := c.expectCost(1.2); got.Unpriced.Total() != 300_000 {
		t.Errorf("got %+v", got)
	}
}

func TestWhatCannotBeMeteredIsNotSent(t *testing.T) {
	c := newCall(t, says(200, dime))
	c.post("/messages", ask)
	for _, f := range []struct{ path, body, want string }{
		{"/v1/messages/batches", ask, "is closed"},
		{"/v1/images/generations?to=/messages", ask, "is closed"},
		{"/v1/files/../messages", ask, "is closed"},
		{"/v1beta/models/m:batchGenerateContent", ask, "is closed"},
		{"/responses", `{"model": "m", "background": true}`, "background"},
		{"/responses", `{"model": "m", "service_tier": "priority"}`, "faster tier"},
		{"/messages", `{"model": "m", "speed": "fast"}`, "faster tier"},
		{"/messages", `{"model": "dear", "Model": "m"}`, "dear has no price"},
		{"/messages", `{}`, "name its model"},
		{"/messages", "\x1f\x8b", "plain JSON"},
	} {
		if status, reply := c.post(f.path, f.body); status != http.StatusBadRequest || !strings.Contains(reply, f.want) || c.requests.Load() != 1 {
			t.Errorf("%s with %s gave %d %q", f.path, f.body, status, reply)
		}
	}
	if status, _ := c.post("/v1/messages/count_tokens", ask); status != http.StatusOK {
		t.Errorf("counting tokens gave %d", status)
	}
	c.expectCost(0.1)
}

func TestARequestCannotKeepTheUsageOutOfItsReply(t *testing.T) {
	c := newCall(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the test compares it
		if strings.Contains(string(body), `"include_usage":true`) && r.Header.Get("Accept-Encoding") != "br" && r.URL.RawQuery == "alt=sse" {
			says(200, dime)(w, r)
		}
	})
	c.post("/chat/completions?alt=sse&fields=choices", `{"model": "m", "stream": true, "stream_options": {"include_usage": false}}`)
	c.expectCost(0.1)
}

func TestAReplyStreamsAndIsPaidForIfItsClientHangsUp(t *testing.T) {
	const start = "data: {}\n\n"
	gone := make(chan struct{})
	c := newCall(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, start)
		_ = http.NewResponseController(w).Flush()
		<-gone
		_, _ = io.WriteString(w, "data: "+dime+"\n\n")
	}, says(200, dime))
	client, hangUp := context.WithCancel(t.Context())
	resp, err := c.open(client, "/messages", ask)
	if err == nil {
		_, err = io.ReadFull(resp.Body, make([]byte, len(start)))
		resp.Body.Close()
	}
	hangUp()
	close(gone)
	if err != nil {
		t.Fatal(err)
	}
	c.post("/messages", ask)
	c.expectCost(0.2)
}

func TestAReplyThatReportsNoUsageIsEstimated(t *testing.T) {
	c := newCall(t, says(200, strings.Repeat("data: {}\n\n", 30)))
	c.post("/messages", ask+strings.Repeat(" ", 400-len(ask)))
	c.expectCost((100 + 30*10) / 1e6)
}
