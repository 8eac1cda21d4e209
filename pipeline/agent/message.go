package agent

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

var errProse = errors.New("the agent answered in prose, and gave no report")

// briefWithSchema is for programs that cannot hold a model to a schema. Codex
// can, but only to a strict one, in which no property may be optional.
func (c Call) briefWithSchema() string {
	const request = "\n\nEnd your last message with your result: one JSON object that fits "
	if strings.Contains(c.Brief, c.Schema) {
		return c.Brief + request + "the schema above.\n"
	}
	return c.Brief + request + "this JSON Schema.\n\n" + c.Schema + "\n"
}

// resultIn finds the result in a model's message, whatever prose or fence is around it.
// It is the last object that has what the schema requires, or else the last of all.
func resultIn(message, schema string) (answer, error) {
	var wanted struct{ Required []string }
	if err := json.Unmarshal([]byte(schema), &wanted); err != nil {
		return answer{}, err
	}
	var last, lastComplete json.RawMessage
	for rest := message; ; {
		start := strings.Index(rest, "{")
		if start < 0 {
			break
		}
		rest = rest[start:]
		var object map[string]json.RawMessage
		decoder := json.NewDecoder(strings.NewReader(rest))
		if err := decoder.Decode(&object); err != nil {
			syntax, broken := errors.AsType[*json.SyntaxError](err)
			if !broken {
				break // it is cut short
			}
			rest = rest[max(syntax.Offset-1, 1):]
			continue
		}
		last, rest = json.RawMessage(rest[:decoder.InputOffset()]), rest[decoder.InputOffset():]
		if !slices.ContainsFunc(wanted.Required, func(name string) bool { return object[name] == nil }) {
			lastComplete = last
		}
	}
	switch {
	case lastComplete != nil:
		return answer{result: lastComplete}, nil
	case last != nil:
		return answer{result: last}, nil
	}
	return answer{}, errProse
}
