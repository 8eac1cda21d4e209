package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"wavestack/pipeline/spec"
)

// CheckCoverage makes sure that the leaves own every required criterion, and
// none that is not among the known.
func CheckCoverage(leaves []Leaf, required, known []spec.CriterionID) error {
	var faults []error
	owned := map[spec.CriterionID]bool{}
	for _, leaf := range leaves {
		for _, id := range leaf.Criteria {
			owned[id] = true
			if !slices.Contains(known, id) {
				faults = append(faults, fmt.Errorf("task %s owns %q, which is not one of the criteria given", leaf.ID, id))
			}
		}
	}
	for _, id := range required {
		if !owned[id] {
			faults = append(faults, fmt.Errorf("criterion %s is owned by no leaf task", id))
		}
	}
	return errors.Join(faults...)
}

// Split returns tasks with parts put under the leaf whole. It fails unless the
// result is a valid plan in which the parts keep all of whole's criteria and files.
func Split(tasks []Task, whole Task, parts []Task) ([]Task, error) {
	if len(parts) < 2 {
		return nil, fmt.Errorf("splitting task %s takes at least two parts", whole.ID)
	}
	var (
		faults []error
		files  []string
		leaves []Leaf
	)
	tasks = slices.Clone(tasks)
	for _, part := range parts {
		if !strings.HasPrefix(string(part.ID), string(whole.ID)+".") {
			faults = append(faults, fmt.Errorf("the id %q must look like %s.001", part.ID, whole.ID))
		}
		part.Parent = whole.ID
		tasks = append(tasks, part)
		leaves = append(leaves, Leaf{Task: part})
		files = append(files, part.Files...)
	}
	kept := patternsOf(files)
	lost := func(p pattern) bool { return !slices.ContainsFunc(kept, p.overlaps) }
	for _, file := range whole.Files {
		if slices.ContainsFunc(parsePatterns(file), lost) {
			faults = append(faults, fmt.Errorf("no part of task %s has its file %q", whole.ID, file))
		}
	}
	if err := errors.Join(append(faults, CheckCoverage(leaves, whole.Criteria, whole.Criteria))...); err != nil {
		return nil, err
	}
	if _, err := Schedule(tasks); err != nil {
		return nil, err
	}
	return tasks, nil
}
