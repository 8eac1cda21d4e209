// Package scriptedmodel stands in for a model behind the real Claude Code CLI.
//
// It speaks as much of the Messages API as the CLI needs. A script turns a
// prompt into a list of tool calls, and the server makes one in each turn. It
// keeps no state: the tool results in a request show how far that conversation
// has come, so any number can run at once.
package scriptedmodel

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Call is one use of one of the CLI's tools.
type Call struct {
	Tool  string
	Input json.RawMessage
}

// Write writes a file. A relative path starts at the CLI's working folder.
// The CLI may drop the spaces at the end of a line.
func Write(path, content string) Call {
	return Call{"Write", encode(map[string]string{"file_path": path, "content": content})}
}

// Bash runs a shell command.
func Bash(command string) Call { return Call{"Bash", encode(map[string]string{"command": command})} }

// Report hands in the result that the CLI's --json-schema asks for.
func Report(resultJSON string) Call { return Call{"StructuredOutput", json.RawMessage(resultJSON)} }

func encode(fields map[string]string) json.RawMessage {
	encoded, _ := json.Marshal(fields) // strings always encode
	return encoded
}

// Handler serves those who present the key. It calls script for each request,
// with the text of the first user message, so one prompt must always give the same calls.
func Handler(key string, script func(prompt string) []Call) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != key {
			refuse(w, http.StatusUnauthorized, "authentication_error", "invalid x-api-key")
			return
		}
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/v1/messages") {
			refuse(w, http.StatusNotFound, "not_found_error", "the scripted model serves only POST /v1/messages")
			return
		}
		var req request
		if err := json.NewDecoder(r.Body).Decode(&req); err != nil {
			refuse(w, http.StatusBadRequest, "invalid_request_error", err.Error())
			return
		}
		if calls, step := script(req.prompt()), req.toolResults(); step < len(calls) {
			stream(w, req.Model, useTool(calls[step], step))
		} else {
			stream(w, req.Model, say("Done."))
		}
	})
}

type request struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
}

// content is a list of blocks, which the API lets a plain string stand for.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: &text}}
		return nil
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (r request) prompt() string {
	for _, message := range r.Messages {
		if message.Role != "user" {
			continue
		}
		var parts []string
		for _, b := range message.Content {
			// The CLI puts reminders of its own beside the prompt.
			if b.Text != nil && !strings.HasPrefix(*b.Text, "<system-reminder>") {
				parts = append(parts, *b.Text)
			}
		}
		return strings.Join(parts, "\n")
	}
	return ""
}

func (r request) toolResults() int {
	count := 0
	for _, message := range r.Messages {
		for _, b := range message.Content {
			if b.Type == "tool_result" {
				count++
			}
		}
	}
	return count
}
