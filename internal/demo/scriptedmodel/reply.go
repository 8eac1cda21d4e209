package scriptedmodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// block is a piece of a message, or an addition to one.
type block struct {
	Type        string          `json:"type,omitempty"`
	Text        *string         `json:"text,omitempty"`
	ID          string          `json:"id,omitempty"`
	Name        string          `json:"name,omitempty"`
	Input       json.RawMessage `json:"input,omitempty"`
	PartialJSON string          `json:"partial_json,omitempty"`
}

// turn is a reply of one block, which starts empty and is filled by one delta.
type turn struct {
	start, delta block
	stopReason   string
}

func useTool(call Call, step int) turn {
	return turn{
		block{Type: "tool_use", ID: fmt.Sprint("toolu_", step), Name: call.Tool, Input: json.RawMessage("{}")},
		block{Type: "input_json_delta", PartialJSON: string(call.Input)},
		"tool_use",
	}
}

func say(text string) turn {
	return turn{block{Type: "text", Text: new("")}, block{Type: "text_delta", Text: &text}, "end_turn"}
}

// Every turn claims this usage, so that the CLI has a cost to report.
const inputTokens, outputTokens = 1000, 50

type object = map[string]any

// stream sends a turn as server-sent events. A write fails only when the CLI has gone, so errors are dropped.
func stream(w http.ResponseWriter, model string, t turn) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": model, "content": []block{},
			"usage": object{"input_tokens": inputTokens, "output_tokens": 1},
		}},
		{"type": "content_block_start", "index": 0, "content_block": t.start},
		{"type": "content_block_delta", "index": 0, "delta": t.delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": t.stopReason}, "usage": object{"output_tokens": outputTokens}},
		{"type": "message_stop"},
	} {
		data, _ := json.Marshal(event) // these values always encode
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event["type"], data)
	}
}

func refuse(w http.ResponseWriter, status int, kind, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"type": kind, "message": message}})
}
