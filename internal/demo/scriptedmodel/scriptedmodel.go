// Package scriptedmodel stands in for a model behind the real agent CLIs.
//
// It speaks as much of four APIs as the CLIs need: Anthropic's messages,
// OpenAI's responses and chat completions, and Gemini's. A script turns a prompt
// into a list of tool calls, and the server makes one in each turn, in the words
// of the CLI that asks. It keeps no state: the tool results in a request show
// how far that conversation has come, so any number can run at once.
package scriptedmodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Every turn claims this usage. The cached tokens come on top of the input.
const (
	InputTokens  = 1000
	CachedTokens = 400
	OutputTokens = 50
)

// turn is a reply: a use of a tool, or else text.
type turn struct {
	model, id string
	call      Call
	text      string
}

// formats make the events of a turn, by the end of the request's path.
var formats = map[string]func(turn) []object{
	"messages": messageEvents, "responses": responseEvents, "completions": chatEvents, "streamGenerateContent": geminiEvents,
}

// Handler serves those who present the key. It calls script for each request,
// with the text of the first user message, so one prompt must always give the same calls.
func Handler(key string, script func(prompt string) []Call) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		keys := []string{r.Header.Get("X-Api-Key"), r.Header.Get("X-Goog-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")}
		if !slices.Contains(keys, key) {
			Refuse(w, http.StatusUnauthorized, "invalid API key")
			return
		}
		format := formats[r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]]
		if r.Method != http.MethodPost || format == nil {
			Refuse(w, http.StatusNotFound, "the scripted model has no such endpoint")
			return
		}
		var req request
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			Refuse(w, http.StatusBadRequest, err.Error())
			return
		}
		calls, step, call := script(req.prompt()), req.toolResults(), Say("Done.")
		if step < len(calls) {
			call = calls[step]
		}
		t := call.inWordsOf(r.UserAgent())
		t.model, t.id = req.Model, fmt.Sprint("call_", step)
		stream(w, format(t))
	})
}

type object = map[string]any

// stream sends server-sent events. A write fails only when the CLI has gone, so errors are dropped.
func stream(w http.ResponseWriter, events []object) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			_, _ = fmt.Fprintf(w, "event: %s\n", name)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

// Refuse answers with an error, in a shape that all four APIs share.
func Refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(object{"type": "error", "error": object{"message": message}}))
}

func encode(fields object) json.RawMessage {
	encoded, _ := json.Marshal(fields) // this package's values always encode
	return encoded
}
