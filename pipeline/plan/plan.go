// Package plan checks a list of tasks and orders it into waves.
//
// Tasks form a tree. Only the leaves are built: a leaf inherits its ancestors'
// dependencies, and depending on a parent means depending on all its leaves.
// A wave holds leaves whose dependencies are done and whose files are disjoint.
package plan

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"wavestack/pipeline/spec"
)

// ID names a task. A child's usually extends its parent's: 002.001.
type ID string

// Compare orders IDs as people count, so that 2 comes before 10.
func (id ID) Compare(other ID) int {
	a, b := string(id), string(other)
	for a != "" && b != "" {
		var x, y string
		x, a, _ = strings.Cut(a, ".")
		y, b, _ = strings.Cut(b, ".")
		x, y = strings.TrimLeft(x, "0"), strings.TrimLeft(y, "0")
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(id, other))
}

// Role names the kind of agent that does a piece of work.
type Role string

// Developer builds the tasks that name no role.
const Developer Role = "developer"

// Task is a piece of a plan, as a planner or a person writes it.
type Task struct {
	ID        ID                 `json:"id" yaml:"id" jsonschema:"001, 002 and so on; a part of 002 is 002.001"`
	Title     string             `json:"title" yaml:"title" jsonschema:"an imperative phrase of under 60 characters"`
	Intent    string             `json:"intent,omitempty" yaml:"intent" jsonschema:"what to build and why, with the names and signatures that other tasks rely on"`
	Parent    ID                 `json:"parent,omitempty" yaml:"parent"`
	Role      Role               `json:"role,omitempty" yaml:"role" jsonschema:"leave it out unless the brief lists other roles"`
	Hard      bool               `json:"hard,omitempty" yaml:"hard" jsonschema:"true if it needs the strongest model: subtle, not merely long"`
	Files     []string           `json:"files,omitempty" yaml:"files" jsonschema:"the paths, folders (ending in /) and globs that the task changes"`
	Criteria  []spec.CriterionID `json:"criteria,omitempty" yaml:"criteria" jsonschema:"the ids of the criteria that this task alone delivers"`
	DependsOn []ID               `json:"depends_on,omitempty" yaml:"depends_on"`
	Reading   []string           `json:"reading,omitempty" yaml:"reading" jsonschema:"files to read first"`
}

// MaxScore is the highest score at which a task is left whole.
const MaxScore = 7

// Score rates a task's size from 1 to 10.
func (t Task) Score() int {
	score := 1 + 1.5*float64(len(t.Criteria)-1) + float64(len(t.Files)-1)
	return min(max(int(math.Round(score)), 1), 10)
}

// TooBig reports whether the task should be split.
func (t Task) TooBig() bool { return t.Score() > MaxScore }

// Leaf is a task that one agent builds, placed in its wave.
type Leaf struct {
	Task
	// Needs holds the leaves that must be done first.
	Needs []ID `json:"needs,omitempty"`
	// Ancestors lists the tasks above the leaf, nearest first.
	Ancestors []ID `json:"ancestors,omitempty"`
	Wave      int  `json:"wave"`
}

// Size classes a plan by its number of leaves.
type Size string

// The sizes.
const (
	Quick    Size = "QUICK"
	Standard Size = "STANDARD"
	Deep     Size = "DEEP"
)

// SizeOf classes a plan with that many leaves.
func SizeOf(leaves int) Size {
	switch {
	case leaves <= 3:
		return Quick
	case leaves <= 15:
		return Standard
	default:
		return Deep
	}
}

// Schedule checks tasks and returns the leaves, by wave and then by ID. The
// order of tasks does not matter. An error lists every fault found, one a line.
func Schedule(tasks []Task) ([]Leaf, error) {
	tree, err := newTree(tasks)
	if err != nil {
		return nil, err
	}
	if err := tree.checkOwners(); err != nil {
		return nil, err
	}
	leaves, err := inDependencyOrder(tree.leaves())
	if err != nil {
		return nil, err
	}
	assignWaves(leaves)
	slices.SortFunc(leaves, func(a, b Leaf) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), a.ID.Compare(b.ID))
	})
	return leaves, nil
}
