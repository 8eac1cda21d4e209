package config

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"wavestack/internal/textfile"
)

// RepositoryFile is read from a repository's default branch.
const RepositoryFile = ".wavestack.yaml"

// Repository is the content of RepositoryFile, over the server's defaults.
type Repository struct {
	// Commands that are left out are detected from the repository's files.
	Commands `yaml:",inline"`
	// Trunk is the branch that the stack is built on. The default is the repository's default branch.
	Trunk     string    `json:"trunk,omitempty" yaml:"trunk"`
	Readiness Readiness `json:"readiness" yaml:"readiness"`
	Restack   Restack   `json:"restack" yaml:"restack"`
	// Flow is a built-in flow, or one in .wavestack/flows. The default is standard.
	Flow string `json:"flow" yaml:"flow"`
	// Records has the top layer commit the spec, its trace and the plan's decision under docs/.
	Records bool `json:"records,omitempty" yaml:"records"`
	// Tag pushes a git tag on each release and milestone. The default is false.
	Tag bool `json:"tag,omitempty" yaml:"tag"`
	// SinglePR gives one pull request, with a commit for each wave.
	SinglePR bool `json:"single_pr,omitempty" yaml:"single_pr"`
	// HeadStart lets a task begin before its wave, once the tasks that it needs are done. The default is false,
	// since that can spend money on a run that then parks.
	HeadStart bool `json:"head_start,omitempty" yaml:"head_start"`
	// Title shapes commit subjects and pull request titles, from {type}, {description} and {issue}.
	Title  string `json:"title" yaml:"title"`
	Labels Labels `json:"labels" yaml:"labels"`
	Limits Limits `json:"limits" yaml:"limits"`
	Checks Checks `json:"checks,omitzero" yaml:"checks"`
}

// Commands are the shell commands that a gate runs, in this order.
type Commands struct {
	Setup string `json:"setup,omitempty" yaml:"setup"`
	Test  string `json:"test,omitempty" yaml:"test"`
	Lint  string `json:"lint,omitempty" yaml:"lint"`
}

// Readiness says how much a spec must spell out.
type Readiness string

// With Infer, what can be safely inferred passes. Strict demands it in the text.
const (
	Infer  Readiness = "infer"
	Strict Readiness = "strict"
)

// Restack says how a layer follows the one below.
type Restack string

// Rebase replays a layer's commits. Merge adds a merge commit, and so never force-pushes.
const (
	Rebase Restack = "rebase"
	Merge  Restack = "merge"
)

// Label is the name of an issue label.
type Label string

// Is compares labels as people do, without regard to letter case.
func (l Label) Is(name string) bool { return strings.EqualFold(string(l), name) }

// Labels renames the labels that the bot reads and sets. Each key is the default name.
type Labels struct {
	Ready     Label `json:"ready" yaml:"ready-for-agent"`
	NeedsInfo Label `json:"needs_info" yaml:"needs-info"`
	Waiting   Label `json:"waiting" yaml:"waiting"`
	Parked    Label `json:"parked" yaml:"ready-for-human"`
	Review    Label `json:"review" yaml:"review"`
	Ticket    Label `json:"ticket" yaml:"filed-by/agent"`
	Frozen    Label `json:"frozen" yaml:"frozen"`
	WontFix   Label `json:"wontfix" yaml:"wontfix"`
	Recurring Label `json:"recurring" yaml:"recurring"`
	P0        Label `json:"p0" yaml:"P0"`
	P1        Label `json:"p1" yaml:"P1"`
	P2        Label `json:"p2" yaml:"P2"`
	P3        Label `json:"p3" yaml:"P3"`
}

var defaultLabels = Labels{
	Ready: "ready-for-agent", NeedsInfo: "needs-info", Waiting: "waiting", Parked: "ready-for-human",
	Review: "review", Ticket: "filed-by/agent", Frozen: "frozen", WontFix: "wontfix", Recurring: "recurring",
	P0: "P0", P1: "P1", P2: "P2", P3: "P3",
}

func (l Labels) check() error {
	seen := map[string]bool{}
	for _, label := range []Label{
		l.Ready, l.NeedsInfo, l.Waiting, l.Parked, l.Review, l.Ticket, l.Frozen, l.WontFix, l.Recurring,
		l.P0, l.P1, l.P2, l.P3,
	} {
		name := strings.ToLower(strings.TrimSpace(string(label)))
		if name == "" || seen[name] {
			return fmt.Errorf("labels: the name %q is empty or used twice", label)
		}
		seen[name] = true
	}
	return nil
}

// Limits cap one run.
type Limits struct {
	// ParallelTasks is how many tasks of a wave run at once. The default is 5.
	ParallelTasks int `json:"parallel_tasks" yaml:"parallel_tasks"`
	// Tasks is the most leaf tasks, and so tickets, in a plan. The default is 50.
	Tasks int `json:"tasks" yaml:"tasks"`
	// SplitDepth is how many times a task that is too big is split. The default is 2.
	SplitDepth int `json:"split_depth" yaml:"split_depth"`
	// FixRounds is how many rounds of review feedback a layer gets between resumes. The default is 5.
	FixRounds int `json:"fix_rounds" yaml:"fix_rounds"`
	// AgentTimeout ends one agent call. The default is 30m.
	AgentTimeout time.Duration `json:"agent_timeout" yaml:"agent_timeout"`
	// CommandTimeout ends one set-up, test or lint command, which then fails. The default is 30m.
	CommandTimeout time.Duration `json:"command_timeout" yaml:"command_timeout"`
	// CallUSD is the budget that one agent call is given. The default is 5.
	CallUSD float64 `json:"call_usd" yaml:"call_usd"`
	// RunUSD parks a run that has spent as much. The default is 25.
	RunUSD float64 `json:"run_usd" yaml:"run_usd"`
	// DayUSD parks the runs of a repository that has spent as much since midnight, UTC. The default is 100.
	DayUSD float64 `json:"day_usd" yaml:"day_usd"`
	// CeilingUSD is how far a trusted user can raise one run's budget. The default is 100.
	CeilingUSD float64 `json:"ceiling_usd" yaml:"ceiling_usd"`
}

var defaultLimits = Limits{
	ParallelTasks: 5, Tasks: 50, SplitDepth: 2, FixRounds: 5,
	AgentTimeout: 30 * time.Minute, CommandTimeout: 30 * time.Minute, CallUSD: 5, RunUSD: 25, DayUSD: 100, CeilingUSD: 100,
}

func (l Limits) check() error {
	switch {
	case l.ParallelTasks < 1 || l.Tasks < 1 || l.FixRounds < 1:
		return errors.New("limits: parallel_tasks, tasks and fix_rounds must each be at least 1")
	case l.SplitDepth < 0:
		return errors.New("limits: split_depth cannot be negative")
	case l.AgentTimeout < time.Second || l.CommandTimeout < time.Second:
		return errors.New("limits: agent_timeout and command_timeout must each be at least 1s")
	case !(l.CallUSD > 0 && l.RunUSD > 0 && l.DayUSD > 0 && l.CeilingUSD > 0):
		return errors.New("limits: call_usd, run_usd, day_usd and ceiling_usd must each be above 0")
	}
	return nil
}

func (l Limits) checkWithin(server Limits) error {
	return cmp.Or(
		atMost("parallel_tasks", l.ParallelTasks, server.ParallelTasks),
		atMost("tasks", l.Tasks, server.Tasks),
		atMost("split_depth", l.SplitDepth, server.SplitDepth),
		atMost("fix_rounds", l.FixRounds, server.FixRounds),
		atMost("agent_timeout", l.AgentTimeout, server.AgentTimeout),
		atMost("command_timeout", l.CommandTimeout, server.CommandTimeout),
		atMost("call_usd", l.CallUSD, server.CallUSD),
		atMost("run_usd", l.RunUSD, server.RunUSD),
		atMost("day_usd", l.DayUSD, server.DayUSD),
		atMost("ceiling_usd", l.CeilingUSD, server.CeilingUSD),
	)
}

func atMost[T cmp.Ordered](key string, value, ceiling T) error {
	if value > ceiling {
		return fmt.Errorf("limits: %s is %v, above the server's %v: a repository can only lower a limit", key, value, ceiling)
	}
	return nil
}

// Repository reads a repository's settings from the content of its file, which may be empty.
// On an error it returns the defaults too, so that the bot can still report it.
func (s *Server) Repository(content []byte) (Repository, error) {
	defaults := Repository{
		Flow: "standard", Readiness: Infer, Restack: Rebase, Title: "{type}: {description}", Labels: s.Labels, Limits: s.Limits,
	}
	text, err := textfile.Decode(RepositoryFile, content)
	if err != nil {
		return defaults, err
	}
	r := defaults
	if err = textfile.DecodeYAML(text, &r); err == nil {
		err = cmp.Or(r.check(), r.Limits.checkWithin(s.Limits))
	}
	if err != nil {
		return defaults, fmt.Errorf("%s: %w", RepositoryFile, err)
	}
	r.Commands = Commands{strings.TrimSpace(r.Setup), strings.TrimSpace(r.Test), strings.TrimSpace(r.Lint)}
	return r, nil
}

func (r Repository) check() error {
	switch {
	case r.Readiness != Infer && r.Readiness != Strict:
		return fmt.Errorf("readiness is %q: use %s or %s", r.Readiness, Infer, Strict)
	case r.Restack != Rebase && r.Restack != Merge:
		return fmt.Errorf("restack is %q: use %s or %s", r.Restack, Rebase, Merge)
	case !strings.Contains(r.Title, "{description}"):
		return errors.New("title must hold {description}")
	}
	return cmp.Or(r.Labels.check(), r.Limits.check(), r.Checks.check())
}
