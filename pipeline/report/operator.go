package report

import "wavestack/pipeline/run"

// Ordered shows on the issue that an operator has steered its run.
func Ordered(order *run.Order) string { return render("ordered", order) }

// Headline says where a run stands and what comes next, as its status comment does.
func Headline(r *run.Run) string { return render("headline", view{Run: r}) }

// TaskState says in a few words where a task stands.
func TaskState(r *run.Run, t *run.Task) State { return view{Run: r}.StateOf(t) }
