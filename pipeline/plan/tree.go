package plan

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/pipeline/spec"
)

// MaxTasks is the most tasks that Schedule takes.
const MaxTasks = 20_000

// IDs appear in markers, graphs and environment variables, so they stay plain.
var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// tree is a plan whose parents and dependencies all exist.
type tree struct {
	tasks   []Task
	byID    map[ID]Task
	lineage map[ID][]ID // a task's ancestors, nearest first
	under   map[ID][]ID // the leaves below a parent
}

func newTree(tasks []Task) (*tree, error) {
	switch {
	case len(tasks) == 0:
		return nil, errors.New("the plan has no tasks")
	case len(tasks) > MaxTasks:
		return nil, fmt.Errorf("the plan has %d tasks, and the limit is %d", len(tasks), MaxTasks)
	}
	t := &tree{
		tasks:   slices.SortedStableFunc(slices.Values(tasks), func(a, b Task) int { return a.ID.Compare(b.ID) }),
		byID:    make(map[ID]Task, len(tasks)),
		lineage: map[ID][]ID{},
		under:   map[ID][]ID{},
	}
	var faults []error
	for _, task := range t.tasks {
		if _, taken := t.byID[task.ID]; taken {
			faults = append(faults, fmt.Errorf("two tasks have the id %q", task.ID))
		}
		t.byID[task.ID] = task
	}
	for _, task := range t.tasks {
		faults = append(faults, t.check(task)...)
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	return t, t.link()
}

func (t *tree) check(task Task) []error {
	if !validID.MatchString(string(task.ID)) {
		return []error{fmt.Errorf("the task id %q must be 1 to 64 letters, digits, dots and dashes", task.ID)}
	}
	var faults []error
	if strings.TrimSpace(task.Title) == "" {
		faults = append(faults, fmt.Errorf("task %s has no title", task.ID))
	}
	if _, known := t.byID[task.Parent]; task.Parent != "" && !known {
		faults = append(faults, fmt.Errorf("task %s has the unknown parent %q", task.ID, task.Parent))
	}
	for _, id := range task.DependsOn {
		if _, known := t.byID[id]; !known {
			faults = append(faults, fmt.Errorf("task %s depends on the unknown task %q", task.ID, id))
		}
	}
	for _, file := range slices.Concat(task.Files, task.Reading) {
		if err := checkPath(file); err != nil {
			faults = append(faults, fmt.Errorf("task %s: %w", task.ID, err))
		}
	}
	return faults
}

// link records each task's ancestors and each parent's leaves.
func (t *tree) link() error {
	const maxDepth = 16
	for _, task := range t.tasks {
		for id := task.Parent; id != ""; id = t.byID[id].Parent {
			if len(t.lineage[task.ID]) == maxDepth {
				return fmt.Errorf("the parents of task %s form a cycle, or nest more than %d deep", task.ID, maxDepth)
			}
			t.lineage[task.ID] = append(t.lineage[task.ID], id)
			t.under[id] = nil
		}
	}
	for _, task := range t.tasks {
		if t.isLeaf(task.ID) {
			for _, id := range t.lineage[task.ID] {
				t.under[id] = append(t.under[id], task.ID)
			}
		}
	}
	return nil
}

func (t *tree) isLeaf(id ID) bool {
	_, isParent := t.under[id]
	return !isParent
}

// checkOwners makes sure that each criterion named anywhere has exactly one leaf.
func (t *tree) checkOwners() error {
	var faults []error
	owner := map[spec.CriterionID]ID{}
	for _, task := range t.tasks {
		if !t.isLeaf(task.ID) {
			continue
		}
		for _, id := range task.Criteria {
			if other, taken := owner[id]; other == task.ID {
				faults = append(faults, fmt.Errorf("task %s lists criterion %s twice", task.ID, id))
			} else if taken {
				faults = append(faults, fmt.Errorf("criterion %s is owned twice, by tasks %s and %s", id, other, task.ID))
			}
			owner[id] = task.ID
		}
	}
	for _, task := range t.tasks {
		for _, id := range task.Criteria {
			if _, owned := owner[id]; !owned {
				faults = append(faults, fmt.Errorf("criterion %s of task %s is owned by no leaf task", id, task.ID))
			}
		}
	}
	return errors.Join(faults...)
}

// leaves returns the leaves in ID order, with their dependencies resolved to leaves.
func (t *tree) leaves() []Leaf {
	var leaves []Leaf
	for _, task := range t.tasks {
		if !t.isLeaf(task.ID) {
			continue
		}
		wanted := slices.Clone(task.DependsOn)
		for _, id := range t.lineage[task.ID] {
			wanted = append(wanted, t.byID[id].DependsOn...)
		}
		var needs []ID
		for _, id := range wanted {
			if t.isLeaf(id) {
				needs = append(needs, id)
			}
			needs = append(needs, t.under[id]...)
		}
		slices.SortFunc(needs, ID.Compare)
		leaves = append(leaves, Leaf{Task: task, Needs: slices.Compact(needs), Ancestors: t.lineage[task.ID]})
	}
	return leaves
}
