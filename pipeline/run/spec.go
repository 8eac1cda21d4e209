package run

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/spec"
)

// MaxSpec is the size in bytes of the largest spec that a run takes.
const MaxSpec = 256 << 10

// MaxCriteria is as many as one comment can list.
const MaxCriteria = 300

// Spec is the frozen text that governs a run.
type Spec struct {
	Text string `json:"text"`
	URL  string `json:"url"`
	// Path is set if the spec is a file in the repository.
	Path string `json:"path,omitempty"`
	// TitleLines counts the lines in which an issue's title was put before its body.
	TitleLines int `json:"title_lines,omitempty"`
	// Context is what trusted users had written on the issue.
	Context  []Note        `json:"context,omitempty"`
	Document spec.Document `json:"document"`
	// LastComment is the newest comment at the time of freezing.
	LastComment forge.CommentID `json:"last_comment,omitempty"`
	// Doubt says why no trusted user is known to have seen this text. While it is set, the run is held.
	Doubt Cause `json:"doubt,omitempty"`
	// Version counts the times that the run's spec was frozen.
	Version int `json:"version"`
}

// Place names a line of the text as its author would count it.
func (s Spec) Place(line int) string {
	if line <= s.TitleLines {
		return "The title"
	}
	return fmt.Sprint("Line ", line-s.TitleLines)
}

// Note is a trusted user's text.
type Note struct {
	Author forge.Login `json:"author"`
	Text   string      `json:"text"`
}

// Digest is a short hash by which a text is recognised.
type Digest string

// DigestOf hashes a list of texts.
func DigestOf(texts ...string) Digest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", texts))
	return Digest(hex.EncodeToString(sum[:10]))
}

// Question is the digest of all that a verdict depends on.
func (r *Run) Question() Digest {
	texts := []string{r.Spec.Text, string(r.Settings.Readiness)}
	if stage := r.Flow.Stage(flow.Readiness); stage != nil {
		role, _ := r.Team.Roles.Get(stage.Role)
		texts = append(texts, role.Prompt, fmt.Sprint(stage.Advises))
	}
	for _, note := range r.Spec.Context {
		texts = append(texts, note.Text)
	}
	return DigestOf(texts...)
}

// Verdict is a model's judgement of a spec.
type Verdict struct {
	Question Digest `json:"question"`
	Gaps     []Gap  `json:"gaps,omitempty"`
	// Derived holds the criteria that the model inferred.
	Derived []string `json:"derived,omitempty"`
	Advice  Advice   `json:"advice,omitzero"`
}

// Stance is what an advisor thinks of a feature.
type Stance string

// The stances.
const (
	Approves         Stance = "approved"
	NeedsAdjustments Stance = "needs adjustments"
	Rejects          Stance = "rejected"
)

// Advice weighs a feature against the project.
type Advice struct {
	Stance  Stance   `json:"verdict"`
	Reasons []string `json:"reasons,omitempty" jsonschema:"required unless approved: each names its evidence, and what to change"`
}

// Stops reports whether the advice is against building the spec as it is.
func (a Advice) Stops() bool { return a.Stance == NeedsAdjustments || a.Stance == Rejects }

// AdvisedAgainst reports whether the advisor stops the run, and nobody has overruled it.
func (r *Run) AdvisedAgainst() bool {
	return r.Judged() && r.Verdict.Advice.Stops() &&
		!slices.ContainsFunc(r.Overrides, func(o Override) bool { return o.Of == r.Verdict.Question })
}

// Gap is something that a spec leaves open.
type Gap struct {
	Where   string `json:"where" jsonschema:"the section or line, such as: Acceptance criteria, line 12"`
	Problem string `json:"problem"`
	Remedy  string `json:"remedy" jsonschema:"what the author should add or decide"`
}

// Judged reports whether the verdict is on the current spec.
func (r *Run) Judged() bool {
	return r.Verdict != nil && (r.Planning.Ready || r.Verdict.Question == r.Question())
}

// Gaps lists what keeps the spec from being built, whether the reader or a model found it.
func (r *Run) Gaps() []Gap {
	var gaps []Gap
	for _, gap := range r.Spec.Document.Gaps {
		gaps = append(gaps, Gap{Where: r.Spec.Place(gap.Line), Problem: gap.Message})
	}
	if r.Judged() {
		gaps = append(gaps, r.Verdict.Gaps...)
	}
	return gaps
}

// Criteria lists the spec's own criteria, then those derived from it, and last the goal's condition.
func (r *Run) Criteria() []spec.Criterion {
	criteria := slices.Clone(r.Spec.Document.Criteria)
	if r.Judged() {
		for _, text := range r.Verdict.Derived {
			id := spec.CriterionID(fmt.Sprint("AC-", len(criteria)+1))
			criteria = append(criteria, spec.Criterion{ID: id, Text: text, Derived: true})
		}
	}
	if r.Goal.Condition != "" {
		criteria = append(criteria, spec.Criterion{ID: "GOAL", Text: r.Goal.Condition})
	}
	return criteria
}

// LiveCriteria leaves out those of deferred tasks.
func (r *Run) LiveCriteria() []spec.Criterion {
	return slices.DeleteFunc(r.Criteria(), func(c spec.Criterion) bool { return r.Owner(c) != nil && r.Owner(c).Deferral != nil })
}

// Owner returns the task that delivers a criterion, or nil. It goes by the
// text too, because a task that outlived a replan knows an older numbering.
func (r *Run) Owner(criterion spec.Criterion) *Task {
	for _, t := range slices.Backward(slices.Concat(r.Tasks, r.Deferred)) {
		if slices.ContainsFunc(t.Owns, func(owned spec.Criterion) bool {
			return owned.Text == criterion.Text && (t.Kept || owned.ID == criterion.ID)
		}) {
			return t
		}
	}
	return nil
}

// Unowned lists the criteria that no task delivers.
func (r *Run) Unowned() []spec.Criterion {
	return slices.DeleteFunc(r.Criteria(), func(c spec.Criterion) bool { return r.Owner(c) != nil })
}

// CriteriaOf lists the criteria that a planned task names.
func (r *Run) CriteriaOf(task plan.Task) []spec.Criterion {
	return slices.DeleteFunc(r.Criteria(), func(c spec.Criterion) bool { return !slices.Contains(task.Criteria, c.ID) })
}
