package agent

import (
	"errors"
	"strings"
	"testing"
)

func TestTheResultIsFoundInAMessage(t *testing.T) {
	const schema, result = `{"required": ["summary"]}`, `{"summary": "a } and a {", "parts": [{"summary": "inner"}]}`
	for message, want := range map[string]string{
		result: result,
		"Here it is:\n```json\n" + result + "\n```\nAnything else?": result,
		"I changed func f() { return } and {{x}}." + result:         result,
		`First {"summary": "draft"}, but then ` + result:            result,
		result + ` The setting is now {"debug": true}, not {}.`:     result,
		`Only {"status": 1}`:             `{"status": 1}`,
		"All done.":                      "",
		result[:len(result)-1]:           "",
		strings.Repeat(`{"a":`, 200_000): "",
	} {
		got, err := resultIn(message, schema)
		if string(got.result) != want || errors.Is(err, errProse) != (want == "") {
			t.Errorf("%.80q gave %s, %v", message, got.result, err)
		}
	}
}
