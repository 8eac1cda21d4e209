package plan_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"wavestack/internal/seeded"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// touches is the oracle for overlap: the files of a small repository that each entry stands for.
var touches = map[string]string{
	"api/user.go":                 "user",
	"./API/User.go":               "user",
	"api/order.go":                "order",
	"api/*.go":                    "user order",
	"api/":                        "user order schema",
	"api/v1":                      "schema",
	"api/v1/a.json":               "schema",
	"web/**/*.css":                "site theme",
	"web/site.css":                "site",
	"web/dark/":                   "theme",
	"web/package.json":            "manifest lock",
	"web/yarn.lock":               "lock",
	"{api/order.go,web/site.css}": "order site",
}

func overlap(a, b plan.Task) bool {
	for _, x := range a.Files {
		for _, y := range b.Files {
			if slices.ContainsFunc(strings.Fields(touches[x]), func(file string) bool { return strings.Contains(touches[y], file) }) {
				return true
			}
		}
	}
	return false
}

// drawPlan draws a forest with shuffled ids. Some of its dependencies may form a cycle.
func drawPlan(t *rapid.T) []plan.Task {
	ids := rapid.SliceOfNDistinct(rapid.IntRange(1, 30), 4, 12, rapid.ID).Draw(t, "ids")
	entries := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(touches))), 0, 2)
	tasks := make([]plan.Task, len(ids))
	for i, id := range ids {
		tasks[i] = plan.Task{ID: plan.ID(fmt.Sprint(id)), Title: "Build it", Files: entries.Draw(t, "files")}
		if i == 0 {
			continue
		}
		earlier := rapid.SampledFrom(tasks[:i])
		if rapid.IntRange(0, 3).Draw(t, "has a parent") == 3 {
			tasks[i].Parent = earlier.Draw(t, "parent").ID
		}
		if rapid.Bool().Draw(t, "depends") {
			tasks[i].DependsOn = []plan.ID{earlier.Draw(t, "dependency").ID}
		}
	}
	return tasks
}

// oracle answers questions about a plan by brute force.
type oracle []plan.Task

func (o oracle) within(task plan.Task, ancestor plan.ID) bool {
	return task.ID == ancestor || slices.ContainsFunc(o, func(p plan.Task) bool { return p.ID == task.Parent && o.within(p, ancestor) })
}

func (o oracle) leaves() []plan.Task {
	return slices.DeleteFunc(slices.Clone(o), func(task plan.Task) bool {
		return slices.ContainsFunc(o, func(child plan.Task) bool { return child.Parent == task.ID })
	})
}

func (o oracle) needs(leaf, other plan.Task) bool {
	return slices.ContainsFunc(o, func(holder plan.Task) bool {
		return o.within(leaf, holder.ID) && slices.ContainsFunc(holder.DependsOn, func(id plan.ID) bool { return o.within(other, id) })
	})
}

// hasCycle reports whether leaves remain once all that can be done is done.
func (o oracle) hasCycle() bool {
	left := o.leaves()
	for range o {
		before := slices.Clone(left)
		left = slices.DeleteFunc(left, func(leaf plan.Task) bool {
			return !slices.ContainsFunc(before, func(other plan.Task) bool { return o.needs(leaf, other) })
		})
	}
	return len(left) > 0
}

func drawSchedule(t *rapid.T) (oracle, []plan.Leaf) {
	tasks := rapid.Custom(drawPlan).Filter(func(tasks []plan.Task) bool { return !oracle(tasks).hasCycle() }).Draw(t, "plan")
	leaves, err := plan.Schedule(tasks)
	if err != nil {
		t.Fatal(err)
	}
	return tasks, leaves
}

func TestAPlanIsScheduledWholeUnlessItHasACycle(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		o := oracle(drawPlan(t))
		leaves, err := plan.Schedule(o)
		if (err != nil) != o.hasCycle() {
			t.Fatalf("Schedule fails with %v, but a cycle is %t", err, o.hasCycle())
		}
		if err == nil && len(leaves) != len(o.leaves()) {
			t.Fatalf("%d leaves were scheduled, want %d", len(leaves), len(o.leaves()))
		}
		for _, want := range o.leaves() {
			if err == nil && !slices.ContainsFunc(leaves, func(leaf plan.Leaf) bool { return leaf.ID == want.ID }) {
				t.Fatalf("task %s is in no wave", want.ID)
			}
		}
	})
}

func TestTheOrderOfTheInputChangesNothing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		tasks, want := drawSchedule(t)
		got, err := plan.Schedule(rapid.Permutation(tasks).Draw(t, "order"))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Fatalf("error %v, and leaves (-want +got):\n%s", err, diff)
		}
	})
}

func TestALeafComesAfterAllThatItOrItsAncestorsDependOn(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		o, leaves := drawSchedule(t)
		for _, leaf := range leaves {
			for _, other := range leaves {
				needs := o.needs(leaf.Task, other.Task)
				if needs != slices.Contains(leaf.Needs, other.ID) || needs && other.Wave >= leaf.Wave {
					t.Fatalf("that %+v needs %+v is %t", leaf, other, needs)
				}
			}
		}
	})
}

func TestNoTwoLeavesOfAWaveTouchTheSameFile(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		_, leaves := drawSchedule(t)
		for i, leaf := range leaves {
			for _, other := range leaves[:i] {
				if leaf.Wave == other.Wave && overlap(leaf.Task, other.Task) {
					t.Fatalf("%v and %v share wave %d", leaf.Files, other.Files, leaf.Wave)
				}
			}
		}
	})
}

func TestNoLeafCouldMoveToAnEarlierWave(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		o, leaves := drawSchedule(t)
		for _, leaf := range leaves {
			for wave := 1; wave < leaf.Wave; wave++ {
				if !slices.ContainsFunc(leaves, func(other plan.Leaf) bool {
					return other.Wave >= wave && o.needs(leaf.Task, other.Task) || other.Wave == wave && overlap(leaf.Task, other.Task)
				}) {
					t.Fatalf("%+v fits in wave %d", leaf, wave)
				}
			}
		}
	})
}

func TestAScoreFollowsItsFormula(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		criteria, files := rapid.IntRange(1, 8).Draw(t, "criteria"), rapid.IntRange(1, 12).Draw(t, "files")
		halves := 2 + 3*(criteria-1) + 2*(files-1)
		task := plan.Task{Criteria: make([]spec.CriterionID, criteria), Files: make([]string, files)}
		if want := min((halves+1)/2, 10); task.Score() != want {
			t.Fatalf("score = %d, want %d", task.Score(), want)
		}
	})
}
