package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// fold takes a step's outcome into the run. Afterwards the step is not wanted again.
func fold(r *run.Run, step run.Step, o run.Outcome) {
	if o.Failure == "" {
		if err := stages[step.Stage].fold(r, step, o); err != nil {
			o.Failure = err.Error()
		}
	}
	if step.Stage == run.StageTask {
		t := r.Task(plan.ID(step.Subject))
		if t.Round++; o.Failure != "" && o.Work != nil {
			t.Previous = o.Work.Commit
		}
	}
	if o.Failure == "" {
		return
	}
	if attempts := r.Attempts(step); attempts != nil {
		attempts.Fail(o.Failure)
	} else {
		r.Fault = fmt.Sprintf("run the %s: %s", step.Stage, o.Failure)
	}
}

func foldGate(r *run.Run, step run.Step, o run.Outcome) error {
	switch step.Stage {
	case run.StageTrunkGate:
		r.TrunkGate = o.Gate
	case run.StageFinalGate:
		r.FinalGate = o.Gate
	default:
		if r.Gates == nil {
			r.Gates = map[git.ID]*run.Gate{}
		}
		r.Gates[git.ID(step.Subject)] = o.Gate
	}
	return nil
}

// foldTask accepts a task's work, unless it changed a sibling's files: then it is done again after that sibling.
func foldTask(r *run.Run, step run.Step, o run.Outcome) error {
	t := r.Task(plan.ID(step.Subject))
	if o.Work.Blocked != "" {
		t.Blocked, t.Previous = o.Work.Blocked, cmp.Or(o.Work.Commit, t.Previous)
		t.Failure = "It reported that it was blocked: " + o.Work.Blocked
		return nil
	}
	t.Work, t.Failure = o.Work, ""
	owners := slices.DeleteFunc(r.TasksOf(t.Wave), func(sibling *run.Task) bool {
		return sibling == t || r.Sees(t, sibling) || r.Sees(sibling, t) ||
			!slices.ContainsFunc(o.Work.Granted, func(g run.Grant) bool { return plan.Covers(sibling.Files, g.Path) })
	})
	if len(owners) > 0 {
		t.Redo(run.IDs(owners)...)
		t.Failure = fmt.Sprintf("It changed files of the tasks %v, whose work is now in the checkout.", run.IDs(owners))
	}
	return nil
}

// foldBlame hands the gate's output to the task that broke it, which starts again on top of those merged before it.
func foldBlame(r *run.Run, _ run.Step, o run.Outcome) error {
	wave, t := r.CurrentWave(), r.Task(o.Culprit)
	var earlier []plan.ID
	for _, merge := range wave.Merges {
		if merge.Task == t.ID {
			break
		}
		earlier = append(earlier, merge.Task)
	}
	t.Fail("The gate failed once this task was merged into its wave.\n\n" + o.Gate.Failed().String())
	t.Redo(earlier...)
	wave.Merges = nil
	return nil
}

func foldFix(r *run.Run, step run.Step, o run.Outcome) error {
	f := r.Fix(step.Subject)
	switch {
	case o.Work.Blocked != "":
		f.Failures, f.Failure = run.Tries, o.Work.Blocked
	case o.Work.Commit == "" && f.Kind == run.ForGate:
		return fmt.Errorf("the agent changed nothing, and the gate still fails\n\n%s", f.Points[0].Text)
	case o.Work.Commit == "":
		f.Work = o.Work
	default:
		f.Work = o.Work
		r.Stack.Add(r.Stack.Layer(f.Layer), fixTitle(r, f), stack.Change{Key: f.Key(), Commit: o.Work.Commit})
	}
	return nil
}

func foldResolve(r *run.Run, step run.Step, o run.Outcome) error {
	if o.Work.Blocked != "" {
		r.Resolving = run.Attempts{Failures: run.Tries, Failure: o.Work.Blocked}
		return nil
	}
	conflict := r.Stack.Conflict
	review := r.Review(conflict.Layer)
	review.Resolved = append(review.Resolved, run.Resolved{Files: conflict.Files, Summary: o.Work.Summary})
	r.Stack.Resolve(cmp.Or(o.Work.Commit, step.Base))
	r.Resolving = run.Attempts{}
	return nil
}
