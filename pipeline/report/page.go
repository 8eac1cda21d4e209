package report

import (
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

// View lends the views and the wording of the comments to a page that is not on the forge.
type View struct{ view }

// ViewOf returns the view of a run.
func ViewOf(r *run.Run) View { return View{view{Run: r}} }

// Headline says in Markdown where the run stands, and the way on.
func (v View) Headline() string { return render("headline", v.view) }

// Explanation is the Headline with all that a person needs in order to act: a park's details, or the spec's gaps.
func (v View) Explanation() string {
	if !v.Live() || (len(v.Parks) == 0 && v.Phase != run.Refused) {
		return v.Headline()
	}
	_, belowHeading, _ := strings.Cut(Call(v.Run, v.Parks), "\n")
	return belowHeading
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
