package config

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Tier says how capable a model a piece of work needs.
type Tier string

// The tiers.
const (
	Reasoning Tier = "reasoning"
	Execution Tier = "execution"
	Routine   Tier = "routine"
)

// Tiers lists them, from the most capable down.
var Tiers = []Tier{Reasoning, Execution, Routine}

// Models is the model for a tier, and the one that is tried when that is unavailable.
type Models struct {
	Preferred string `json:"preferred,omitempty" yaml:"preferred"`
	Fallback  string `json:"fallback,omitempty" yaml:"fallback"`
}

// AgentKind names an adapter.
type AgentKind string

// The adapters.
const (
	Claude  AgentKind = "claude"
	Command AgentKind = "command"
)

// Agent is a coding agent's program and its model.
type Agent struct {
	Type AgentKind `yaml:"type"`
	// Command is the program and its arguments. For Claude Code the default is claude.
	Command []string `yaml:"command"`
	// Paths are shown read-only to the agent, beside its program.
	Paths []string `yaml:"paths"`
	// Model is passed to the agent. For Claude Code the default is sonnet.
	Model  string          `yaml:"model"`
	Models map[Tier]Models `yaml:"models"`
	// APIURL is where the proxy sends the agent's model requests, with APIKey added.
	APIURL string `yaml:"api_url"`
	APIKey Secret `yaml:"api_key"`
}

// completeAgent checks only the agent in use, so that the others' keys need not be set.
func (s *Server) completeAgent() error {
	if len(s.Agents) == 0 {
		s.Agents = map[string]Agent{string(Claude): {}}
	}
	names := slices.Sorted(maps.Keys(s.Agents))
	if s.Agent == "" && len(names) == 1 {
		s.Agent = names[0]
	}
	a, known := s.Agents[s.Agent]
	if !known {
		return fmt.Errorf("agent is %q: it must be one of the agents, %s", s.Agent, strings.Join(names, " or "))
	}
	switch a.Type = cmp.Or(a.Type, AgentKind(s.Agent)); a.Type {
	case Claude:
		if len(a.Command) == 0 {
			a.Command = []string{"claude"}
		}
		if a.APIKey == (Secret{}) {
			a.APIKey.Env = "ANTHROPIC_API_KEY"
		}
		a.Model = cmp.Or(a.Model, "sonnet")
		a.APIURL = cmp.Or(a.APIURL, "https://api.anthropic.com")
	case Command:
		if len(a.Command) == 0 {
			return fmt.Errorf("agents.%s.command is empty: list the program and its arguments", s.Agent)
		}
	default:
		return fmt.Errorf("agents.%s.type must be %s or %s", s.Agent, Claude, Command)
	}
	a.Command[0] = s.resolveProgram(a.Command[0])
	for i, path := range a.Paths {
		a.Paths[i] = s.resolve(path)
	}
	if a.APIURL != "" || a.APIKey != (Secret{}) {
		if err := cmp.Or(checkURL("api_url", a.APIURL), a.APIKey.load("api_key", s)); err != nil {
			return fmt.Errorf("agents.%s.%w", s.Agent, err)
		}
	}
	s.Agents[s.Agent] = a
	return nil
}
