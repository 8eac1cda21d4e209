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

// recall returns the answer to a question, and finds it if it must. Other failures than a no are not kept.
func (m *memory) recall(question string, find func() ([]byte, error)) ([]byte, error) {
	m.mu.Lock()
	known, found := m.answers[question]
	m.mu.Unlock()
	if found {
		return []byte(known.out), known.no
	}
	out, err := find()
	if failure, _ := errors.AsType[*Error](err); err == nil || (saysNo(err) && failure.Stderr == "") {
		m.keep(question, out, err)
	}
	return out, err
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

// ask is run for a command whose result follows from the objects that it names.
func (r *Repo) ask(ctx context.Context, c command) ([]byte, error) {
	return r.memory.recall(fmt.Sprintf("%q %q %s", c.args, c.env, c.stdin), func() ([]byte, error) { return r.run(ctx, c) })
}

// askText is ask for a short answer.
func (r *Repo) askText(ctx context.Context, args ...string) (string, error) {
	return trimmed(r.ask(ctx, command{args: args}))
}
