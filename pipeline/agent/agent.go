// Package agent asks a coding agent one question, in a checkout, and checks its answer.
//
// A brief is a template in prompts/, filled in from the run. The answer is
// JSON that must fit the schema of a Go type. An adapter knows how one program
// takes the brief and gives the answer; nothing else differs between agents.
package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"slices"

	"wavestack/config"
)

// Agent is a program that is installed, and its settings.
type Agent struct {
	config.Agent
	// Name is its key under agents in the settings.
	Name    string
	adapter adapter
	api     *url.URL
	env     []string
}

// adapter is what differs between programs.
type adapter struct {
	prepare func(Call) launch
	listen  func(Call) listener
	// The program finds the model's proxy in these variables.
	urlVariable, keyVariable string
	// hidden are paths in the checkout from which the program loads code, whatever it is told.
	hidden []string
	// needsRipgrep is for a program that would download it, which the sandbox does not allow.
	needsRipgrep bool
	advice       string
}

// launch is how a program is started for one call.
type launch struct {
	// setup is shell code that runs first, for settings that a program takes only from a file.
	setup     string
	args, env []string
	stdin     string
}

// listener is given a program's standard output. It writes the call's log, and has the answer once the program has ended.
type listener interface {
	io.Writer
	answer() (answer, error)
}

type answer struct {
	result  json.RawMessage
	costUSD float64
}

var adapters = map[config.AgentKind]adapter{
	config.Claude: claudeCode, config.Codex: codex, config.Gemini: geminiCLI, config.OpenCode: openCode, config.Command: anyCommand,
}

// NewAll finds the program of each agent.
func NewAll(settings map[string]config.Agent) (map[string]*Agent, error) {
	agents := map[string]*Agent{}
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		var err error
		if agents[name], err = New(name, settings[name]); err != nil {
			return nil, err
		}
	}
	return agents, nil
}

// New finds the agent's program. The settings are those that config.Load has completed.
func New(name string, settings config.Agent) (*Agent, error) {
	a := &Agent{Agent: settings, Name: name, adapter: adapters[settings.Type]}
	if a.Subscribed() {
		a.adapter.keyVariable = config.SubscriptionVariable
	}
	command, needs, err := locate(a.Command)
	if err != nil {
		return nil, fmt.Errorf("%w: %scheck agents.%s.command", err, a.adapter.advice, name)
	}
	if a.adapter.needsRipgrep {
		ripgrep, err := findBeside(a.Command[0], "rg")
		if err != nil {
			return nil, fmt.Errorf("agents.%s searches with ripgrep, and rg is not on the PATH: install it (apt-get install ripgrep)", name)
		}
		needs, a.env = append(needs, ripgrep), []string{"RIPGREP=" + ripgrep}
	}
	for _, path := range a.Paths {
		if _, err := os.Stat(path); err != nil {
			return nil, fmt.Errorf("agents.%s.paths: %w", name, err)
		}
	}
	a.Command, a.Paths = command, slices.Concat(a.Paths, needs)
	if a.APIURL != "" {
		a.api, err = url.Parse(a.APIURL)
	}
	return a, err
}
