package pipeline

import (
	"slices"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

func (c *conductor) wavesBuilt() bool {
	c.phase = run.Building
	if slices.ContainsFunc(c.Tasks, func(t *run.Task) bool { return c.Undermined(t) || t.FailedEarly() }) {
		c.do(recallTasks) // before any wave moves on, and takes the old work for done
	}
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
	case !c.tasksDone(wave) || c.narrowed():
	case wave.Merges == nil:
		c.do(mergeWave)
	case c.waveChecked(wave) && !unfiled: // the commit's message names the tickets
		c.do(stackWave)
	}
	c.workOnTasks()
	return false
}

// closable lists the tasks whose tickets can be closed, blockers first.
func closable(r *run.Run) []*run.Task {
	if len(r.Stack.Layers) == 0 && r.Ending == "" { // if no task changes anything, all of them may be redone
		return nil
	}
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
