package web

import (
	"fmt"
	"slices"
	"strconv"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// section is a part of the timeline: the planning, a wave, or the stack. Bars holds the steps that belong to no one task.
type section struct {
	Title string
	Lanes []*lane
	Bars  []*bar
}

// lane is a task with its steps.
type lane struct {
	Task *run.Task
	Bars []*bar
}

// timeline sorts the steps, which come in the order in which they were wanted, under the plan's waves and tasks.
func timeline(r *run.Run, bars []*bar) []*section {
	planning, replaced, stack := &section{Title: "Planning"}, &section{Title: "Under an earlier plan"}, &section{Title: "The whole stack"}
	var waves []*section
	wave := func(number int) *section {
		for len(waves) < max(number, 1) {
			waves = append(waves, &section{Title: fmt.Sprint("Wave ", len(waves)+1)})
		}
		return waves[max(number, 1)-1]
	}
	lanes := map[plan.ID]*lane{}
	for _, t := range r.Planned() {
		in := wave(t.Wave)
		lanes[t.ID] = &lane{Task: t}
		in.Lanes = append(in.Lanes, lanes[t.ID])
	}
	current := planning
	for _, b := range bars {
		switch pointOf(r, b.Span) {
		case flow.Planning:
			current = planning
		case flow.EachTask:
			if l := lanes[plan.ID(b.Subject)]; l != nil {
				l.Bars, current = append(l.Bars, b), wave(l.Task.Wave)
				continue
			}
			current = replaced
		case flow.EachWave:
			number, _ := strconv.Atoi(b.Subject) // the conductor wrote it
			current = wave(number)
		case flow.FinishedStack:
			current = stack
		default: // a gate checks what came before it
		}
		current.Bars = append(current.Bars, b)
	}
	all := slices.Concat([]*section{planning, replaced}, waves, []*section{stack})
	return slices.DeleteFunc(all, func(s *section) bool { return len(s.Lanes)+len(s.Bars) == 0 })
}

// pointOf says where in a run a step belongs, or nothing if it can be anywhere.
func pointOf(r *run.Run, step run.Span) flow.Point {
	switch name, stage := step.Stage, r.Flow.Stage(step.Stage); {
	case stage != nil:
		return stage.Point
	case name == flow.Split, name == flow.TrunkGate:
		return flow.Planning
	case name == flow.Fix, name == flow.Resolve, name == flow.FinalGate, name == flow.Proofs && step.Subject == r.ExamOf(&r.Verifying.Course).Subject:
		return flow.FinishedStack
	}
	return ""
}
