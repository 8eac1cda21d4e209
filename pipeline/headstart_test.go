package pipeline

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/store"
)

// rehearsal plays the waves of a random plan with the real conductor. In place of git, a commit is the set of work that it holds.
type rehearsal struct {
	*testing.T
	*rand.Rand
	run     *run.Run
	commits map[git.ID]map[plan.ID]git.ID
	// hidden names, for some tasks, one of an earlier wave that they need, though the plan does not say so.
	hidden map[plan.ID]plan.ID
	// mishaps is how many more tries and gates may fail by chance.
	mishaps int
}

func plannedRun(t *testing.T, tasks ...plan.Task) *run.Run {
	t.Helper()
	leaves, err := plan.Schedule(tasks)
	if err != nil {
		t.Fatal(err)
	}
	r := &run.Run{}
	if r.Flow, err = new(flow.Library).Flow("quick"); err != nil {
		t.Fatal(err)
	}
	r.Settings.HeadStart, r.Settings.Limits.ParallelTasks, r.Stack.Floor = true, 4, "trunk"
	for _, leaf := range leaves {
		task := &run.Task{Leaf: leaf, Ticket: 1}
		task.At, r.Tasks = r.Flow.Entry(flow.EachTask), append(r.Tasks, task)
	}
	return r
}

func newRehearsal(t *testing.T, seed uint64) *rehearsal {
	t.Helper()
	h := &rehearsal{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), commits: map[git.ID]map[plan.ID]git.ID{}, hidden: map[plan.ID]plan.ID{}}
	tasks := make([]plan.Task, 2+h.IntN(7))
	for i := range tasks {
		tasks[i] = plan.Task{ID: plan.ID(fmt.Sprint(i)), Title: "write", Files: []string{fmt.Sprint("file", h.IntN(6))}}
		if i > 0 && h.IntN(2) == 0 {
			tasks[i].DependsOn = []plan.ID{tasks[h.IntN(i)].ID}
		}
	}
	r := plannedRun(t, tasks...)
	for _, task := range r.Tasks {
		if other := r.Tasks[h.IntN(len(r.Tasks))]; other.Wave < task.Wave {
			h.hidden[task.ID] = other.ID
		}
	}
	h.run, r.PauseAfter, h.mishaps = r, h.IntN(3), h.IntN(2)*8
	return h
}

func (h *rehearsal) commit(base git.ID, work map[plan.ID]git.ID) git.ID {
	id := git.ID(fmt.Sprint("commit", len(h.commits)))
	h.commits[id] = work
	maps.Copy(work, h.commits[base])
	return id
}

func (h *rehearsal) merged(base git.ID, tasks []*run.Task) (merges []run.Merge, head git.ID) {
	for _, t := range tasks {
		base = h.commit(base, map[plan.ID]git.ID{t.ID: t.Work.Commit})
		merges = append(merges, run.Merge{Task: t.ID, Commit: base, Tree: base})
	}
	return merges, base
}

// do does the first chore, and stands in for those that need git or a whole run.
func (h *rehearsal) do(next agenda) {
	switch r, wave, what := h.run, h.run.CurrentWave(), next.chores[0]; what {
	case moveOn:
		r.MoveOn(next.ruled[0])
	case baseTasks:
		for _, t := range r.Tasks {
			if !r.Built(t) && canStart(r, t) {
				if _, t.Base = h.merged(wave.Base, r.Footing(t)); r.Early(t) {
					startEarly(t, wave.Base, r.Footing(t))
				}
			}
		}
	case mergeWave:
		tasks := r.InMergeOrder(run.IDs(r.TasksOf(wave.Number))...)
		for _, t := range tasks {
			h.checkBase(t)
		}
		wave.Merges, wave.Work.Commit = h.merged(wave.Base, tasks)
		wave.At, wave.Built = r.Flow.Entry(flow.EachWave), len(tasks) == 0
	case startWave:
		if wave == nil {
			r.Waves = append(r.Waves, &run.Wave{Number: len(r.Waves) + 1})
		}
		r.CurrentWave().Base = r.Stack.Tip()
	case stackWave:
		r.Stack.Floor, wave.Built = wave.Head(), true
	default:
		if err := localChores[what](&Session{State: &store.State{Run: r}}, h.Context()); err != nil {
			h.Fatal(err)
		}
	}
}

// checkBase holds what a task was built on against the waves below it, as they ended.
func (h *rehearsal) checkBase(t *run.Task) {
	for _, other := range h.run.Planned() {
		saw, stacked := h.commits[t.Base][other.ID], h.commits[h.run.Stack.Floor][other.ID]
		if other.Wave < t.Wave && saw != stacked && (saw != "" || slices.Contains(t.Needs, other.ID) || t.Files[0] == other.Files[0]) {
			h.Fatalf("task %s was built on %q of task %s, and the stack has %q", t.ID, saw, other.ID, stacked)
		}
	}
}

func (h *rehearsal) unlucky() bool {
	if h.mishaps == 0 || h.IntN(4) > 0 {
		return false
	}
	h.mishaps--
	return true
}

func (h *rehearsal) outcome(step run.Step) run.Outcome {
	r, red := h.run, &run.Gate{Checks: []run.Check{{Failure: "exit 1"}}}
	switch needed := r.Task(h.hidden[plan.ID(step.Subject)]); {
	case step.Stage == flow.Blame:
		merges := r.CurrentWave().Merges
		return run.Outcome{Gate: red, Culprit: merges[h.IntN(len(merges))].Task}
	case step.Stage == flow.Gate && h.unlucky():
		return run.Outcome{Gate: red}
	case step.Stage == flow.Gate:
		return run.Outcome{Gate: &run.Gate{}}
	case h.unlucky(), needed != nil && needed.Deferral == nil && h.commits[step.Base][needed.ID] == "":
		return run.Outcome{Failure: "it does not build"}
	}
	work := &run.Work{Commit: h.commit(step.Base, map[plan.ID]git.ID{})}
	if h.unlucky() {
		work.Granted = []run.Grant{{Path: fmt.Sprint("file", h.IntN(6))}}
	}
	return run.Outcome{Work: work}
}

func (h *rehearsal) play() {
	r, calm := h.run, h.mishaps == 0
	for range 500 {
		c := &conductor{Run: r}
		if c.wavesBuilt() {
			return
		}
		if len(c.chores) > 0 {
			h.do(c.agenda)
			continue
		}
		r.Parks, r.Running = c.parks, slices.Clone(c.steps)
		if r.PauseAfter > 0 && slices.ContainsFunc(r.Tasks, func(t *run.Task) bool { return t.Wave > r.PauseAfter && t.Base != "" }) {
			h.Fatal("a task began past the approved wave")
		}
		switch {
		case h.IntN(12) == 0:
			_ = r.Skip(r.Tasks[h.IntN(len(r.Tasks))].ID, run.Deferral{}) // it may be too late
		case len(c.parks) > 0 && calm:
			h.Fatalf("the run parked, as it would not have without head starts: %+v", c.parks)
		case len(c.steps) > 0:
			at := h.IntN(len(c.steps))
			r.Running = slices.Delete(r.Running, at, at+1)
			fold(r, c.steps[at], h.outcome(c.steps[at]))
		case len(c.parks) > 0:
			r.Resume()
		case c.phase == run.AwaitingApproval:
			r.PauseAfter = 0
		default:
			h.Fatal("the run hangs, with no step, chore or park")
		}
	}
	h.Fatal("the run goes round in a circle")
}

func TestHeadStartsEndInTheStackThatWavesWouldBuild(t *testing.T) {
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := newRehearsal(t, seed)
			h.play()
			want := map[plan.ID]git.ID{}
			for _, task := range h.run.Tasks {
				want[task.ID] = task.Work.Commit
			}
			if got := h.commits[h.run.Stack.Floor]; !maps.Equal(got, want) {
				t.Errorf("the stack holds %v, want %v", got, want)
			}
		})
	}
}

// earlyRun is in its first wave, and each of its two tasks owns a criterion.
func earlyRun(t *testing.T) (r *run.Run, first, early *run.Task) {
	t.Helper()
	r = plannedRun(t, plan.Task{ID: "1", Title: "write"}, plan.Task{ID: "2", Title: "use", DependsOn: []plan.ID{"1"}})
	r.Waves, r.Spec.Document.Criteria = []*run.Wave{{Number: 1}}, []spec.Criterion{{ID: "AC-1", Text: "one"}, {ID: "AC-2", Text: "two"}}
	for i, task := range r.Tasks {
		task.Owns = r.Criteria()[i : i+1]
	}
	return r, r.Tasks[0], r.Tasks[1]
}

func TestAHeadStartOnASkippedTaskIsTakenBackBeforeAWaveMovesOn(t *testing.T) {
	r, first, early := earlyRun(t)
	r.Waves[0].Base, first.At, early.At, early.Needs = "trunk", flow.Done, flow.Done, nil // as if they only shared a file
	startEarly(early, "trunk", []*run.Task{first})
	if err := r.Skip(first.ID, run.Deferral{}); err != nil {
		t.Fatal(err)
	}
	c := &conductor{Run: r}
	if c.wavesBuilt(); c.chores[0] != recallTasks {
		t.Errorf("the chores are %q", c.chores)
	}
}

func TestATaskWithAHeadStartMayMoveTheProofsOfEarlierWaves(t *testing.T) {
	r, first, early := earlyRun(t)
	for task, want := range map[*run.Task][]spec.Criterion{first: first.Owns, early: r.Criteria()} {
		if got := r.Claimable(run.Step{Stage: task.At, Subject: string(task.ID)}); !slices.Equal(got, want) {
			t.Errorf("task %s may name the proofs of %v, want %v", task.ID, got, want)
		}
	}
}

func TestAResumeDoesNotRuleOnANarrowingThatNobodyWasShown(t *testing.T) {
	r, first, early := earlyRun(t)
	for _, task := range r.Tasks {
		task.Work.Narrowed = []run.Narrowing{{Criterion: task.Owns[0]}}
	}
	r.Parks = []run.Park{{Cause: run.Narrowed}}
	r.Resume()
	if first.Failure == "" || early.Failure != "" || len(early.Work.Narrowed) != 1 {
		t.Errorf("the first task was told %q, and the early one %q with %v left", first.Failure, early.Failure, early.Work.Narrowed)
	}
}
