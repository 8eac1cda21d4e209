package report

import (
	"fmt"
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
	"wavestack/stack"
)

// account is where some criteria stand at one commit.
type account struct {
	Entries []run.Entry
	// Commit is where the proofs pass, and Origin where they fail.
	Commit, Origin git.ID
	Checks         []rules.Result
}

// FinalAccount is that of the trunk.
func (v view) FinalAccount() account {
	a := account{Entries: v.Account(v.FinalExam(), v.Criteria()), Commit: v.Stack.Landing, Origin: v.Origin}
	if v.Verifying.Done() && len(v.Stack.Layers) > 0 {
		a.Checks = v.checks(v.LayerExam(v.Stack.Layers[len(v.Stack.Layers)-1]), v.Courses())
	}
	return a
}

// LayerAccount is the layer's verification report. That of the top layer covers the whole stack.
func (v view) LayerAccount() account {
	x, criteria, courses := v.LayerExam(v.Layer), v.Criteria(), v.Courses()
	if !v.Crowns(v.Layer) {
		criteria, courses = v.madeLiveIn(v.Layer.Waves...), v.LayerCourses()
	}
	return account{v.Account(x, criteria), v.Layer.Published.Head, v.Origin, v.checks(x, courses)}
}

// completion is the report on one wave.
type completion struct {
	account
	Number      int
	Layer       *stack.Layer
	Limitations []string
}

// Completion says what a wave delivered, and what it left.
func (v view) Completion(wave int) completion {
	c, x := completion{Number: wave, Layer: v.Stack.Holding(wave)}, v.FinalExam()
	if c.Layer != nil && v.Ending != run.Shipped {
		x = v.LayerExam(c.Layer)
	}
	c.Entries = v.Account(x, v.madeLiveIn(wave))
	courses := []*run.Course{&v.Waves[wave-1].Course}
	for _, t := range v.TasksOf(wave) {
		courses = append(courses, &t.Course)
	}
	for _, course := range courses {
		for _, assumption := range course.Work.Assumptions {
			c.Limitations = append(c.Limitations, "Assumed: "+assumption)
		}
	}
	for _, f := range v.FindingsIn(courses) {
		if f.Severity != run.Suggestion {
			c.Limitations = append(c.Limitations, fmt.Sprintf("A review's %s: %s", f.Severity, f.Text))
		}
	}
	return c
}

func (v view) madeLiveIn(waves ...int) []spec.Criterion {
	return slices.DeleteFunc(v.Criteria(), func(c spec.Criterion) bool { return !slices.Contains(waves, v.LiveIn(c)) })
}

// With lists the entries that have one of the standings.
func (a account) With(standings ...run.Standing) []run.Entry {
	return slices.DeleteFunc(slices.Clone(a.Entries), func(e run.Entry) bool { return !slices.Contains(standings, e.Standing) })
}

// Met lists the criteria that are met, in any of the three ways.
func (a account) Met() []run.Entry { return a.With(run.Proved, run.StillPasses, run.Judged) }

// Tally counts the criteria that are met, as in: 3 proved and 1 judged by a model.
func (a account) Tally() string { return a.tally(run.Proved, run.StillPasses, run.Judged) }

// Rest counts the others.
func (a account) Rest() string { return a.tally(run.Unverified, run.NotMet, run.Waived, run.Deferred) }

func (a account) tally(standings ...run.Standing) string {
	var parts []string
	for _, standing := range standings {
		if n := len(a.With(standing)); n > 1 && standing == run.StillPasses {
			parts = append(parts, fmt.Sprint(n, " still pass"))
		} else if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", standing))
		}
	}
	return and(parts)
}

// Ran reports whether any proof was run.
func (a account) Ran() bool {
	return slices.ContainsFunc(a.Entries, func(e run.Entry) bool { return e.Evidence != nil })
}

// AllPass reports whether there are checks, and none that a reviewer must read.
func (a account) AllPass() bool {
	return len(a.Checks) > 0 && !slices.ContainsFunc(a.Checks, func(r rules.Result) bool { return r.Status != rules.Pass })
}

// checks lists the results of the project's rules, and of the two checks that are always on.
func (v view) checks(x *run.Exam, courses []*run.Course) []rules.Result {
	// What the plan said of wiring is only a promise, which the exam's result replaces.
	results := slices.DeleteFunc(v.EarlyResults(), func(r rules.Result) bool { return r.Check == rules.Wiring && len(v.Planning.Review.Wires) > 0 })
	coupling := rules.Result{Check: rules.SpecCoupling, Status: rules.Pass, Reason: "No criterion was dropped or narrowed."}
	if len(v.Narrowings()) > 0 {
		coupling.Status, coupling.Reason = rules.Block, "A criterion was dropped or narrowed, and nobody has given a reason."
	} else if v.overruled(run.SpecCoupling) {
		coupling.Status, coupling.Reason = rules.Warn, "A criterion was dropped or narrowed, for a maintainer's reason."
	}
	review := rules.Result{Check: rules.ReviewGate, Status: rules.Pass, Reason: "No review has left a blocker."}
	if slices.ContainsFunc(courses, func(c *run.Course) bool { return c.Unreadable() != nil || (c.Escalated() && v.Objected(c)) }) {
		review.Status, review.Reason = rules.Block, "A review has left a blocker, or could not be read."
	} else if v.overruled(run.ReviewGate) {
		review.Status, review.Reason = rules.Warn, "A maintainer overruled a review."
	}
	return slices.Concat(results, v.RuleResults(x), []rules.Result{coupling, review})
}

func (v view) overruled(what run.Overrulable) bool {
	return slices.ContainsFunc(v.Overrides, func(o run.Override) bool { return o.What == what })
}

// Unwired lists the screens that a maintainer chose to leave without a link.
func (v view) Unwired() []rules.Wire {
	var wires []rules.Wire
	for _, t := range v.Tasks {
		wires = append(wires, t.Wires...)
	}
	return slices.DeleteFunc(wires, func(w rules.Wire) bool { return w.Parent != "" })
}

// LayerTampering lists what agents did in the layer to existing tests, and to the files that the gates run on.
func (v view) LayerTampering() []tamper.Item {
	var items []tamper.Item
	for _, wave := range v.LayerWaves() {
		items = append(items, wave.Work.Tampering...)
	}
	for _, f := range v.Fixes {
		if f.Work != nil && v.Stack.Home(f.Layer) == v.Layer {
			items = append(items, f.Work.Tampering...)
		}
	}
	return items
}

// Checkpoint is the message of a checkpoint's commit. A wave's end holds its completion report, and the last the release notes.
func Checkpoint(r *run.Run, point run.Checkpoint) string {
	return fit(defuse, "checkpoint", view{Run: r, Point: point})
}

// evidence is the export as a block for a comment, or nothing if it is empty or there is no room for it.
func (r room) evidence(of *run.Run) string {
	if export := of.Export(); r == ample && len(export.Proofs) > 0 {
		return export.Markdown()
	}
	return ""
}

// command shows a proof's command in a cell, whole if there is room.
func (r room) command(text string) string { return inCell(r.wholeCode(text)) }

func tamperedFiles(items []tamper.Item) []string {
	var files []string
	for _, file := range tamper.ByFile(items) {
		files = append(files, file[0].Path)
	}
	return files
}
