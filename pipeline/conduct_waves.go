package pipeline

import (
	"slices"
	"strconv"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// failuresThatStop is how many failed tasks end a wave without waiting for the rest.
const failuresThatStop = 3

func (c *conductor) wavesBuilt() bool {
	c.phase = run.Building
	if len(c.Obsolete) > 0 {
		c.do(closeObsolete)
	}
	unfiled := slices.ContainsFunc(c.Tasks, (*run.Task).Unfiled)
	if unfiled {
		c.do(fileTicket)
	}
	wave := c.CurrentWave()
	switch {
	case wave == nil && len(c.Waves) == c.LastWave():
		return true
	case wave == nil || wave.Base == "":
		if c.Stack.Tip() != "" && len(c.parks) == 0 {
			c.do(startWave)
		}
	case !c.tasksDone(wave):
	case wave.Merges == nil:
		c.do(mergeWave)
	default:
		whole := wave.Whole()
		switch gate := c.gate(whole.Commit, whole.Tree); {
		case gate == nil:
		case !gate.Passed():
			c.want(run.Step{Stage: run.StageBlame, Subject: strconv.Itoa(wave.Number), Base: whole.Commit, Input: c.commands()})
		case !unfiled: // the commit's message names the tickets
			c.do(stackWave)
		}
	}
	return false
}

func (c *conductor) tasksDone(wave *run.Wave) bool {
	var ready []run.Step
	var failed, missing int
	busy := false
	tasks := c.TasksOf(wave.Number)
	for _, t := range tasks {
		if t.Work != nil {
			continue
		}
		switch missing++; {
		case t.Spent():
			failed++
		case t.Blocked != "":
		case t.Base != "":
			busy = true
			ready = append(ready, run.Step{Stage: run.StageTask, Subject: string(t.ID), Round: t.Round + 1, Base: t.Base, Input: c.planVersion()})
		case canStart(c.Run, t):
			busy = true
			c.do(baseTasks)
		}
	}
	if busy && failed < failuresThatStop {
		for _, step := range c.runningFirst(ready)[:min(len(ready), c.Settings.Limits.ParallelTasks)] {
			c.spend(step)
		}
		return false
	}
	for _, t := range tasks {
		if t.Stuck() && t.Blocked != "" {
			c.park(run.TaskBlocked, string(t.ID), t.Blocked)
		} else if t.Stuck() {
			c.park(run.TaskFailed, string(t.ID), t.Failure)
		}
	}
	return missing == 0
}

// canStart reports whether a task lacks only its base: all the siblings that it starts from are done.
func canStart(r *run.Run, t *run.Task) bool {
	return t.Work == nil && t.Base == "" && !t.Stuck() &&
		!slices.ContainsFunc(r.InMergeOrder(t.After...), func(earlier *run.Task) bool { return earlier.Work == nil })
}

// closable lists the tasks whose tickets can be closed, blockers first.
func closable(r *run.Run) []*run.Task {
	var tasks []*run.Task
	blocks := func(id plan.ID) bool {
		need := r.Task(id)
		return !need.TicketClosed && !slices.Contains(tasks, need)
	}
	for _, t := range r.Tasks {
		if t.Ticket != 0 && !t.TicketClosed && r.Finished(t) && !slices.ContainsFunc(t.Needs, blocks) {
			tasks = append(tasks, t)
		}
	}
	return tasks
}
