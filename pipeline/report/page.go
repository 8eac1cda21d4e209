package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// View lends the views and the wording of the comments to a page that is not on the forge.
type View struct{ view }

// ViewOf returns the view of a run.
func ViewOf(r *run.Run) View { return View{view{Run: r}} }

// Explanation is the Headline with all that a person needs in order to act: a park's details, or the spec's gaps.
func (v View) Explanation() string {
	if !v.Live() || (len(v.Parks) == 0 && v.Phase != run.Refused) {
		return Headline(v.Run)
	}
	_, belowHeading, _ := strings.Cut(Call(v.Run, v.Parks), "\n")
	return belowHeading
}

// LayerState says where a layer stands.
func (v View) LayerState(l *stack.Layer) State {
	if l.Pull.Number == 0 {
		return cmp.Or(v.FateOf(l), "not pushed yet")
	}
	return cmp.Or(v.FateOf(l), LayerOpen)
}

// Artifact is a text that a stage produced for later ones. Of names the work that it is about.
type Artifact struct {
	Name     flow.Artifact
	Of, Text string
}

// Artifacts lists each as it is now.
func (v View) Artifacts() []Artifact {
	var all []Artifact
	add := func(point flow.Point, subject string) {
		texts := v.Course(point, subject).Artifacts
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if texts[name] != "" {
				all = append(all, Artifact{name, where(point, subject), texts[name]})
			}
		}
	}
	add(flow.Planning, "")
	for _, t := range v.Planned() {
		add(flow.EachTask, string(t.ID))
	}
	for _, wave := range v.Waves {
		add(flow.EachWave, strconv.Itoa(wave.Number))
	}
	add(flow.FinishedStack, "")
	return all
}

// Proof is where a criterion stands. Commit is the one at which its evidence was seen.
type Proof struct {
	run.Entry
	Commit git.ID
}

// Proofs gives each criterion with its latest evidence: on the trunk, or else in the highest layer that has any.
func (v View) Proofs() []Proof {
	var exams []*run.Exam
	for _, l := range v.Stack.Layers {
		exams = append(exams, v.LayerExam(l))
	}
	criteria := v.Criteria()
	proofs := make([]Proof, len(criteria))
	for _, x := range append(exams, v.FinalExam()) {
		for i, entry := range v.Account(x, criteria) {
			if entry.Evidence != nil || proofs[i].Evidence == nil {
				proofs[i] = Proof{entry, x.Commit}
			}
		}
	}
	return proofs
}
