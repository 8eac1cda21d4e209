// Package agent asks a coding agent one question, in a checkout, and checks its answer.
//
// A brief is a template in prompts/, filled in from the run. The answer is
// JSON that must fit the schema of a Go type. An adapter knows how one program
// takes the brief and gives the answer; nothing else differs between agents.
package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wavestack/config"
	"wavestack/internal/sandbox"
)

// Agent is a program that is installed, and its settings.
type Agent struct {
	config.Agent
	adapter adapter
	api     *url.URL
}

// adapter is what differs between programs.
type adapter struct {
	// prepare returns the arguments and the environment for a call.
	prepare func(a *Agent, b *Brief) (args, env []string)
	// read takes the answer from the program's output.
	read func(stdout []byte) (answer, error)
	// The program finds the model's proxy in these variables.
	urlVariable, keyVariable string
	advice                   string
}

var adapters = map[config.AgentKind]adapter{config.Claude: claudeCode, config.Command: anyCommand}

type answer struct {
	result  json.RawMessage
	costUSD float64
}

// New finds the agent's program.
func New(name string, settings config.Agent) (*Agent, error) {
	a := &Agent{Agent: settings, adapter: adapters[settings.Type]}
	program, err := exec.LookPath(a.Command[0])
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return nil, fmt.Errorf("the agent's program %s was not found or cannot be run: %scheck agents.%s.command", a.Command[0], a.adapter.advice, name)
	}
	a.Command = slices.Concat([]string{program}, a.Command[1:])
	for _, path := range a.Paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("agents.%s.paths: %w", name, err)
		}
	}
	// A script that is named as an argument has to be visible too.
	a.Paths = slices.Concat(a.Paths, slices.DeleteFunc(slices.Clone(a.Command), func(arg string) bool {
		info, err := os.Stat(arg)
		return !filepath.IsAbs(arg) || err != nil || !info.Mode().IsRegular()
	}))
	if a.APIURL != "" {
		a.api, err = url.Parse(a.APIURL)
	}
	return a, err
}

// Box is the checkout in which an agent works.
type Box interface {
	Give(name string, content []byte) (path string, err error)
	Run(ctx context.Context, command sandbox.Command) error
}

// Session is one call of an agent.
type Session struct {
	Agent *Agent
	Box   Box
	// Keep stores the brief before the agent gets it.
	Keep func(ctx context.Context, brief string) error
	// CostUSD is what the call cost, also if it failed.
	CostUSD float64
}

// Failure is a call that ended with no answer that can be used.
type Failure struct{ Cause error }

func (f *Failure) Error() string { return f.Cause.Error() }

const maxOutput = 64 << 20

// Ask gives the agent a brief, and returns its answer.
func Ask[Answer any](ctx context.Context, s *Session, brief Brief) (Answer, error) {
	var result Answer
	schema, err := schemaOf[Answer]()
	if err != nil {
		return result, err
	}
	text, err := brief.write(s.Box, schema.text)
	if err == nil {
		err = s.Keep(ctx, text)
	}
	if err != nil {
		return result, err
	}
	raw, err := s.run(ctx, &brief, text)
	if err == nil {
		err = cmp.Or(schema.check(raw), json.Unmarshal(raw, &result))
	}
	if err != nil {
		var none Answer // a misfit may have been read in part
		return none, cmp.Or[error](context.Cause(ctx), &Failure{err})
	}
	return result, nil
}

func (s *Session) run(ctx context.Context, b *Brief, text string) (json.RawMessage, error) {
	a := s.Agent
	limit := b.Settings.Limits.AgentTimeout
	tooSlow := fmt.Errorf("the agent was still working after %s", limit.Round(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, limit, tooSlow)
	defer cancel()

	args, env := a.adapter.prepare(a, b)
	stdout, stderr := &sandbox.Capped{Limit: maxOutput}, &sandbox.Tail{Limit: 2 << 10}
	command := sandbox.Command{
		Args: slices.Concat(a.Command, args), Env: env, Shown: a.Paths, ReadOnly: !b.Writes(), Network: true,
		Stdin: strings.NewReader(text), Stdout: stdout, Stderr: stderr,
	}
	if a.api != nil {
		command.Model = &sandbox.Model{URL: a.api, Key: a.APIKey.Value(), URLVariable: a.adapter.urlVariable, KeyVariable: a.adapter.keyVariable}
	}
	ran := s.Box.Run(ctx, command)
	reply, err := a.adapter.read(bytes.TrimSpace(stdout.Bytes))
	s.CostUSD += max(reply.costUSD, 0)
	switch {
	case stdout.Exceeded:
		return nil, fmt.Errorf("the agent printed more than %d MiB", maxOutput>>20)
	case errors.Is(ran, tooSlow):
		return nil, ran
	case ran != nil && (err == nil || errors.Is(err, errNoResult)):
		return nil, fmt.Errorf("the agent ended with %w\n%s", ran, stderr)
	}
	return reply.result, err
}

var errNoResult = errors.New("the agent's output does not end in a result")

func lastLine(output []byte) []byte { return output[bytes.LastIndexByte(output, '\n')+1:] }
