package run

import (
	"cmp"
	"slices"
	"strings"

	"wavestack/pipeline/flow"
)

// Severity says what a finding leads to.
type Severity string

// A blocker sends the work back. A warning is shown to people and becomes a follow-up. A suggestion is only shown.
const (
	Blocker    Severity = "blocker"
	Warning    Severity = "warning"
	Suggestion Severity = "suggestion"
)

// Remark is what a reviewer says about one place.
type Remark struct {
	Severity Severity `json:"severity"`
	Path     string   `json:"file" jsonschema:"the path from the repository's root"`
	Line     int      `json:"line" jsonschema:"the line in that file as it is now, or 0 for the whole file"`
	Text     string   `json:"message" jsonschema:"what is wrong, when it shows, and what would mend it"`
}

// Finding is a remark, and the stage that made it.
type Finding struct {
	Remark
	Stage flow.Name `json:"stage"`
}

// Ruling is how a visit to a stage ended. It passed if it has neither a failure nor points.
type Ruling struct {
	Failure string
	Points  []Point
}

// Ruling returns the ruling on a course's present visit, or nil while that is not known.
func (r *Run) Ruling(c *Course) *Ruling {
	switch stage := r.Flow.Stage(c.At); {
	case stage == nil || c.Stuck():
		return nil
	case stage.Job == flow.Judging && r.Judged():
		return &Ruling{}
	case stage.Job == flow.Checks && r.Gates[c.GateKey()] == nil:
		return nil
	case stage.Job == flow.Checks && !r.Passed(c.GateKey()):
		return &Ruling{Points: r.Gates[c.GateKey()].Points()}
	case r.Flow.Examines(c.At):
		faults, known := r.Faults(r.ExamOf(c))
		if !known {
			return nil
		}
		if stage.Job == flow.Checks || len(faults) > 0 {
			return &Ruling{Points: Points(faults)}
		}
	case stage.Artifact != "":
		if err := stage.Judge(r.Artifact(c, stage.Artifact)); err != nil {
			return &Ruling{Failure: err.Error()}
		}
		return &Ruling{}
	}
	if len(r.Pending(c)) > 0 {
		return nil
	}
	var ruling Ruling
	for _, result := range r.inFlowOrder(c.Results) {
		if r.Flow.Stage(result.Stage).Job != flow.Reviewing {
			ruling.Failure = cmp.Or(ruling.Failure, result.Failure)
		}
		ruling.Points = append(ruling.Points, result.Points...)
		for _, f := range result.Findings {
			if f.Severity == Blocker {
				ruling.Points = append(ruling.Points, Point{From: f.Stage, Path: f.Path, Line: f.Line, Text: f.Text})
			}
		}
	}
	return &ruling
}

// inFlowOrder keeps the order in which calls ended from showing in briefs and reports.
func (r *Run) inFlowOrder(results []Result) []Result {
	row := func(result Result) int { return slices.Index(r.Flow.Stages, r.Flow.Stage(result.Stage)) }
	return slices.SortedStableFunc(slices.Values(results), func(a, b Result) int { return cmp.Or(row(a)-row(b), a.Item-b.Item) })
}

// MoveOn ends a visit whose ruling is known.
func (r *Run) MoveOn(c *Course) {
	ruling, stage := r.Ruling(c), r.Flow.Stage(c.At)
	r.endVisit(c)
	switch {
	case ruling.Failure != "":
		r.Fail(c, ruling.Failure)
	case len(ruling.Points) > 0:
		c.Points = ruling.Points
		r.Fail(c, "")
	default:
		if (stage.Name == c.Failed || stage.Job == flow.Writing) && !r.Flow.BeforeRed(stage.Name) {
			c.Failure = ""
		}
		// A writer that failed once in between has the points still to answer until it passes.
		if stage.Job == flow.Writing || (stage.Name == c.Failed && stage.Job != flow.Authoring) {
			c.Points = nil
		}
		r.Planning.Ready = r.Planning.Ready || stage.Job == flow.Judging
		r.Flow.Pass(&c.Walk)
	}
}

// endVisit keeps what the visit's calls produced and found.
func (r *Run) endVisit(c *Course) {
	for _, stage := range r.Flow.Group(c.At) {
		c.Count(stage.Name)
		// A review that was left out this time has no later word on its warnings.
		heard := slices.ContainsFunc(c.Results, func(result Result) bool { return result.Stage == stage.Name })
		c.Findings = slices.DeleteFunc(c.Findings, func(f Finding) bool { return f.Stage == stage.Name && (heard || f.Severity == Blocker) })
		var parts []string
		for _, result := range r.inFlowOrder(c.Results) {
			if result.Stage == stage.Name && result.Failure == "" {
				parts, c.Findings = append(parts, result.Document), append(c.Findings, result.Findings...)
			}
		}
		if stage.Produces != "" {
			put(&c.Artifacts, stage.Produces, strings.Join(parts, "\n\n"))
		}
	}
	c.Results = nil
}

// Count ends a round of a stage.
func (c *Course) Count(stage flow.Name) { put(&c.Rounds, stage, c.Rounds[stage]+1) }

// Fail sends a course along its stage's failure edge.
func (r *Run) Fail(c *Course, failure string) {
	if c.Failure = failure; r.Flow.Fail(&c.Walk) {
		r.Turns++
	}
}

// Objections puts the points that a course is stuck on into one text.
func (c *Course) Objections() string { return Describe(c.Points) }

// Objected reports whether it is a review's opinion that the course last failed on, and not its exam.
func (r *Run) Objected(c *Course) bool {
	return r.Flow.Stage(c.Failed).Job == flow.Reviewing && !slices.ContainsFunc(c.Points, func(p Point) bool { return p.From == flow.Proofs })
}

// put sets a key in a map that may be nil.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
