package pipeline

import (
	"cmp"
	"slices"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// failuresThatStop is how many failed tasks end a wave without waiting for the rest.
const failuresThatStop = 3

// tasksDone reports whether the wave can be merged. It parks the run once a task has failed and the others have ended.
func (c *conductor) tasksDone(wave *run.Wave) bool {
	tasks := c.TasksOf(wave.Number)
	busy := slices.ContainsFunc(tasks, func(t *run.Task) bool {
		return !t.Done() && !t.Stuck() && (t.Base != "" || canStart(c.Run, t))
	})
	if !busy || stopped(tasks) {
		for _, t := range tasks {
			c.parkIfStuck(&t.Course, string(t.ID))
		}
	}
	return !slices.ContainsFunc(tasks, func(t *run.Task) bool { return !t.Done() })
}

func stopped(tasks []*run.Task) bool {
	return len(slices.DeleteFunc(slices.Clone(tasks), func(t *run.Task) bool { return !t.Escalated() })) >= failuresThatStop
}

// workOnTasks is the scheduler: each task that has its base goes on, and each that could have one gets it.
func (c *conductor) workOnTasks() {
	if stopped(c.TasksOf(len(c.Waves))) {
		return
	}
	var ready []run.Step
	for _, t := range byUrgency(c.Run) {
		if t.Base != "" {
			ready = append(ready, c.follow(&t.Course, string(t.ID))...)
		} else if canStart(c.Run, t) {
			c.do(baseTasks)
		}
	}
	c.spend(ready...)
}

// canStart reports whether a task lacks only its base: it is its turn, and all that it starts from is done.
func canStart(r *run.Run, t *run.Task) bool {
	wave := r.CurrentWave()
	if wave == nil || wave.Base == "" || t.Base != "" || t.Stuck() {
		return false
	}
	// Once a task has failed, the run will park, and a head start would be spent in vain.
	if r.Early(t) && (!r.MayStartEarly(t) || slices.ContainsFunc(r.TasksOf(wave.Number), (*run.Task).Stuck)) {
		return false
	}
	return !slices.ContainsFunc(t.Needs, func(need plan.ID) bool { return !r.Task(need).Done() }) &&
		!slices.ContainsFunc(r.Footing(t), func(below *run.Task) bool { return !below.Done() || r.Undermined(below) })
}

// byUrgency lists the tasks that are still to be built, wave by wave. In each, the one with the most work behind it comes first.
func byUrgency(r *run.Run) []*run.Task {
	tasks := slices.DeleteFunc(slices.Clone(r.Tasks), r.Built)
	behind := map[plan.ID]int{}
	for _, t := range slices.Backward(tasks) {
		behind[t.ID] += t.Score()
		for _, need := range t.Needs {
			behind[need] = max(behind[need], behind[t.ID])
		}
	}
	slices.SortStableFunc(tasks, func(a, b *run.Task) int { return cmp.Or(a.Wave-b.Wave, behind[b.ID]-behind[a.ID]) })
	return tasks
}
