package sandbox

import (
	"errors"
	"strings"
)

// Tail keeps the end of a command's output, which is where the cause of a failure is.
type Tail struct {
	Limit int
	kept  []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*t.Limit {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-t.Limit:]...)
	}
	return len(p), nil
}

// String returns the last Limit bytes, as valid text.
func (t *Tail) String() string {
	text := string(t.kept[max(0, len(t.kept)-t.Limit):])
	return strings.TrimSpace(strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), ""))
}

// Capped keeps all of a command's output, and fails the command past Limit bytes.
type Capped struct {
	Limit    int
	Bytes    []byte
	Exceeded bool
}

func (c *Capped) Write(p []byte) (int, error) {
	if len(c.Bytes)+len(p) > c.Limit {
		c.Exceeded = true
		return 0, errors.New("too much output")
	}
	c.Bytes = append(c.Bytes, p...)
	return len(p), nil
}
