package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// transcript follows a CLI that prints a JSON event on each line, and tells the call's log of each in plain words.
// It keeps only the model's last message, since events repeat whole files and a long call has no bound.
type transcript struct {
	call Call
	hear func(line []byte)
	// line has not ended yet.
	line, message []byte
	// failure is nil once the CLI has said that the message is its last.
	failure    error
	overflowed bool
}

// transcribe makes an adapter's listener from what it does with one event.
func transcribe[Event any](hear func(*transcript, Event)) func(Call) listener {
	return func(call Call) listener {
		t := &transcript{call: call, failure: errNoResult}
		t.hear = func(line []byte) {
			var event Event
			// A field's type can differ between kinds of event. The other fields are still filled in.
			if _, notJSON := errors.AsType[*json.SyntaxError](json.Unmarshal(line, &event)); notJSON {
				t.tell(string(line))
				return
			}
			hear(t, event)
		}
		return t
	}
}

func (t *transcript) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(t.line)+len(piece)+len(t.message) > maxOutput {
			t.overflowed = true
			return 0, errTooMuch
		}
		if t.line = append(t.line, piece...); bytes.HasSuffix(piece, []byte("\n")) {
			t.hear(t.line)
			t.line = t.line[:0]
		}
	}
	return len(p), nil
}

func (t *transcript) answer() (answer, error) {
	if t.overflowed {
		return answer{}, errTooMuch
	}
	if t.hear(t.line); t.failure != nil {
		return answer{}, t.failure
	}
	return resultIn(string(t.message), t.call.Schema)
}

func (t *transcript) stop(cause string) {
	t.failure = fmt.Errorf("the agent stopped: %s", cause)
	t.tell(cause)
}

// tell never shortens a text, since the log would not recognise half a secret.
func (t *transcript) tell(text string) {
	if text = strings.Trim(text, "\r\n"); text != "" {
		_, _ = io.WriteString(t.call.Log, text+"\n") // a log does not fail the call
	}
}

// toolInput is what is worth showing of a tool's arguments, by the names that the CLIs give them.
type toolInput struct {
	Command, Pattern, FilePath string
	File                       string `json:"file_path"`
	Folder                     string `json:"dir_path"`
}

func (t *transcript) use(tool string, in toolInput) {
	if in.Command != "" {
		t.tell("$ " + in.Command)
	} else {
		t.tell(strings.TrimSpace("[" + tool + "] " + cmp.Or(in.Pattern, in.FilePath, in.File, in.Folder)))
	}
}
