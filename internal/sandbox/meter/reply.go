package meter

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
)

const maxEvent = 64 << 20

// watch returns a copy of the body that streams as the body does. It reads to
// the end even if nobody reads the copy, and calls done before the copy ends.
func (m *Meter) watch(body io.ReadCloser, done func(reply)) io.ReadCloser {
	copied, client := io.Pipe()
	go func() {
		defer body.Close()
		got, err := readReply(io.TeeReader(body, tap{client, m.Traffic}))
		done(got)
		_ = client.CloseWithError(err) // it cannot fail
	}()
	return copied
}

// tap passes a reply on for as long as the client listens.
type tap struct {
	client  io.Writer
	traffic func()
}

func (t tap) Write(p []byte) (int, error) {
	t.traffic()
	_, _ = t.client.Write(p)
	return len(p), nil
}

// reply is what a provider's answer says of itself.
type reply struct {
	usage usage
	// complete says that the usage is the final one.
	complete bool
	// outage is the provider's name for a failure that came after the status 200.
	outage       string
	size, events int
}

// readReply takes server-sent events, one JSON object, or Gemini's list of them.
func readReply(body io.Reader) (reply, error) {
	var r reply
	var whole []byte
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxEvent)
	for lines.Scan() {
		r.size += len(lines.Bytes())
		if data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			r.events++
			r.note(data)
		} else if r.events == 0 && r.size < maxEvent {
			whole = append(whole, lines.Bytes()...)
		}
	}
	var list []json.RawMessage
	if json.Unmarshal(whole, &list) != nil {
		list = []json.RawMessage{whole}
	}
	for _, data := range list {
		r.note(data)
	}
	return r, lines.Err()
}

// event holds the places where the four formats put their usage and their failures.
type event struct {
	Usage, UsageMetadata json.RawMessage
	Message              struct{ Usage json.RawMessage }
	Error                struct{ Type string }
	Response             struct {
		Usage json.RawMessage
		Error struct{ Code string }
	}
}

var outages = []string{"overloaded_error", "rate_limit_error", "api_error", "server_is_overloaded", "rate_limit_exceeded", "server_error"}

// note lays each count over the last, because all formats report running totals.
func (r *reply) note(data []byte) {
	var e event
	_ = json.Unmarshal(data, &e) // the fields that fit are read all the same
	// The usage in Anthropic's first event has no output yet.
	_ = json.Unmarshal(e.Message.Usage, &r.usage)
	for _, final := range []json.RawMessage{e.Usage, e.UsageMetadata, e.Response.Usage} {
		if json.Unmarshal(final, &r.usage) == nil && string(final) != "null" {
			r.complete = true
		}
	}
	if name := cmp.Or(e.Error.Type, e.Response.Error.Code); slices.Contains(outages, name) {
		r.outage = name
	}
}

const bytesPerToken = 4

// tokens makes up with an estimate for what the reply did not report, so that no reply is free.
func (r reply) tokens(requestSize int) Tokens {
	t := r.usage.tokens()
	if (r.complete && t.Total() > 0) || r.outage != "" {
		return t
	}
	if t.prompt() == 0 {
		t.Input = int64(requestSize / bytesPerToken)
	}
	// Most of a stream is wrapping, around a token or so in each event.
	t.Output = max(t.Output, int64(cmp.Or(r.events, r.size/bytesPerToken)))
	return t
}
