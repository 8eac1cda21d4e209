package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
)

// ErrTooMuchOutput ends a command that printed more than it may.
var ErrTooMuchOutput = errors.New("too much output")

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
		return 0, ErrTooMuchOutput
	}
	c.Bytes = append(c.Bytes, p...)
	return len(p), nil
}

// Watched passes a command's output on, and stops the command past Limit bytes.
type Watched struct {
	Writer  io.Writer
	Limit   int
	Stop    context.CancelCauseFunc
	written int
}

func (w *Watched) Write(p []byte) (int, error) {
	if w.written += len(p); w.written > w.Limit {
		w.Stop(fmt.Errorf("%w: more than %d MiB", ErrTooMuchOutput, w.Limit>>20))
	}
	return w.Writer.Write(p)
}
