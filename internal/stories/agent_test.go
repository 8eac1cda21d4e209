package stories

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
)

// The agent is this test binary, run in the sandbox by the command adapter. It
// sends each brief through the model's proxy to the story, which says what to do.

// call is one use of the agent.
type call struct {
	Stage, Subject, Role string
	Model                string `json:"model"`
	Round                int
	Brief                string

	ctx context.Context // ends when the agent is stopped
}

// act is a shell script for the agent to run, and the result to give if it succeeds.
type act struct {
	Script, Result string
	// Turns is how often it then asks its model for a million tokens, and Hangs has it wait after that.
	Turns int
	Hangs bool
}

const (
	done       = `{"status": "done", "summary": "Did the work."}`
	ready      = `{"ready": true, "advice": {"verdict": "approved"}}`
	noFindings = `{"findings": []}`
)

func actAsAgent() error {
	brief, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	round, _ := strconv.Atoi(os.Getenv("WAVESTACK_ROUND"))
	c := call{
		Stage: os.Getenv("WAVESTACK_STAGE"), Subject: os.Getenv("WAVESTACK_SUBJECT"), Round: round,
		Role: os.Getenv("WAVESTACK_ROLE"), Model: os.Getenv("WAVESTACK_MODEL"), Brief: string(brief),
	}
	next, err := c.ask()
	if err != nil {
		return err
	}
	script := exec.Command("sh", "-ec", next.Script)
	script.Stdout, script.Stderr = os.Stderr, os.Stderr
	if err := script.Run(); err != nil {
		return err
	}
	for range next.Turns {
		if _, err := (call{Stage: "turn", Model: c.Model}).ask(); err != nil {
			return err
		}
	}
	if next.Hangs {
		_, err := call{Stage: "hang", Model: c.Model}.ask()
		return err
	}
	_, err = fmt.Printf(`{"result": %s, "cost_usd": 0.25}`, cmp.Or(next.Result, done))
	return err
}

func (c call) ask() (next act, err error) {
	body, _ := json.Marshal(c)
	req, err := http.NewRequest(http.MethodPost, os.Getenv("WAVESTACK_MODEL_URL")+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return next, err
	}
	req.Header.Set("X-Api-Key", os.Getenv("WAVESTACK_MODEL_KEY"))
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return next, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return next, cmp.Or(err, json.Unmarshal(reply, &next))
}

// mind plays the agent for one story.
type mind struct {
	mu    sync.Mutex
	calls []call
	plays map[string]func(call) act
	// outages holds the status with which the provider answers for a model, if that is not 200.
	outages map[string]int
}

// tiers is in the agent's settings.
const tiers = "{reasoning: {preferred: large, fallback: medium}, execution: {preferred: medium, fallback: small}, routine: {preferred: small}}"

func (m *mind) setOutages(outages map[string]int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.outages = outages
}

// on sets what the agent does in a stage, or for one subject in it, as in "task 001".
func (m *mind) on(when string, play func(call) act) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.plays[when] = play
}

func runs(script string) func(call) act { return func(call) act { return act{Script: script} } }

func answers(result string) func(call) act { return func(call) act { return act{Result: result} } }

// hold makes the agent wait before a play, until it is released or stopped.
func (m *mind) hold(when string) (release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	play, released := m.plays[when], make(chan struct{})
	m.plays[when] = func(c call) act {
		select {
		case <-released:
		case <-c.ctx.Done():
		}
		return play(c)
	}
	return sync.OnceFunc(func() { close(released) })
}

// asked lists the calls in a stage, or for one subject in it.
func (m *mind) asked(when string) []call {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(m.calls), func(c call) bool { return when != c.Stage && when != c.Stage+" "+c.Subject })
}

func (m *mind) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call{ctx: r.Context()}
	body, _ := io.ReadAll(r.Body) // a server notices that its client has gone only once the body is read
	if json.Unmarshal(body, &c) != nil {
		return
	}
	if c.Stage == "turn" {
		fmt.Fprint(w, `{"usage": {"output_tokens": 1000000}}`)
		return
	}
	m.mu.Lock()
	m.calls = append(m.calls, c)
	status := m.outages[c.Model]
	play := m.plays[c.Stage+" "+c.Subject]
	if play == nil {
		play = m.plays[c.Stage]
	}
	m.mu.Unlock()
	if status != 0 {
		w.WriteHeader(status)
		return
	}
	if play == nil {
		play = runs("echo the story did not expect this call; exit 1")
	}
	_ = json.NewEncoder(w).Encode(play(c))
}

const spec = `Write four letters.

## Acceptance criteria

- [ ] a.txt says *a*
- [ ] b.txt says b
- [ ] c.txt says c, and a.txt is shouted
- [ ] d.txt says d
`

// Wave 2 rewrites a line that wave 1 added, which is what makes a squashed stack conflict.
const threeWaves = `{"type": "feat", "title": "write the letters", "summary": "Four files, one letter each.", "tasks": [
	{"id": "001", "title": "write a", "files": ["a.txt"], "criteria": ["AC-1"], "intent": "The first letter."},
	{"id": "002", "title": "write b", "files": ["b.txt"], "criteria": ["AC-2"]},
	{"id": "003", "title": "write c", "files": ["c.txt", "a.txt"], "criteria": ["AC-3"], "depends_on": ["001", "002"]},
	{"id": "004", "title": "write d", "files": ["d.txt"], "criteria": ["AC-4"], "depends_on": ["003"]}]}`

const oneWave = `{"title": "write the letters", "tasks": [
	{"id": "001", "title": "write a", "files": ["a.txt"], "criteria": ["AC-1", "AC-3"]},
	{"id": "002", "title": "write b", "files": ["b.txt"], "criteria": ["AC-2", "AC-4"]}]}`

const oneTask = `{"tasks": [{"id": "001", "title": "write a", "files": ["a.txt"], "criteria": ["AC-1", "AC-2", "AC-3", "AC-4"]}]}`

func newMind() *mind {
	return &mind{plays: map[string]func(call) act{
		"hang":            func(c call) act { <-c.ctx.Done(); return act{} },
		"readiness":       answers(ready),
		"code-review":     answers(noFindings),
		"security-review": answers(noFindings),
		"qa":              answers(noFindings),
		"plan":            answers(threeWaves),
		"task 001":        runs("echo a >a.txt"),
		"task 002":        runs("echo b >b.txt"),
		"task 003":        runs("test -f b.txt; echo c >c.txt; echo A >a.txt"),
		"task 004":        runs("test -f c.txt; echo d >d.txt"),
	}}
}
