package run

import (
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/plan"
)

// Draft is a planner's answer.
type Draft struct {
	Type     ChangeType  `json:"type,omitempty" jsonschema:"the kind of change, as in a conventional commit"`
	Title    string      `json:"title,omitempty" jsonschema:"the whole change, as an imperative phrase of under 60 characters"`
	Summary  string      `json:"summary,omitempty" jsonschema:"in two or three sentences, what the change is for and how its parts fit"`
	Approach string      `json:"approach,omitempty" jsonschema:"the design: what changes where, and the interfaces between the parts"`
	Risks    []string    `json:"risks,omitempty" jsonschema:"what could go wrong, each with what the plan does about it"`
	Decision *Decision   `json:"architectural_decision,omitempty" jsonschema:"only for a choice that binds later work, such as a new dependency or stored format"`
	Tasks    []plan.Task `json:"tasks"`
}

// Decision is a choice in a plan that deserves a record of its own.
type Decision struct {
	Title        string `json:"title"`
	Context      string `json:"context" jsonschema:"the problem, and the options that were weighed"`
	Choice       string `json:"decision"`
	Consequences string `json:"consequences"`
}

// Task returns one of the draft's tasks, which must exist.
func (d *Draft) Task(id plan.ID) plan.Task {
	return d.Tasks[slices.IndexFunc(d.Tasks, func(t plan.Task) bool { return t.ID == id })]
}

// Leaves returns the draft's leaves in their waves. A draft is checked before it is kept, so only an empty one has none.
func (d *Draft) Leaves() []plan.Leaf {
	leaves, _ := plan.Schedule(d.Tasks)
	return leaves
}

// Planning is the way from a spec to tasks.
type Planning struct {
	Course
	// Ready is set once the run has gone on from its verdict, which new settings then leave alone.
	Ready bool `json:"ready,omitempty"`
	// Feedback says why the last plan was given up, or what a spec that is drafted should say.
	Feedback string `json:"feedback,omitempty"`
	Draft    *Draft `json:"draft,omitempty"`
	// Splits holds the tries at splitting each task that is too big.
	Splits map[plan.ID]*Attempts `json:"splits,omitempty"`
	// Adopted is set once the draft's leaves are the run's Tasks.
	Adopted bool `json:"adopted,omitempty"`
	// Proposal is the spec that a run has drafted in place of a plan.
	Proposal *Proposal `json:"proposal,omitempty"`
}

// Proposal is a spec that a model wrote.
type Proposal struct {
	Problem        string   `json:"problem"`
	Solution       string   `json:"solution"`
	Stories        []string `json:"user_stories"`
	Implementation []string `json:"implementation_decisions"`
	Testing        []string `json:"testing_decisions"`
	Criteria       []string `json:"acceptance_criteria"`
	OutOfScope     []string `json:"out_of_scope"`
	Questions      []string `json:"open_questions,omitempty" jsonschema:"each with the answer that the spec assumes"`
}

// Collision is another live run that plans to change some of the same files.
type Collision struct {
	Issue forge.Number `json:"issue"`
	Run   ID           `json:"run"`
	Files []string     `json:"files"`
}
