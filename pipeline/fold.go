package pipeline

import (
	"cmp"
	"fmt"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// fold takes a step's outcome into the run, and returns why it could not be used. Afterwards the step is not wanted again.
func fold(r *run.Run, step run.Step, o run.Outcome) (failure string) {
	if o.Failure == "" {
		if err := handlerOf(r, step).fold(r, step, o); err != nil {
			o.Failure = err.Error()
		}
	}
	course := r.CourseOf(step)
	if o.Failure != "" && course != nil && o.Work != nil && o.Work.Commit != "" {
		course.Previous = stack.Revision{Base: step.Base, Head: o.Work.Commit}
	}
	switch casting := r.Cast(step); {
	case o.Failure == "":
	case o.Excuse == run.ModelDown && casting.Reserve != "":
		r.FellBack = append(r.FellBack, step)
	case o.Excuse == run.ModelDown || o.Excuse == run.KeyRefused:
		r.Halt = &run.Park{Cause: run.NoModel, Detail: o.Failure}
	case o.Excuse == run.CallSpent:
		r.Halt = &run.Park{Cause: run.CallTooDear, Stage: step.Stage, Subject: fmt.Sprintf("$%.2f", o.CostUSD), Detail: o.Failure}
	case o.Excuse == run.CapSpent: // the sums themselves park the run
	case casting.Role == "":
		r.Fault = fmt.Sprintf("run the stage %s: %s", step.Stage, o.Failure)
	case course != nil:
		course.Results = append(course.Results, run.Result{Call: step.Call, Failure: o.Failure})
	default:
		r.Attempts(step).Fail(o.Failure)
	}
	return o.Failure
}

func foldResult(r *run.Run, step run.Step, o run.Outcome) error {
	course := r.CourseOf(step)
	course.Results = append(course.Results, run.Result{Call: step.Call, Document: o.Document, Findings: o.Findings, Points: o.Points})
	return nil
}

func foldGate(r *run.Run, step run.Step, o run.Outcome) error {
	switch step.Stage {
	case flow.TrunkGate:
		r.TrunkGate = o.Gate
	case flow.FinalGate:
		r.FinalGate = o.Gate
	default:
		if r.Gates == nil {
			r.Gates = map[git.ID]*run.Gate{}
		}
		r.Gates[git.ID(step.Subject)] = o.Gate
	}
	return nil
}

func foldWork(r *run.Run, step run.Step, o run.Outcome) error {
	course := r.CourseOf(step)
	if o.Work.Blocked != "" {
		course.Count(step.Stage)
		course.Blocked, course.Failure = o.Work.Blocked, "It reported that it was blocked: "+o.Work.Blocked
		if o.Work.Commit != "" {
			course.Previous = stack.Revision{Base: step.Base, Head: o.Work.Commit}
		}
		return nil
	}
	course.Take(o.Work)
	if r.Flow.Stage(step.Stage).Point == flow.EachTask {
		t := r.Task(plan.ID(step.Subject))
		t.BriefTokens = max(t.BriefTokens, o.BriefTokens)
		if owners := trespassed(r, t, o.Work.Granted); len(owners) > 0 {
			t.Count(step.Stage)
			r.Redo(t, owners...)
			t.Failure = fmt.Sprintf("It changed files of the tasks %v, whose work is now in the checkout.", owners)
			return nil
		}
	}
	o.Document = o.Work.Summary
	return foldResult(r, step, o)
}

// trespassed lists the siblings whose files a task has changed without seeing their work. It is done again after them.
func trespassed(r *run.Run, t *run.Task, granted []run.Grant) []plan.ID {
	return run.IDs(slices.DeleteFunc(r.TasksOf(t.Wave), func(sibling *run.Task) bool {
		return sibling == t || r.Sees(t, sibling) || r.Sees(sibling, t) ||
			!slices.ContainsFunc(granted, func(g run.Grant) bool { return plan.Covers(sibling.Files, g.Path) })
	}))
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
	r.Redo(t, earlier...)
	r.Fail(&t.Course, "The gate failed once this task was merged into its wave.\n\n"+o.Gate.Failed().String())
	wave.Restart(wave.Base)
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
