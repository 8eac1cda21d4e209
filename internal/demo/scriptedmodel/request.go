package scriptedmodel

import (
	"encoding/json"
	"slices"
	"strings"
)

// request has the conversation under the name that each API gives it.
type request struct {
	Model                     string
	Messages, Input, Contents []message
}

type message struct {
	Type, Role     string
	Content, Parts content
}

type part struct {
	Type, Text       string
	FunctionResponse json.RawMessage
}

// content is a list of parts, which the APIs let a plain string stand for.
type content []part

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (r request) conversation() []message { return slices.Concat(r.Messages, r.Input, r.Contents) }

// asides start the notes that the CLIs put beside the prompt.
var asides = []string{"<system-reminder>", "<environment_context>", "<session_context>"}

// prompt is the first thing that the user said.
func (r request) prompt() string {
	for _, m := range r.conversation() {
		var texts []string
		for _, p := range slices.Concat(m.Content, m.Parts) {
			aside := slices.ContainsFunc(asides, func(tag string) bool { return strings.HasPrefix(p.Text, tag) })
			if m.Role == "user" && p.Text != "" && !aside {
				texts = append(texts, p.Text)
			}
		}
		if len(texts) > 0 {
			return strings.Join(texts, "\n")
		}
	}
	return ""
}

func (r request) toolResults() int {
	count := 0
	for _, m := range r.conversation() {
		if m.Role == "tool" || strings.HasSuffix(m.Type, "_call_output") {
			count++
		}
		for _, p := range slices.Concat(m.Content, m.Parts) {
			if p.Type == "tool_result" || p.FunctionResponse != nil {
				count++
			}
		}
	}
	return count
}
