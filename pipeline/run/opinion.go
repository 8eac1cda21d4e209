package run

import (
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/spec"
)

// A verifier that is given more than oneBatch criteria rules on batchSize at a time.
const (
	oneBatch  = 10
	batchSize = 6
)

// Fulfilment is how far a verifier finds a criterion delivered.
type Fulfilment string

// The degrees.
const (
	Met       Fulfilment = "met"
	Unmet     Fulfilment = "unmet"
	MetInPart Fulfilment = "narrowed"
)

// Opinion is a verifier's word on one criterion.
type Opinion struct {
	Criterion spec.CriterionID `json:"criterion"`
	Verdict   Fulfilment       `json:"verdict" jsonschema:"narrowed means that the work delivers less than the criterion's words ask"`
	Path      string           `json:"file" jsonschema:"the path of the file that delivers the criterion, or in which it falls short"`
	Line      int              `json:"line" jsonschema:"the line in that file, counted from 1"`
	Reason    string           `json:"reason" jsonschema:"one sentence"`
	TestHolds *bool            `json:"test_holds,omitempty" jsonschema:"required where the brief asks you to rule on the test: whether it would fail if the behaviour were wrong"`
}

// Judgement is an opinion on a commit, with a digest of the files that it rests on.
type Judgement struct {
	Opinion
	Commit git.ID `json:"commit"`
	Cited  Digest `json:"cited,omitempty"`
}

// Keep records a judgement, in place of the last on its criterion.
func (v *Verifying) Keep(j Judgement) { put(&v.Judgements, j.Criterion, j) }

// RestsOnModel reports whether only a verifier can say that the demand is met.
func (r *Run) RestsOnModel(x *Exam, d Demand) bool {
	e := r.Evidence(x, d)
	return d.Showing == ByModel || (e != nil && e.Verdict == proof.Weak)
}

// Batches returns the demands on the finished stack, as the verifier's calls share them.
// A verifier that the flow did not ask for is called only if some criterion needs one.
func (r *Run) Batches(stage *flow.Stage) [][]Demand {
	switch x := r.ExamOf(&r.Verifying.Course); {
	case stage.Added && !slices.ContainsFunc(x.Demands, func(d Demand) bool { return r.RestsOnModel(x, d) }):
		return nil
	case len(x.Demands) <= oneBatch:
		return [][]Demand{x.Demands}
	default:
		return slices.Collect(slices.Chunk(x.Demands, batchSize))
	}
}

// Batch returns the demands for one of the verifier's calls.
func (r *Run) Batch(step Step) []Demand {
	if batches := r.Batches(r.Flow.Stage(step.Stage)); step.Item <= len(batches) { // a task may have been deferred since
		return batches[step.Item-1]
	}
	return nil
}

// Standing says what is known of a criterion.
type Standing string

// A criterion is met if it is Proved, StillPasses or is Judged so.
const (
	Proved      Standing = "proved"
	StillPasses Standing = "still passes"
	Judged      Standing = "judged by a model"
	Unverified  Standing = "not verified yet"
	NotMet      Standing = "not met"
	Deferred    Standing = "deferred"
	Waived      Standing = "narrowed"
)

// Entry is one criterion in a report. Its pointers are nil for what it does not have.
type Entry struct {
	spec.Criterion
	Standing  Standing
	Task      *Task
	Evidence  *proof.Evidence
	Judgement *Judgement
}

// Account says where each of the criteria stands in an exam.
func (r *Run) Account(x *Exam, criteria []spec.Criterion) []Entry {
	entries := make([]Entry, len(criteria))
	for i, c := range criteria {
		entry := Entry{Criterion: c, Task: r.Owner(c)}
		if at := slices.IndexFunc(x.Demands, func(d Demand) bool { return d.ID == c.ID }); at >= 0 {
			entry.Evidence = r.Evidence(x, x.Demands[at])
		}
		if j, ruled := r.Verifying.Judgements[c.ID]; ruled && r.Verifying.Done() {
			entry.Judgement = &j
		}
		entry.Standing = r.standing(entry)
		entries[i] = entry
	}
	return entries
}

func (r *Run) standing(entry Entry) Standing {
	switch e, j := entry.Evidence, entry.Judgement; {
	case entry.Task != nil && entry.Task.Deferral != nil:
		return Deferred
	case r.Waiver(entry.Criterion) != nil:
		return Waived
	case e != nil && !e.Verdict.Holds(), j != nil && j.Verdict != Met:
		return NotMet
	case e != nil && e.Verdict == proof.Proved:
		return Proved
	case e != nil && e.Verdict == proof.StillPasses:
		return StillPasses
	case j != nil && (e != nil || r.Showing(entry.Criterion) == ByModel):
		return Judged
	}
	return Unverified
}

// Export returns what it takes to repeat the proofs, each on the trunk or else on the highest layer that has run it.
func (r *Run) Export() proof.Export {
	exams := []*Exam{r.FinalExam()}
	for _, l := range slices.Backward(r.Stack.Layers) {
		if l.Proposed == l.Published {
			exams = append(exams, r.LayerExam(l))
		}
	}
	var evidence []proof.Evidence
	for _, x := range exams {
		for _, d := range x.Demands {
			e := r.Evidence(x, d)
			if e != nil && !slices.ContainsFunc(evidence, func(newer proof.Evidence) bool { return newer.Criterion == d.ID }) {
				e.Commit = x.Commit // it may have run on an unpublished commit with the same tree
				evidence = append(evidence, *e)
			}
		}
	}
	return proof.NewExport(r.Settings.Setup, r.Settings.Test, evidence)
}
