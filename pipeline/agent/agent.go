// Package agent asks a coding agent one question, in a checkout, and checks its answer.
//
// A brief is a template in prompts/, filled in from the run. The answer is
// JSON that must fit the schema of a Go type. An adapter knows how one program
// takes the brief and gives the answer; nothing else differs between agents.
package agent

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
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
	prepare func(Call) (args, env []string)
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

// Call is one use of an agent.
type Call struct {
	// Brief is the whole prompt, and Schema the JSON Schema that the answer must fit.
	Brief, Schema string
	// Stage, Role, Subject, Round and Issue say what the call is for.
	Stage, Role, Subject string
	Round                int
	Issue                int64
	// SpecPath is the frozen spec, in the folder that holds all that the brief names.
	SpecPath string
	// Writes lets the agent change the checkout.
	Writes    bool
	Model     string
	BudgetUSD float64
	Timeout   time.Duration
}

func (c Call) budget() string { return strconv.FormatFloat(c.BudgetUSD, 'f', -1, 64) }

// Result is what a call came to. Its cost is set even if it failed.
type Result struct {
	Answer  json.RawMessage
	CostUSD float64
}

// Unavailable is a call that ended because its model could not be used.
type Unavailable struct {
	Model string
	Cause error
}

func (u *Unavailable) Error() string {
	return fmt.Sprintf("the model %s is unavailable: %v", u.Model, u.Cause)
}

const maxOutput = 64 << 20

// Run makes one call, on one model.
func (a *Agent) Run(ctx context.Context, box Box, call Call) (Result, error) {
	tooSlow := fmt.Errorf("the agent was still working after %s", call.Timeout.Round(time.Second))
	ctx, cancel := context.WithTimeoutCause(ctx, call.Timeout, tooSlow)
	defer cancel()

	args, env := a.adapter.prepare(call)
	stdout, stderr := &sandbox.Capped{Limit: maxOutput}, &sandbox.Tail{Limit: 2 << 10}
	command := sandbox.Command{
		Args: slices.Concat(a.Command, args), Env: env, Shown: a.Paths, ReadOnly: !call.Writes, Network: true,
		Stdin: strings.NewReader(call.Brief), Stdout: stdout, Stderr: stderr,
	}
	if a.api != nil {
		command.Model = &sandbox.Model{URL: a.api, Key: a.APIKey.Value(), URLVariable: a.adapter.urlVariable, KeyVariable: a.adapter.keyVariable}
	}
	ran := box.Run(ctx, command)
	reply, err := a.adapter.read(bytes.TrimSpace(stdout.Bytes))
	result := Result{reply.result, max(reply.costUSD, 0)}
	switch {
	case stdout.Exceeded:
		return result, fmt.Errorf("the agent printed more than %d MiB", maxOutput>>20)
	case errors.Is(ran, tooSlow):
		return result, ran
	case ran != nil && (err == nil || errors.Is(err, errNoResult)):
		return result, fmt.Errorf("the agent ended with %w\n%s", ran, stderr)
	}
	return result, err
}

var errNoResult = errors.New("the agent's output does not end in a result")

func lastLine(output []byte) []byte { return output[bytes.LastIndexByte(output, '\n')+1:] }
