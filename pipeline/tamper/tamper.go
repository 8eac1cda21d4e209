// Package tamper finds the parts of a change that could turn a gate green
// without the work being done: an existing test that is deleted, skipped or
// changed, and a touched file that the gates run on.
//
// Tests are compared with no parser for their language. A file is cut into
// tokens, which forget its formatting, and its lines are nested by their
// indentation. Each old statement must then still be there, in the same test,
// and what is new must not keep it from running.
//
// An Item is a question for a reviewer and no accusation: a spec may well call for it.
package tamper

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"

	"wavestack/pipeline/proof"
)

// Kind says what was done.
type Kind string

// The kinds. GateFile is a file that decides what the gates run.
const (
	Deleted  Kind = "deleted"
	Skipped  Kind = "skipped"
	Changed  Kind = "changed"
	GateFile Kind = "gate-file"
)

// Item is one piece of tampering.
type Item struct {
	Path string `json:"path"`
	// Line counts from 1, in the old file if the Kind is Deleted and else in the new one.
	Line    int    `json:"line"`
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	// Version tells this change of the file from another, so that agreeing to one is not agreeing to all.
	Version string `json:"version,omitempty"`
}

func itemAt(file string, line int, kind Kind, message string) Item {
	return Item{Path: file, Line: line, Kind: kind, Message: message}
}

func deletedFile(edit Edit) []Item {
	return []Item{itemAt(edit.Path, 1, Deleted, "The test file was deleted.")}
}

// ByFile groups items that are sorted by path.
func ByFile(items []Item) (files [][]Item) {
	for i, item := range items {
		if i == 0 || item.Path != items[i-1].Path {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], item)
	}
	return files
}

// Edit is one changed file. A rename is two.
type Edit struct {
	Path           string
	Before, After  string
	Added, Deleted bool
}

// Base is the repository before the change.
type Base struct {
	Paths []string
	// Scripts are those of the Paths that the gates run.
	Scripts []string
}

// Matters reports whether Find needs to be given a change of this file.
func (b Base) Matters(file string) bool {
	return proof.IsTest(file) || path.Ext(file) == ".rs" || b.steersGates(file)
}

// Find lists the tampering in a change, by path and line.
func (b Base) Find(edits []Edit) []Item {
	var items []Item
	var tests []Edit
	for _, edit := range edits {
		switch {
		case b.steersGates(edit.Path):
			items = append(items, b.inGateFile(edit)...)
		case b.Matters(edit.Path):
			tests = append(tests, edit)
		}
	}
	items = append(items, b.inTests(tests)...)
	for _, edit := range edits {
		for i := range items {
			if items[i].Path == edit.Path {
				items[i].Version = fmt.Sprintf("%.10x", sha256.Sum256([]byte(edit.After)))
			}
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line)) })
	return slices.Compact(items)
}
