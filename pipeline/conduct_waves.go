package pipeline

import (
	"slices"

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
	unfiled := slices.ContainsFunc(c.Planned(), (*run.Task).Unfiled)
	if unfiled {
		c.do(fileTicket)
	}
	wave := c.CurrentWave()
	switch {
	case wave == nil && len(c.Waves) == c.LastWave():
		return true
	case wave == nil && len(c.Waves) == c.PauseAfter && c.PauseAfter > 0:
		c.phase = run.AwaitingApproval
	case wave == nil || wave.Base == "":
		if c.Stack.Tip() != "" && len(c.parks) == 0 {
			c.do(startWave)
		}
	case !c.tasksDone(wave):
	case wave.Merges == nil:
		c.do(mergeWave)
	case c.waveChecked(wave) && !unfiled: // the commit's message names the tickets
		c.do(stackWave)
	}
	return false
}

func (c *conductor) tasksDone(wave *run.Wave) bool {
	var ready []run.Step
	var failed, missing int
	busy := false
	tasks := c.TasksOf(wave.Number)
	for _, t := range tasks {
		if t.Done() {
			continue
		}
		switch missing++; {
		case t.Escalated():
			failed++
		case t.Stuck():
		case t.Base != "":
			busy = true
			ready = append(ready, c.follow(&t.Course, string(t.ID))...)
		case canStart(c.Run, t):
			busy = true
			c.do(baseTasks)
		}
	}
	if busy && failed < failuresThatStop {
		c.spend(ready...)
		return false
	}
	for _, t := range tasks {
		c.parkIfStuck(&t.Course, string(t.ID))
	}
	return missing == 0
}

// canStart reports whether a task lacks only its base: all the siblings that it starts from are done.
func canStart(r *run.Run, t *run.Task) bool {
	return t.Base == "" && !t.Stuck() &&
		!slices.ContainsFunc(r.InMergeOrder(t.After...), func(earlier *run.Task) bool { return !earlier.Done() })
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
