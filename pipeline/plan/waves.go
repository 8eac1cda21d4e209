package plan

import (
	"fmt"
	"slices"
	"strings"
)

// inDependencyOrder puts each leaf after those that it needs, and otherwise keeps their order.
func inDependencyOrder(leaves []Leaf) ([]Leaf, error) {
	byID := make(map[ID]Leaf, len(leaves))
	for _, leaf := range leaves {
		byID[leaf.ID] = leaf
	}
	var (
		ordered = make([]Leaf, 0, len(leaves))
		done    = map[ID]bool{} // present but false while on the trail
		trail   []string
		visit   func(ID) error
	)
	visit = func(id ID) error {
		if finished, seen := done[id]; finished {
			return nil
		} else if seen {
			cycle := slices.Concat(trail[slices.Index(trail, string(id)):], []string{string(id)})
			return fmt.Errorf("the dependencies form a cycle: %s", strings.Join(cycle, " → "))
		}
		done[id] = false
		trail = append(trail, string(id))
		for _, need := range byID[id].Needs {
			if err := visit(need); err != nil {
				return err
			}
		}
		trail = trail[:len(trail)-1]
		done[id] = true
		ordered = append(ordered, byID[id])
		return nil
	}
	for _, leaf := range leaves {
		if err := visit(leaf.ID); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// assignWaves puts each leaf in the first wave after its needs where its files are free.
func assignWaves(ordered []Leaf) {
	waveOf := make(map[ID]int, len(ordered))
	claims := map[int]*fileSet{}
	for i := range ordered {
		leaf := &ordered[i]
		leaf.Wave = 1
		for _, need := range leaf.Needs {
			leaf.Wave = max(leaf.Wave, waveOf[need]+1)
		}
		files := patternsOf(leaf.Files)
		for claims[leaf.Wave] != nil && slices.ContainsFunc(files, claims[leaf.Wave].overlaps) {
			leaf.Wave++
		}
		if claims[leaf.Wave] == nil {
			claims[leaf.Wave] = &fileSet{}
		}
		for _, file := range files {
			claims[leaf.Wave].add(file)
		}
		waveOf[leaf.ID] = leaf.Wave
	}
}

// fileSet is a tree of folders. A pattern hangs at the end of its literal
// part, so that a look-up meets only those above and below its own.
type fileSet struct {
	here     []pattern
	children map[string]*fileSet
}

func (s *fileSet) add(p pattern) {
	for _, name := range p.literalPart() {
		if s.children == nil {
			s.children = map[string]*fileSet{}
		}
		if s.children[name] == nil {
			s.children[name] = &fileSet{}
		}
		s = s.children[name]
	}
	s.here = append(s.here, p)
}

func (s *fileSet) overlaps(p pattern) bool {
	for _, name := range p.literalPart() {
		if slices.ContainsFunc(s.here, p.overlaps) {
			return true
		}
		if s = s.children[name]; s == nil {
			return false
		}
	}
	return s.anyBelow(p.overlaps)
}

func (s *fileSet) anyBelow(match func(pattern) bool) bool {
	if slices.ContainsFunc(s.here, match) {
		return true
	}
	for _, child := range s.children {
		if child.anyBelow(match) {
			return true
		}
	}
	return false
}
