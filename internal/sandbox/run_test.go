package sandbox_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"wavestack/internal/sandbox"
)

// outputPipe returns a pipe for a command's output, and a function that
// waits until no process holds it any longer, which is when all have ended.
func outputPipe(t *testing.T) (read, write *os.File, waitForAll func()) {
	t.Helper()
	read, write, err := os.Pipe()
	check(t, err)
	t.Cleanup(func() { read.Close() })
	check(t, read.SetReadDeadline(time.Now().Add(time.Minute)))
	return read, write, func() {
		t.Helper()
		check(t, write.Close())
		if _, err := io.Copy(io.Discard, read); err != nil {
			t.Errorf("a child outlived its command: %v", err)
		}
	}
}

func TestChildrenEndWithTheCommand(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		script := "sleep 120 &"
		if options.Bubblewrap != "" {
			script += " setsid sleep 120 &" // only a namespace holds a child that leaves the process group
		}
		for _, network := range []bool{false, true} {
			_, out, waitForAll := outputPipe(t)
			check(t, newBox(t, options).Run(t.Context(), sandbox.Command{Args: []string{"sh", "-c", script}, Stdout: out, Network: network}))
			waitForAll()
		}
	})
}

func TestAChildThatHoldsTheOutputDoesNotFailTheCommand(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		expect(t, newBox(t, options), sandbox.Command{}, "sleep 120 & echo done", "done")
	})
}

func TestAStoppedCommandEndsWithItsChildrenAndGivesTheCause(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		cause := errors.New("the run was cancelled")
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		printed, out, waitForAll := outputPipe(t)
		go func() {
			_, _ = bufio.NewReader(printed).ReadString('\n')
			cancel(cause)
		}()
		c := sandbox.Command{Args: []string{"sh", "-c", "trap '' TERM INT; sleep 120 & echo started; wait"}, Stdout: out, Network: true}
		if err := newBox(t, options).Run(ctx, c); !errors.Is(err, cause) {
			t.Errorf("got %v", err)
		}
		waitForAll()
	})
}

// The deadlines are spread over the start, so that some fall while bubblewrap is still setting up.
func TestACommandPastItsDeadlineIsEnded(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		box := newBox(t, options)
		_, out, waitForAll := outputPipe(t)
		for i := range 60 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(i)*250*time.Microsecond)
			err := box.Run(ctx, sandbox.Command{Args: []string{"sleep", "120"}, Stdout: out})
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v", err)
			}
		}
		waitForAll()
	})
}

func TestTooMuchOutputEndsTheCommand(t *testing.T) {
	inBothModes(t, func(t *testing.T, options sandbox.Options) {
		out := &sandbox.Capped{Limit: 1 << 16}
		err := newBox(t, options).Run(t.Context(), sandbox.Command{Args: []string{"yes"}, Stdout: out, Network: true})
		if err == nil || !out.Exceeded || len(out.Bytes) > out.Limit {
			t.Errorf("got %v, with %d bytes kept", err, len(out.Bytes))
		}
	})
}

func TestTailKeepsTheEndAsValidText(t *testing.T) {
	tail := &sandbox.Tail{Limit: 7}
	for _, part := range []string{"a long start that is dropped", "é", "e\x00nd", "!\n"} {
		_, err := io.WriteString(tail, part)
		check(t, err)
	}
	if got := tail.String(); got != "end!" {
		t.Errorf("got %q", got)
	}
}
