package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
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
	Claude   AgentKind = "claude"
	Codex    AgentKind = "codex"
	Gemini   AgentKind = "gemini"
	OpenCode AgentKind = "opencode"
	Command  AgentKind = "command"
)

// Agent is a coding agent's program and its models.
type Agent struct {
	// Type is by default the agent's name.
	Type AgentKind `yaml:"type"`
	// Command is the program and its arguments. For a known CLI the default is its usual name.
	Command []string `yaml:"command"`
	// Paths are shown read-only to the agent, beside its program.
	Paths []string `yaml:"paths"`
	// Model stands for each tier that names no preferred model.
	Model string `yaml:"model"`
	// Models has each tier's models, and every tier once the settings are loaded. A fallback may be empty.
	Models map[Tier]Models `yaml:"models"`
	// APIURL is where the proxy sends the agent's model requests, with APIKey added.
	APIURL string `yaml:"api_url"`
	APIKey Secret `yaml:"api_key"`
	// Prices, by the name that the API knows a model by, come before the built-in ones.
	Prices map[string]Price `yaml:"prices"`
	// TokenCap ends a call on a model with no price, which no budget can. The default is 2000000.
	TokenCap int64 `yaml:"token_cap"`
	// StallTimeout ends a call with no output and no model traffic. The default, 15m,
	// must outlast the slowest command that an agent waits for.
	StallTimeout time.Duration `yaml:"stall_timeout"`
}

// Price is in US dollars for a million tokens. A price of the cache that is left out is that of Input.
type Price struct {
	Input      float64 `yaml:"input"`
	Output     float64 `yaml:"output"`
	CacheRead  float64 `yaml:"cache_read"`
	CacheWrite float64 `yaml:"cache_write"`
}

// SubscriptionVariable is where Claude Code takes the token that `claude setup-token` prints.
const SubscriptionVariable = "CLAUDE_CODE_OAUTH_TOKEN"

// Subscribed reports whether APIKey is the token of a Claude subscription, which is sent in another way than a key.
func (a Agent) Subscribed() bool {
	return a.Type == Claude && (a.APIKey.Env == SubscriptionVariable || strings.HasPrefix(a.APIKey.Value(), "sk-ant-oat"))
}

// vendor holds the defaults of an adapter.
type vendor struct {
	apiURL, keyVariable string
	models              map[Tier]Models
}

// vendors names only models with a built-in price, so that budgets hold.
var vendors = map[AgentKind]vendor{
	Claude: {"https://api.anthropic.com", "ANTHROPIC_API_KEY", map[Tier]Models{
		Reasoning: {"opus", "sonnet"},
		Execution: {"sonnet", "haiku"},
		Routine:   {"haiku", "sonnet"},
	}},
	Codex: {"https://api.openai.com/v1", "OPENAI_API_KEY", map[Tier]Models{
		Reasoning: {"gpt-6-astra", "gpt-6.1-sol"},
		Execution: {"gpt-6.1-sol", "gpt-6.1-terra"},
		Routine:   {"gpt-6-luna", "gpt-6.1-terra"},
	}},
	Gemini: {"https://generativelanguage.googleapis.com", "GEMINI_API_KEY", map[Tier]Models{
		Reasoning: {"gemini-2.5-pro", "gemini-3.8-flash"},
		Execution: {"gemini-3.8-flash", "gemini-2.5-pro"},
		Routine:   {"gemini-3.5-flash-lite", "gemini-3.8-flash"},
	}},
	OpenCode: {},
	Command:  {},
}

// KeyVariable names the environment variable that holds the key of a vendor's CLI by default.
func (k AgentKind) KeyVariable() string {
	usual := vendors[k].keyVariable
	if k == Claude && os.Getenv(usual) == "" && os.Getenv(SubscriptionVariable) != "" {
		return SubscriptionVariable
	}
	return usual
}

// CompleteAgents checks every agent, and fills in its defaults.
func (s *Server) CompleteAgents() error {
	if s.Role == Receive { // it runs no agent, and so needs no model's key
		return nil
	}
	if len(s.Agents) == 0 {
		s.Agents = map[string]Agent{string(Claude): {}}
	}
	names := slices.Sorted(maps.Keys(s.Agents))
	if s.Agent == "" && len(names) == 1 {
		s.Agent = names[0]
	}
	if !slices.Contains(names, s.Agent) {
		return fmt.Errorf("agent is %q: it must be one of the agents, %s", s.Agent, strings.Join(names, " or "))
	}
	for _, name := range names {
		a := s.Agents[name]
		a.Type = cmp.Or(a.Type, AgentKind(name))
		defaults, known := vendors[a.Type]
		if !known {
			return fmt.Errorf("agents.%s.type must be %s, %s, %s, %s or %s", name, Claude, Codex, Gemini, OpenCode, Command)
		}
		if err := cmp.Or(a.completeProgram(s), a.completeModels(defaults), a.completeAPI(defaults), a.completeCaps()); err != nil {
			return fmt.Errorf("agents.%s.%w", name, err)
		}
		s.Agents[name] = a
	}
	return nil
}

func (a *Agent) completeProgram(s *Server) error {
	if len(a.Command) == 0 {
		if a.Type == Command {
			return errors.New("command is empty: list the program and its arguments")
		}
		a.Command = []string{string(a.Type)}
	}
	a.Command[0] = s.resolveProgram(a.Command[0])
	for i, path := range a.Paths {
		a.Paths[i] = s.resolve(path)
	}
	return nil
}

// completeModels pairs no default fallback with a model of the user's choice, whose API may not have it.
func (a *Agent) completeModels(defaults vendor) error {
	for tier := range a.Models {
		if !slices.Contains(Tiers, tier) {
			return fmt.Errorf("models has the tier %q: use %s, %s or %s", tier, Reasoning, Execution, Routine)
		}
	}
	filled := map[Tier]Models{}
	for _, tier := range Tiers {
		m, usual := a.Models[tier], defaults.models[tier]
		if m.Preferred = cmp.Or(m.Preferred, a.Model); m.Preferred == "" {
			m = Models{usual.Preferred, cmp.Or(m.Fallback, usual.Fallback)}
		}
		if a.Type == OpenCode && (!strings.Contains(m.Preferred, "/") || (m.Fallback != "" && !strings.Contains(m.Fallback, "/"))) {
			return fmt.Errorf("models.%s needs models of the form provider/model: set them there, or one for all tiers in model", tier)
		}
		filled[tier] = m
	}
	a.Models = filled
	return nil
}

func (a *Agent) completeAPI(defaults vendor) error {
	if a.APIKey == (Secret{}) {
		a.APIKey.Env = a.Type.KeyVariable()
	}
	a.APIURL = strings.TrimRight(cmp.Or(a.APIURL, defaults.apiURL), "/")
	if !a.callsModels() {
		return nil
	}
	return CheckURL("api_url", a.APIURL)
}

func (a Agent) callsModels() bool { return a.Type != Command || a.APIURL != "" || a.APIKey.named() }

// ReadKey reads the key of an agent that CompleteAgents has completed, if it needs one.
func (s *Server) ReadKey(name string) error {
	a := s.Agents[name]
	if s.Role == Receive || !a.callsModels() {
		return nil
	}
	err := a.APIKey.load("agents."+name+".api_key", s)
	s.Agents[name] = a
	return err
}

func (a *Agent) completeCaps() error {
	a.TokenCap, a.StallTimeout = cmp.Or(a.TokenCap, 2_000_000), cmp.Or(a.StallTimeout, 15*time.Minute)
	switch {
	case a.TokenCap < 0:
		return errors.New("token_cap must be above 0")
	case a.StallTimeout < time.Second:
		return errors.New("stall_timeout must be at least 1s")
	}
	for model, p := range a.Prices {
		// Written so that it also catches NaN. A price of 0 would lift every cap.
		if sound := p.Input > 0 && p.Output > 0 && p.CacheRead >= 0 && p.CacheWrite >= 0; !sound {
			return fmt.Errorf("prices.%s needs an input and an output above 0, and nothing below 0", model)
		}
	}
	return nil
}
