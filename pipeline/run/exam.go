package run

import (
	"fmt"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/tamper"
	"wavestack/stack"
)

// Exam is what one commit must show once the repository's commands pass on it.
// It is worked out from the run's state, and what the bot observes for it is kept by tree.
type Exam struct {
	// Subject names the exam in its steps.
	Subject string
	// The Tampering is between Base and Commit.
	Base, Commit, Tree git.ID

	Demands   []Demand
	Rules     []rules.Command
	Wires     []rules.Wire
	Tampering []tamper.Item
}

func anyFix(*Fix) bool { return true }

// ExamOf returns the exam of a wave or of the finished stack. Other courses have none.
func (r *Run) ExamOf(c *Course) *Exam {
	var x *Exam
	switch wave := r.CurrentWave(); {
	case c == &r.Verifying.Course:
		x = r.wholeExam("the stack")
	case wave != nil && c == &wave.Course:
		x = r.wavesExam(fmt.Sprint("wave ", wave.Number), r.claims(wave.Number, anyFix), wave.Number)
	default:
		return nil
	}
	x.Base, x.Commit, x.Tree, x.Tampering = c.Base, c.Head(), c.GateKey(), c.Work.Tampering
	return x
}

// LayerExam asks of a layer what its waves made live, and of the top of a verified stack everything.
// A claim that was made higher up does not count, since its tests may not be there yet.
func (r *Run) LayerExam(l *stack.Layer) *Exam {
	subject, upTo := fmt.Sprint("layer ", l.Number), r.Stack.Layers[:slices.Index(r.Stack.Layers, l)+1]
	var x *Exam
	if r.Crowns(l) {
		x = r.wholeExam(subject)
	} else {
		var last int
		for _, layer := range upTo {
			last = slices.Max(append([]int{last}, layer.Waves...))
		}
		x = r.wavesExam(subject, r.claims(last, func(f *Fix) bool { return slices.Contains(upTo, r.Stack.Home(f.Layer)) }), l.Waves...)
	}
	x.Base, x.Commit, x.Tree = l.Proposed.Base, l.Proposed.Head, l.Tree
	for _, f := range r.Fixes {
		if f.Awaits(l) {
			x.Tampering = append(x.Tampering, f.Work.Tampering...)
		}
	}
	return x
}

// Crowns reports whether the layer is the top of a stack that has been verified.
func (r *Run) Crowns(l *stack.Layer) bool {
	return r.Verifying.Done() && r.Verifying.Work.Commit == "" && l == r.Stack.Layers[len(r.Stack.Layers)-1]
}

// FinalExam repeats the proofs on the trunk, so that the Resolution names a commit that every clone has.
func (r *Run) FinalExam() *Exam {
	return &Exam{Subject: "the trunk", Commit: r.Stack.Landing, Tree: r.Stack.Landing, Demands: r.wholeExam("").Demands}
}

// Exam returns the exam that a step's subject names, or nil if the run has moved on from it.
func (r *Run) Exam(subject string) *Exam {
	exams := []*Exam{r.FinalExam(), r.ExamOf(&r.Verifying.Course)}
	if wave := r.CurrentWave(); wave != nil {
		exams = append(exams, r.ExamOf(&wave.Course))
	}
	for _, l := range r.Stack.Open() {
		exams = append(exams, r.LayerExam(l))
	}
	if i := slices.IndexFunc(exams, func(x *Exam) bool { return x.Subject == subject && x.Commit != "" }); i >= 0 {
		return exams[i]
	}
	return nil
}

func (r *Run) wavesExam(subject string, claims []Claim, waves ...int) *Exam {
	return &Exam{Subject: subject, Demands: r.demands(r.liveIn(waves...), claims), Rules: r.Rules.EachWave, Wires: r.wires(r.TasksOf(waves...))}
}

func (r *Run) wholeExam(subject string) *Exam {
	return &Exam{
		Subject: subject, Demands: r.demands(r.LiveCriteria(), r.allClaims()),
		Rules: slices.Concat(r.Rules.EachWave, r.Rules.FinishedStack), Wires: r.wires(r.Tasks),
	}
}

// wires leaves out the link for a criterion that was given up.
func (r *Run) wires(tasks []*Task) []rules.Wire {
	var wires []rules.Wire
	for _, t := range tasks {
		for _, wire := range t.Wires {
			if c, _ := Find(t.Owns, wire.Criterion); r.Waiver(c) == nil {
				wires = append(wires, wire)
			}
		}
	}
	return wires
}
