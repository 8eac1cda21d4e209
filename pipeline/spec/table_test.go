package spec_test

import "testing"

func TestARowKeepsItsValues(t *testing.T) {
	testCriteria(t, []criteriaCase{
		{
			"a number that is a value",
			opening + "| Status | Page |\n|-|-|\n| 404 | Shows the search box |",
			[]string{"404 | Shows the search box"},
		},
		{
			"only numbers",
			opening + "| Items | Price | Total |\n|-|-|-|\n| 1 | 10 | 10 |\n| 2 | 10 | 20 |",
			[]string{"1 | 10 | 10", "2 | 10 | 20"},
		},
		{
			"a value after the row's number",
			opening + "| No. | Items | Total | Notes |\n|-|-|-|-|\n| 1. | 3 | 30 | |\n| 2. | 4 | 40 | |",
			[]string{"3 | 30", "4 | 40"},
		},
		{
			"an id that is not the row's number",
			opening + "| ID | Name |\n|-|-|\n| 1 | Ada |\n| 7 | Bob |",
			[]string{"1 | Ada", "7 | Bob"},
		},
		{
			"a box and an id",
			opening + "| | Id | Result |\n|-|-|-|\n| ✅ | **AC-4** | Doors lock |\n| ⬜ | #9 | Lights dim |\n| | AC-6 | |",
			[]string{"Doors lock", "Lights dim"},
		},
		{
			"a matrix",
			opening + "| Role | Read | Edit | Delete |\n|-|-|-|-|\n| Admin | ✅ | ✅ | ✅ |\n| Cleaner | ✅ | | ✅ |\n| Editor | ✅ | ✅ | ❌ |",
			[]string{"Admin | ✅ | ✅ | ✅", "Cleaner | ✅ |  | ✅", "Editor | ✅ | ✅ | ❌"},
		},
		{
			"a matrix of boxes",
			opening + "| Role | Read | Edit |\n|-|-|-|\n| Viewer | [x] | [ ] |",
			[]string{"Viewer | [x] | [ ]"},
		},
		{
			"one column of answers",
			opening + "| Role | Can export |\n|-|-|\n| Admin | ✅ |\n| Guest | |",
			[]string{"Admin | ✅", "Guest"},
		},
		{
			"one column of progress",
			opening + "| Result | Done |\n|-|-|\n| Doors lock | ✅ |\n| Lights dim | |",
			[]string{"Doors lock", "Lights dim"},
		},
	})
}
