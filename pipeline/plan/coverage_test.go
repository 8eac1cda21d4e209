package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/seeded"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

const beforeSplit = `{id: 1}, {id: 3, depends_on: [2]},
	{id: 2, depends_on: [1], criteria: [AC-1, AC-2], files: [go.mod, docs/, "{a,b}.go"]}`

func TestPartsTakeThePlaceOfTheTaskThatWasSplit(t *testing.T) {
	tasks := tasksOf(t, beforeSplit)
	split, err := plan.Split(tasks, tasks[2], tasksOf(t,
		"{id: 2.1, criteria: [AC-1], files: [go.mod, a.go]}, {id: 2.2, criteria: [AC-2], files: [b.go, docs/b.md]}"))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := wavesOf(t, split), "1 | 2.1 2.2 | 3"; got != want {
		t.Errorf("waves = %s, want %s", got, want)
	}
}

func TestASplitThatLosesOrBreaksSomethingIsRefused(t *testing.T) {
	const first = "{id: 2.1, criteria: [AC-1], files: [docs/, a.go]}, "
	for second, want := range map[string]string{
		"": "splitting task 2 takes at least two parts",
		"{id: 4, criteria: [AC-2], files: [go.mod, b.go]}":                    `the id "4" must look like 2.001`,
		"{id: 2.2, files: [go.mod, b.go]}":                                    "criterion AC-2 is owned by no leaf task",
		"{id: 2.2, criteria: [AC-1, AC-2], files: [go.mod, b.go]}":            "criterion AC-1 is owned twice, by tasks 2.1 and 2.2",
		"{id: 2.2, criteria: [AC-2, AC-3], files: [go.mod, b.go]}":            `task 2.2 owns "AC-3", which is not one of the criteria given`,
		"{id: 2.2, criteria: [AC-2], files: [go.sum, b.go]}":                  `no part of task 2 has its file "go.mod"`,
		"{id: 2.2, criteria: [AC-2], files: [go.mod]}":                        `no part of task 2 has its file "{a,b}.go"`,
		"{id: 2.2, criteria: [AC-2], files: [go.mod, b.go], depends_on: [3]}": "the dependencies form a cycle: 2.2 → 3 → 2.2",
	} {
		tasks := tasksOf(t, beforeSplit)
		_, err := plan.Split(tasks, tasks[2], tasksOf(t, first+second))
		wantError(t, err, want)
	}
}

func TestASplitPassesExactlyWhenNothingIsLost(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		whole := plan.Task{ID: "1", Title: "Whole"}
		parts := []plan.Task{{ID: "1.1", Title: "Part"}, {ID: "1.2", Title: "Part"}, {Title: "Lost"}}
		for i := range rapid.IntRange(1, 3).Draw(t, "size") {
			criterion, file := spec.CriterionID(fmt.Sprint("AC-", i)), fmt.Sprint("file", i)
			whole.Criteria, whole.Files = append(whole.Criteria, criterion), append(whole.Files, file)
			owner, editor := &parts[rapid.IntRange(0, 2).Draw(t, "owner")], &parts[rapid.IntRange(0, 2).Draw(t, "editor")]
			owner.Criteria, editor.Files = append(owner.Criteria, criterion), append(editor.Files, file)
		}
		lost := len(parts[2].Criteria)+len(parts[2].Files) > 0
		if _, err := plan.Split([]plan.Task{whole}, whole, parts[:2]); (err != nil) != lost {
			t.Fatalf("Split fails with %v, and %+v was left out", err, parts[2])
		}
	})
}

func TestCoverageNamesEachCriterionThatIsMissingOrUnknown(t *testing.T) {
	all := []spec.CriterionID{"AC-1", "AC-2", "AC-3", "AC-4"}
	subset := rapid.SliceOfDistinct(rapid.SampledFrom(all), rapid.ID)
	seeded.Check(t, func(t *rapid.T) {
		owned, required, known := subset.Draw(t, "owned"), subset.Draw(t, "required"), subset.Draw(t, "known")
		leaves := []plan.Leaf{{ID: "supporting"}, {ID: "1", Criteria: owned}}
		message := fmt.Sprint(plan.CheckCoverage(leaves, required, known))
		for _, id := range all {
			faulty := slices.Contains(required, id)
			if slices.Contains(owned, id) {
				faulty = !slices.Contains(known, id)
			}
			if strings.Contains(message, string(id)) != faulty {
				t.Fatalf("%s at fault is %t, but the error is %s", id, faulty, message)
			}
		}
	})
}
