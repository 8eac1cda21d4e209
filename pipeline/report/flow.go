package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// largeBrief is the number of tokens past which a task's own part of its brief is warned of.
const largeBrief = 1000

// LargeBriefs lists the tasks whose briefs are long enough to blur what matters.
func (v view) LargeBriefs() []*run.Task {
	return slices.DeleteFunc(slices.Clone(v.Tasks), func(t *run.Task) bool { return t.BriefTokens <= largeBrief })
}

// TooDear reports whether the rest of the plan looks too big for the run's cap, at a dollar a call.
func (v view) TooDear() bool {
	calls := v.CallsToCome()
	return v.Live() && calls > 0 && v.CostUSD+float64(calls) > v.Budget()
}

// Progress has a line for each agent that is at work, such as: [4/5 · round 2] Code reviewer (sonnet ← opus).
func (v view) Progress() []string {
	var lines []string
	for _, step := range v.Running {
		casting := v.Cast(step)
		if casting.Role == "" {
			continue
		}
		var marks []string
		if n, of := v.Flow.Position(step.Stage); n > 0 {
			marks = append(marks, fmt.Sprintf("%d/%d", n, of))
		} else {
			marks = append(marks, string(step.Stage))
		}
		if step.Round > 1 {
			marks = append(marks, fmt.Sprint("round ", step.Round))
		}
		role, _ := v.Team.Roles.Get(casting.Role)
		line := fmt.Sprintf("[%s] %s", strings.Join(marks, " · "), role.Title)
		if casting.Model != "" {
			line += " (" + model(casting) + ")"
		}
		if stage := v.Flow.Stage(step.Stage); stage != nil && (stage.Point == flow.EachTask || stage.Point == flow.EachWave) {
			line += ", " + where(stage.Point, step.Subject)
		}
		lines = append(lines, line)
	}
	return slices.Compact(lines)
}

func model(c run.Casting) string {
	if c.Unavailable != "" {
		return c.Model + " ← " + c.Unavailable
	}
	return c.Model
}

// where names the work at a point.
func where(point flow.Point, subject string) string {
	return map[flow.Point]string{
		flow.Planning: "the spec", flow.EachTask: "task " + subject, flow.EachWave: "wave " + subject, flow.FinishedStack: "the finished stack",
	}[point]
}

// TaskNames lists tasks by their IDs, in a sentence.
func TaskNames(tasks []*run.Task) string {
	var names []string
	for _, t := range tasks {
		names = append(names, string(t.ID))
	}
	return and(names)
}

// LayerWaves lists the waves in the layer.
func (v view) LayerWaves() []*run.Wave {
	return slices.DeleteFunc(slices.Clone(v.Waves), func(w *run.Wave) bool { return !slices.Contains(v.Layer.Waves, w.Number) })
}

// LayerCourses lists the courses of the layer's tasks and waves. The top layer has that of the finished stack too.
func (v view) LayerCourses() []*run.Course {
	var courses []*run.Course
	for _, t := range v.LayerTasks() {
		courses = append(courses, &t.Course)
	}
	for _, wave := range v.LayerWaves() {
		courses = append(courses, &wave.Course)
	}
	if v.Layer == v.Stack.Layers[len(v.Stack.Layers)-1] {
		courses = append(courses, &v.Verifying.Course)
	}
	return courses
}

// FindingsIn lists what reviews left standing, the gravest first.
func (v view) FindingsIn(courses []*run.Course) []run.Finding {
	var findings []run.Finding
	for _, severity := range []run.Severity{run.Blocker, run.Warning, run.Suggestion} {
		for _, c := range courses {
			for _, f := range c.Findings {
				if f.Severity == severity && (severity != run.Blocker || c.Done()) { // a blocker is being mended, unless it was overruled
					findings = append(findings, f)
				}
			}
		}
	}
	return findings
}

// Warnings lists the findings that outlive the run.
func (v view) Warnings() []run.Finding {
	return slices.DeleteFunc(v.FindingsIn(v.Courses()), func(f run.Finding) bool { return f.Severity == run.Suggestion })
}

// Reviews names the reviews that the layer's waves have had.
func (v view) Reviews() string {
	var names []string
	for _, stage := range v.Flow.Stages {
		if stage.Job == flow.Reviewing && slices.ContainsFunc(v.Trace, func(s run.Span) bool {
			return s.Stage == stage.Name && (s.Verdict == run.Passed || s.Verdict == run.Objected) && slices.Contains(v.LayerCourses(), v.courseOf(s))
		}) {
			names = append(names, string(stage.Name))
		}
	}
	return and(names)
}

// courseOf returns the course of a flow's span, or nil if a replan has dropped it.
func (v view) courseOf(s run.Span) *run.Course {
	switch point := v.Flow.Stage(s.Stage).Point; {
	case point == flow.EachTask && v.Task(plan.ID(s.Subject)) == nil,
		point == flow.EachWave && !slices.ContainsFunc(v.Waves, func(w *run.Wave) bool { return fmt.Sprint(w.Number) == s.Subject }):
		return nil
	default:
		return v.Course(point, s.Subject)
	}
}

// LayerFixes lists the fixes in the layer that came from verifying the finished stack.
func (v view) LayerFixes() []*run.Fix {
	return slices.DeleteFunc(slices.Clone(v.Fixes), func(f *run.Fix) bool { return f.Kind != run.ForFindings || v.Stack.Home(f.Layer) != v.Layer })
}

// StageTotal sums the steps of one stage.
type StageTotal struct {
	Stage            flow.Name
	Rounds, Findings int
	Models           []string
	Duration         time.Duration
	CostUSD          float64
	verdicts         []run.Conclusion
}

// Verdicts counts the stage's steps by how they ended.
func (t StageTotal) Verdicts() string {
	var words []string
	for i, verdict := range t.verdicts {
		if slices.Index(t.verdicts, verdict) == i {
			others := slices.DeleteFunc(slices.Clone(t.verdicts), func(other run.Conclusion) bool { return other == verdict })
			words = append(words, fmt.Sprint(len(t.verdicts)-len(others), " ", verdict))
		}
	}
	return strings.Join(words, ", ")
}

// Totals sums the trace by stage, in the order of the flow. Of two that run side by side, either may end first.
func (v view) Totals() []StageTotal {
	var totals []StageTotal
	for _, span := range v.Trace {
		i := slices.IndexFunc(totals, func(t StageTotal) bool { return t.Stage == span.Stage })
		if i < 0 {
			i, totals = len(totals), append(totals, StageTotal{Stage: span.Stage})
		}
		t := &totals[i]
		t.verdicts, t.Rounds, t.Findings = append(t.verdicts, span.Verdict), max(t.Rounds, span.Round, 1), t.Findings+len(span.Findings)
		t.Duration += time.Duration(span.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
		t.CostUSD += span.CostUSD
		if name := model(span.Casting); name != "" && span.Verdict != run.Unavailable && !slices.Contains(t.Models, name) {
			t.Models = append(t.Models, name)
		}
	}
	if v.Flow != nil { // a run that starts again has none until it is set up
		order := stageOrder(v.Flow)
		slices.SortStableFunc(totals, func(a, b StageTotal) int { return slices.Index(order, a.Stage) - slices.Index(order, b.Stage) })
	}
	return totals
}

// stageOrder puts the bot's own steps among a flow's stages. A name's first place counts.
func stageOrder(f *flow.Flow) (order []flow.Name) {
	for _, stage := range f.Stages {
		if stage.Point != flow.Planning {
			order = append(order, flow.Split, flow.TrunkGate)
		}
		if order = append(order, stage.Name); stage.Job == flow.Checks {
			order = append(order, flow.Gate, flow.Proofs, flow.TestChanges, flow.Blame)
		}
	}
	return append(order, flow.Resolve, flow.Fix, flow.FinalGate)
}
