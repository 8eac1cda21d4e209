package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestack/internal/textfile"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// tasksOf reads a YAML list of tasks, and gives each a title.
func tasksOf(t *testing.T, list string) []plan.Task {
	t.Helper()
	var tasks []plan.Task
	if err := textfile.DecodeYAML("["+list+"]", &tasks); err != nil {
		t.Fatal(err)
	}
	for i := range tasks {
		tasks[i].Title = "Build it"
	}
	return tasks
}

// wavesOf draws a schedule as "1 2 | 3".
func wavesOf(t *testing.T, tasks []plan.Task) string {
	t.Helper()
	leaves, err := plan.Schedule(tasks)
	if err != nil {
		t.Fatal(err)
	}
	var words []string
	for i, leaf := range leaves {
		if i > 0 && leaf.Wave != leaves[i-1].Wave {
			words = append(words, "|")
		}
		words = append(words, string(leaf.ID))
	}
	return strings.Join(words, " ")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || err.Error() != want {
		t.Errorf("got  %v\nwant %s", err, want)
	}
}

func TestTasksGoInTheEarliestWaveThatTheyCan(t *testing.T) {
	for _, c := range []struct{ name, tasks, want string }{
		{"ids count as numbers", "{id: 10}, {id: 9}, {id: 002}, {id: 1.10}, {id: 1.9}", "1.9 1.10 002 9 10"},
		{"a diamond", "{id: 1}, {id: 2, depends_on: [1]}, {id: 3, depends_on: [1]}, {id: 4, depends_on: [2, 3]}", "1 | 2 3 | 4"},
		{"a dependency with a later id", "{id: 1, depends_on: [2]}, {id: 2}", "2 | 1"},
		{"a shared file", "{id: 2, files: [a]}, {id: 1, files: [a]}, {id: 3, files: [b]}", "1 3 | 2"},
		{"a file that is free before its other user", "{id: 1}, {id: 2, depends_on: [1], files: [a]}, {id: 3, files: [a]}", "1 3 | 2"},
		{"a file that is only read", "{id: 1, files: [a]}, {id: 2, reading: [a]}", "1 2"},
		{"a grandparent's dependency", "{id: 1}, {id: 2, depends_on: [1]}, {id: 2.1, parent: 2}, {id: 2.1.1, parent: 2.1}", "1 | 2.1.1"},
		{"a dependency on a parent", "{id: 1}, {id: 1.1, parent: 1}, {id: 1.2, parent: 1, depends_on: [1.1]}, {id: 2, depends_on: [1]}", "1.1 | 1.2 | 2"},
		{"independent phases", "{id: 1}, {id: 1.1, parent: 1}, {id: 2}, {id: 2.1, parent: 2}", "1.1 2.1"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := wavesOf(t, tasksOf(t, c.tasks)); got != c.want {
				t.Errorf("waves = %s, want %s", got, c.want)
			}
		})
	}
}

func TestAnInvalidPlanIsRefusedWithItsFaults(t *testing.T) {
	for tasks, want := range map[string]string{
		"":                            "the plan has no tasks",
		"{id: 1}, {id: 1}":            `two tasks have the id "1"`,
		"{id: a b}":                   `the task id "a b" must be 1 to 64 letters, digits, dots and dashes`,
		"{id: 1, files: [/etc/a]}":    `task 1: the path "/etc/a" leaves the repository`,
		"{id: 1, reading: [a/../..]}": `task 1: the path "a/../.." leaves the repository`,
		"{id: 1, files: ['']}":        `task 1: the path "" is empty`,
		"{id: 1, files: ['a[']}":      `task 1: the glob "a[" is malformed`,

		"{id: 1, parent: 8, depends_on: [9]}":                "task 1 has the unknown parent \"8\"\ntask 1 depends on the unknown task \"9\"",
		"{id: 1, parent: 2}, {id: 2, parent: 1}":             "the parents of task 1 form a cycle, or nest more than 16 deep",
		"{id: 1, depends_on: [2]}, {id: 2, depends_on: [1]}": "the dependencies form a cycle: 1 → 2 → 1",
		"{id: 1}, {id: 1.1, parent: 1, depends_on: [1]}":     "the dependencies form a cycle: 1.1 → 1.1",

		"{id: 1, criteria: [AC-1, AC-1]}":                      "task 1 lists criterion AC-1 twice",
		"{id: 1, criteria: [AC-1]}, {id: 2, criteria: [AC-1]}": "criterion AC-1 is owned twice, by tasks 1 and 2",
		"{id: 1, criteria: [AC-1]}, {id: 1.1, parent: 1}":      "criterion AC-1 of task 1 is owned by no leaf task",
	} {
		_, err := plan.Schedule(tasksOf(t, tasks))
		wantError(t, err, want)
	}
	_, err := plan.Schedule([]plan.Task{{ID: "1", Title: " "}})
	wantError(t, err, "task 1 has no title")
}

func TestAScoreGrowsWithCriteriaAndFiles(t *testing.T) {
	for _, c := range []struct {
		criteria, files, score int
		tooBig                 bool
	}{
		{0, 0, 1, false},
		{1, 1, 1, false},
		{2, 1, 3, false},
		{3, 2, 5, false},
		{0, 8, 7, false},
		{5, 1, 7, false},
		{1, 7, 7, false},
		{4, 3, 8, true},
		{1, 8, 8, true},
		{9, 9, 10, true},
	} {
		task := plan.Task{Criteria: make([]spec.CriterionID, c.criteria), Files: make([]string, c.files)}
		if task.Score() != c.score || task.TooBig() != c.tooBig {
			t.Errorf("score = %d and too big = %t, want %+v", task.Score(), task.TooBig(), c)
		}
	}
}

func TestAPlansSizeFollowsItsLeaves(t *testing.T) {
	for leaves, want := range map[int]plan.Size{1: plan.Quick, 3: plan.Quick, 4: plan.Standard, 15: plan.Standard, 16: plan.Deep} {
		if got := plan.SizeOf(leaves); got != want {
			t.Errorf("SizeOf(%d) = %s, want %s", leaves, got, want)
		}
	}
}

func BenchmarkSchedule(b *testing.B) {
	for _, size := range []int{50, 1000} {
		for _, shape := range []string{"pkg%[1]d/file%[2]d.go", "pkg%[1]d/**/*_%[2]d.go", "shared%[3]d.go"} {
			tasks := make([]plan.Task, size)
			for i := range tasks {
				tasks[i] = plan.Task{ID: plan.ID(fmt.Sprint(i)), Title: "Build it", Files: []string{fmt.Sprintf(shape, i%20, i, 0)}}
				if i > 0 {
					tasks[i].DependsOn = []plan.ID{tasks[i/4].ID}
				}
			}
			slices.Reverse(tasks)
			b.Run(fmt.Sprintf("%d tasks like %s", size, tasks[0].Files[0]), func(b *testing.B) {
				for b.Loop() {
					if _, err := plan.Schedule(tasks); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
