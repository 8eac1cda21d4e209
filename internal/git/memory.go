package git

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// A run asks the same of its commits many times in a few seconds, and then nothing for hours.
const (
	memorySize = 16 << 20
	memoryTime = time.Minute
)

// memory holds what git has said of objects. They never change, so neither does the answer.
type memory struct {
	mu      sync.Mutex
	answers map[string]answer
	size    int
}

type answer struct {
	out string
	// no is set if git exited with 1.
	no error
}

func (m *memory) recall(question string) (answer, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known, found := m.answers[question]
	return known, found
}

func (m *memory) keep(question string, out []byte, no error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	size := m.size + len(question) + len(out)
	if size > memorySize {
		return
	}
	if m.answers == nil {
		m.answers = map[string]answer{}
		time.AfterFunc(memoryTime, m.forget)
	}
	m.answers[question], m.size = answer{string(out), no}, size
}

func (m *memory) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers, m.size = nil, 0
}

func (c command) question() string { return fmt.Sprintf("%q %q %s", c.args, c.env, c.stdin) }

// ask is run for a command whose result follows from the objects that it names. Other failures than a plain no are not kept.
func (r *Repo) ask(ctx context.Context, c command) ([]byte, error) {
	question := c.question()
	if known, found := r.memory.recall(question); found {
		return []byte(known.out), known.no
	}
	out, err := r.run(ctx, c)
	if failure, _ := errors.AsType[*Error](err); err == nil || (saysNo(err) && failure.Stderr == "") {
		r.memory.keep(question, out, err)
	}
	return out, err
}

// askText is ask for a short answer.
func (r *Repo) askText(ctx context.Context, args ...string) (string, error) {
	return trimmed(r.ask(ctx, command{args: args}))
}
