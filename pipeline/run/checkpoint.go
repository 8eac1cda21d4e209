package run

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/stack"
)

// Checkpoint marks a point of a run on the forge. Once made, it never changes.
type Checkpoint struct {
	Name string `json:"name"`
	// Commit is one that the forge has already, so that a checkpoint publishes no code.
	Commit git.ID `json:"commit"`
	// Ends is the wave that the checkpoint completes, if any. Final is set on the release or the milestone.
	Ends  int  `json:"ends,omitempty"`
	Final bool `json:"final,omitempty"`

	At     time.Time `json:"at"`
	Note   string    `json:"note,omitempty"`
	Pushed bool      `json:"pushed,omitempty"`
}

// Shipment is the word for what a run has shipped.
func (r *Run) Shipment() string {
	if len(r.Deferred) > 0 {
		return "milestone"
	}
	return "release"
}

// RecordName sets the run's checkpoints apart from those of the other runs.
func (r *Run) RecordName() string {
	if r.Extension != nil {
		return r.Stack.Slug + "/" + r.Extension.ID
	}
	return r.Stack.Slug + "/" + string(r.ID)
}

// Key names the wave's change in the stack.
func (w *Wave) Key() stack.ChangeKey { return stack.ChangeKey(fmt.Sprint("wave-", w.Number)) }

// DueCheckpoints lists the points that the run has reached and not marked, in order. A wave ends when the forge has its work.
func (r *Run) DueCheckpoints() []Checkpoint {
	var due []Checkpoint
	reach := func(point Checkpoint) {
		point.Name = strings.ReplaceAll(point.Name, ".", "-") // git refuses some names with dots
		if !slices.ContainsFunc(slices.Concat(r.Checkpoints, due), func(made Checkpoint) bool { return made.Name == point.Name }) {
			due = append(due, point)
		}
	}
	tip := r.publishedTip()
	for _, wave := range r.Waves {
		phases := r.phasesOf(wave.Number)
		for _, phase := range phases {
			reach(Checkpoint{Name: fmt.Sprintf("phase-%s-start", phase), Commit: tip})
		}
		reach(Checkpoint{Name: fmt.Sprintf("wave-%d-start", wave.Number), Commit: tip})
		commit, shipped := r.Stack.Shipped[wave.Key()]
		if idle := wave.Built && wave.Merges == nil && len(r.Stack.Layers) > 0; !shipped && !idle {
			break
		}
		reach(Checkpoint{Name: fmt.Sprintf("wave-%d-end", wave.Number), Commit: cmp.Or(commit, tip), Ends: wave.Number})
		for _, phase := range phases {
			if !slices.ContainsFunc(r.Planned(), func(t *Task) bool { return t.Phase() == phase && (t.Wave > wave.Number || t.Deferral != nil) }) {
				reach(Checkpoint{Name: fmt.Sprintf("phase-%s-end", phase), Commit: cmp.Or(commit, tip)})
			}
		}
	}
	if r.Ending == Shipped {
		reach(Checkpoint{Name: r.Shipment(), Commit: r.Stack.Landing, Final: true})
	}
	return due
}

// UnpushedCheckpoints lists those that the forge lacks.
func (r *Run) UnpushedCheckpoints() []Checkpoint {
	return without(r.Checkpoints, func(point Checkpoint) bool { return point.Pushed })
}

func (r *Run) phasesOf(wave int) []plan.ID {
	var phases []plan.ID
	for _, t := range r.TasksOf(wave) {
		phases = append(phases, t.Phase())
	}
	return phases
}

func (r *Run) publishedTip() git.ID {
	for _, l := range slices.Backward(r.Stack.Open()) {
		if l.Published.Head != "" {
			return l.Published.Head
		}
	}
	return cmp.Or(r.Stack.Landing, r.Origin)
}
