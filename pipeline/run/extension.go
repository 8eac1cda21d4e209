package run

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/spec"
)

// Extension makes a run refine what an earlier one shipped. It holds copies, so that the earlier run never changes.
type Extension struct {
	// ID sorts by time.
	ID      string `json:"id"`
	Problem string `json:"problem"`
	// Triaged is the rules' weight, for the reason Why. Weight is the one in force.
	Triaged rules.Weight `json:"triaged"`
	Why     string       `json:"why"`
	Weight  rules.Weight `json:"weight"`

	// Spec, Plan, Criteria and Claims are those that were shipped.
	Spec     Spec             `json:"spec"`
	Plan     []plan.Task      `json:"plan,omitempty"`
	Criteria []spec.Criterion `json:"criteria,omitempty"`
	Claims   []Claim          `json:"claims,omitempty"`
	// Numbered is the highest number that any criterion has had, so that none is used twice.
	Numbered int `json:"numbered,omitempty"`

	Questions []string `json:"questions,omitempty"`
	Answered  bool     `json:"answered,omitempty"`
}

// Extend makes a new run an extension of a shipped one. The weight is a person's choice, or empty.
func (r *Run) Extend(shipped *Run, problem string, weight rules.Weight, by forge.Login, at time.Time) {
	e := &Extension{ID: at.UTC().Format("ext-20060102-150405"), Problem: problem, Spec: shipped.Spec, Numbered: shipped.numbered()}
	e.Triaged, e.Why = rules.Triage(problem)
	if e.Weight = e.Triaged; weight != "" {
		e.Weight = weight
		r.Overrides = append(r.Overrides, Override{What: TheTriage, By: by, Reason: fmt.Sprintf("%s in place of %s", weight, e.Triaged)})
	}
	if shipped.Extension != nil {
		e.Plan = slices.Clone(shipped.Extension.Plan)
	}
	for _, t := range shipped.Tasks {
		e.Plan = append(e.Plan, t.Task)
	}
	for _, d := range shipped.FinalExam().Demands {
		if d.ID == goalID {
			e.Numbered++
			d.ID = numberedID(e.Numbered)
		}
		e.Criteria, e.Claims = append(e.Criteria, d.Criterion), append(e.Claims, Claim{Claim: d.Claim, Of: Identity(d.Criterion)})
		if r.Mark(d.Criterion, ByKeeping); d.Showing == ByModel {
			r.Mark(d.Criterion, ByModel)
		}
	}
	r.Extension, r.Verdict = e, nil
}

// Govern returns the extension's spec: the shipped one with the problem after it. It keeps what was frozen of the comments.
func (e *Extension) Govern(frozen Spec) Spec {
	s := e.Spec
	s.Text = fmt.Sprintf("%s\n\n## Extension %s\n\n%s\n", strings.TrimSpace(s.Text), e.ID, e.Problem)
	s.Document = spec.Document{Title: s.Document.Title, Criteria: e.Criteria}
	s.Context, s.LastComment, s.Version = frozen.Context, frozen.LastComment, frozen.Version
	return s
}

// Asks reports whether the extension has yet to put its questions.
func (e *Extension) Asks() bool { return e.Weight != rules.Light && len(e.Questions) == 0 }

// Waits reports whether a run is an extension that waits for answers.
func (e *Extension) Waits() bool { return e != nil && len(e.Questions) > 0 && !e.Answered }

// Bounds returns the most tasks and waves that the extension's plan may have, or 0 for no bound of its own.
func (e *Extension) Bounds() (tasks, waves int) {
	switch {
	case e == nil || e.Weight == rules.Heavy:
		return 0, 0
	case e.Weight == rules.Light:
		return 3, 1
	}
	return 0, 2
}

// Inherited reports whether an earlier run shipped the criterion.
func (r *Run) Inherited(c spec.Criterion) bool {
	return r.Extension != nil && slices.Contains(r.Extension.Criteria, c)
}

const goalID spec.CriterionID = "GOAL"

func numberedID(n int) spec.CriterionID { return spec.CriterionID("AC-" + strconv.Itoa(n)) }

// numbered is the highest number that the run's criteria, or those of the runs that it extends, have had.
func (r *Run) numbered() int {
	n := len(r.Spec.Document.Criteria)
	if r.Extension != nil {
		n = r.Extension.Numbered
	}
	if r.Judged() {
		n += len(r.Verdict.Derived)
	}
	return n
}
