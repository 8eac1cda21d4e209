// Package rules holds a project's own rules, as checks of a spec, a plan and a stack.
//
// Load reads a repository's rules from its trunk. They then judge a spec before
// the plan, judge the plan, and name commands for the caller to run. Each check
// gives a Result of one shape, and none where the repository has not asked for it.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/textfile"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// Check names a rule.
type Check string

// The checks. The last two are always on, and judged from a run's state, outside this package.
const (
	Invariants   Check = "invariants"
	Design       Check = "design"
	LayerImpact  Check = "layer impact"
	Baseline     Check = "baseline"
	Wiring       Check = "wiring"
	Journeys     Check = "journeys"
	SpecCoupling Check = "spec coupling"
	ReviewGate   Check = "review gate"
)

// Status says what follows from a check.
type Status string

// The statuses.
const (
	Pass  Status = "pass"
	Warn  Status = "warn"
	Block Status = "block"
)

// Result is what one check found. The Reason may quote the spec and the repository's files.
type Result struct {
	Check  Check  `json:"check"`
	Status Status `json:"status"`
	Reason string `json:"reason"`
}

func (r Result) String() string { return fmt.Sprintf("The %s check: %s", r.Check, r.Reason) }

func (c Check) says(status Status, format string, args ...any) []Result {
	return []Result{{c, status, fmt.Sprintf(format, args...)}}
}

func unmet(demand config.Demand) Status {
	if demand.Blocks() {
		return Block
	}
	return Warn
}

// Blocking returns the results that stop a run.
func Blocking(results []Result) []Result {
	return slices.DeleteFunc(slices.Clone(results), func(r Result) bool { return r.Status != Block })
}

// Files are those of one commit, as a *git.Snapshot gives them.
type Files interface {
	Paths() []string
	ReadFile(path string) ([]byte, error)
}

// Rules are what a repository asks of one spec.
type Rules struct {
	checks config.Checks
	paths  []string
	spec   string

	designs                      []document
	invariants, layers, baseline document
}

// document is a file that a check reads. Its path is empty if there is none.
type document struct {
	path, text string
	// fault says why the file is no text.
	fault error
}

// Load reads all that the rules need from the trunk. A file that is malformed is a Result later, and no error.
func Load(checks config.Checks, trunk Files, specText string) (*Rules, error) {
	r := &Rules{checks: checks, paths: trunk.Paths(), spec: withoutAsides(specText)}
	var failures []error
	read := func(names ...string) document {
		i := slices.IndexFunc(r.paths, func(file string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, file) })
		})
		if i < 0 {
			return document{}
		}
		content, err := trunk.ReadFile(r.paths[i])
		if err != nil {
			failures = append(failures, fmt.Errorf("read %s: %w", r.paths[i], err))
		}
		text, fault := textfile.Decode(r.paths[i], content)
		return document{r.paths[i], strings.ReplaceAll(text, "\r\n", "\n"), fault}
	}
	r.invariants = read("INVARIANTS.md")
	r.layers = read(".wavestack/layers.yaml", ".wavestack/layers.yml")
	r.baseline = read(".wavestack/baseline.yaml", ".wavestack/baseline.yml")
	for _, file := range r.designPaths() {
		r.designs = append(r.designs, read(file))
	}
	return r, errors.Join(failures...)
}

// BeforePlan judges the spec, and the files of rules themselves, before anything is spent on a plan.
func (r *Rules) BeforePlan() []Result {
	_, baseline := r.readBaseline()
	_, invariants := r.readInvariants()
	return slices.Concat(invariants, baseline, r.journeys())
}

// AfterPlan judges a plan's leaf tasks. The answers are what trusted people have said
// to the rules' questions. Each Wire's Parent must join the files of its task.
func (r *Rules) AfterPlan(tasks []plan.Task, criteria []spec.Criterion, answers string) ([]Result, []Wire) {
	wiring, wires := r.wiring(tasks, criteria, answers)
	return slices.Concat(r.design(tasks), r.layerImpact(tasks), wiring), wires
}

// WaveCommands must pass on each wave.
func (r *Rules) WaveCommands() []Command {
	commands, _ := r.readBaseline()
	return commands
}

// StackCommands must pass on the finished stack.
func (r *Rules) StackCommands() []Command {
	commands, _ := r.readInvariants()
	return commands
}
