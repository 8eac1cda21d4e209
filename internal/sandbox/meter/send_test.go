package meter_test

import (
	"net/http"
	"testing"
	"time"

	"wavestack/internal/sandbox/meter"
)

func hangsUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestAModelThatHasNotAnsweredIsGivenUpAtOnce(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"404: no such model": says(404, `{"error": {"message": "no such\nmodel"}}`),
		"400":                says(400, `{"error": {"code": "model_not_found"}}`),
		"429":                says(429, "", "Retry-After", "1"),
		"503":                says(503, "<html>"),
		"overloaded_error":   says(200, `data: {"type": "error", "error": {"type": "overloaded_error"}}`),
		"EOF":                hangsUp,
	} {
		c := newCall(t, answer)
		c.post("/messages", ask)
		c.post("/messages", `{"model": "claude-haiku-4-5"}`) // as a CLI steps down
		expectEnd[*meter.Unavailable](c, 1, want)
		c.expectCost(0)
	}
}

func TestARefusedKeyEndsTheCallAndIsNotRepeated(t *testing.T) {
	for want, answer := range map[string]http.HandlerFunc{
		"check api_key: the provider answered 401: [key] is wrong": says(401, `{"error": {"message": "the-key is wrong"}}`),
		"403": says(403, ""),
		"400": says(400, `{"error": {"details": [{"reason": "API_KEY_INVALID"}]}}`),
	} {
		c := newCall(t, says(200, dime), answer)
		c.post("/messages", ask)
		c.post("/messages", ask)
		expectEnd[*meter.Refused](c, 2, want)
	}
}

func TestOnceTheModelHasAnsweredAPassingFailureIsWaitedOut(t *testing.T) {
	t.Parallel()
	c := newCall(t, says(200, dime), says(429, "", "Retry-After", "2"), says(200, dime))
	c.post("/messages", ask)
	start := time.Now()
	if _, reply := c.post("/messages", ask); reply != dime || time.Since(start) < 2*time.Second {
		t.Errorf("got %q after %s", reply, time.Since(start))
	}
	c.expectCost(0.2)
}

func TestPatienceHasAnEnd(t *testing.T) {
	t.Parallel()
	for _, f := range []struct {
		failure  http.HandlerFunc
		requests int32
	}{
		{says(529, ""), 3},
		{says(429, "", "Retry-After", "3600"), 2},
		{says(429, "", "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), 2},
		{says(404, ""), 2},
	} {
		c := newCall(t, says(200, dime), f.failure)
		c.Patience = 2900 * time.Millisecond
		c.post("/messages", ask)
		c.post("/messages", ask)
		expectEnd[*meter.Unavailable](c, f.requests, "the model m is unavailable")
		c.expectCost(0.1)
	}
}

func TestAFaultThatTheCLICanGetOverIsPassedToIt(t *testing.T) {
	c := newCall(t, says(400, "prompt is too long"), says(200, dime), says(404, "no such helper"))
	_, tooLong := c.post("/messages", ask)
	c.post("/messages", ask)
	_, noHelper := c.post("/messages", `{"model": "claude-haiku-4-5"}`)
	if tooLong != "prompt is too long" || noHelper != "no such helper" || c.ctx.Err() != nil {
		t.Errorf("got %q and %q, and the call is %v", tooLong, noHelper, c.ctx.Err())
	}
}
