package run

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/rules"
	"wavestack/pipeline/spec"
	"wavestack/pipeline/tamper"
	"wavestack/stack"
)

// Seen holds the results of exams. Each is kept under a digest of all that it depends on,
// so a changed tree or claim has none until it is tried, and an unchanged one is not tried twice.
type Seen struct {
	Proofs   map[Digest]proof.Evidence `json:"proofs,omitempty"`
	Rules    map[Digest]rules.Result   `json:"rules,omitempty"`
	Consents map[Digest]Consent        `json:"consents,omitempty"`
}

// Consent says whether the spec requires a change to an existing test, or to a file that the gates run on.
type Consent struct {
	Given  bool   `json:"given,omitempty"`
	Reason string `json:"reason"`
	// Planned is set if the plan called for the change, so that no reviewer was asked.
	Planned bool `json:"-"`
}

// Add takes in more results.
func (s *Seen) Add(more Seen) {
	merge(&s.Proofs, more.Proofs)
	merge(&s.Rules, more.Rules)
	merge(&s.Consents, more.Consents)
}

func merge[V any](into *map[Digest]V, from map[Digest]V) {
	for key, value := range from {
		put(into, key, value)
	}
}

// forgetFailures has all that did not pass tried again.
func (s *Seen) forgetFailures() {
	maps.DeleteFunc(s.Proofs, func(_ Digest, e proof.Evidence) bool { return !e.Verdict.Holds() })
	maps.DeleteFunc(s.Rules, func(_ Digest, result rules.Result) bool { return result.Status == rules.Block })
	maps.DeleteFunc(s.Consents, func(_ Digest, c Consent) bool { return !c.Given })
}

func (s Seen) size() int { return len(s.Proofs) + len(s.Rules) + len(s.Consents) }

func (s Seen) failed() bool {
	var passed Seen
	passed.Add(s)
	passed.forgetFailures()
	return passed.size() < s.size()
}

// Key is what the result for a part of the exam is kept under: a proof's Trial, a rule's command or a wire.
func Key[Part Trial | rules.Command | rules.Wire](x *Exam, part Part) Digest {
	text, _ := json.Marshal(part) // it holds only text
	return DigestOf(string(x.Tree), string(text))
}

// Trial is a claim as it is tried.
type Trial struct {
	proof.Claim
	Kept bool
}

// Trial returns what is run for the demand.
func (d Demand) Trial() Trial { return Trial{d.Claim, d.Showing == ByKeeping} }

// ConsentKey is what a reviewer's word on a change is kept under.
func ConsentKey(item tamper.Item) Digest { return DigestOf(item.Path, item.Message, item.Version) }

// Evidence returns what the bot saw of a demand's proof, or nil.
func (r *Run) Evidence(x *Exam, d Demand) *proof.Evidence {
	if e, tried := r.Seen.Proofs[Key(x, d.Trial())]; tried {
		return &e
	}
	return nil
}

// Consent returns the plan's or a reviewer's word on a change, or nil.
func (r *Run) Consent(item tamper.Item) *Consent {
	for _, grant := range r.Foreseen {
		if grant.Covers(item.Path) {
			return &Consent{Given: true, Reason: grant.Reason, Planned: true}
		}
	}
	if consent, asked := r.Seen.Consents[ConsentKey(item)]; asked {
		return &consent
	}
	return nil
}

// RuleResults lists what is known of the exam's rules and wires.
func (r *Run) RuleResults(x *Exam) []rules.Result {
	var results []rules.Result
	add := func(key Digest) {
		if result, known := r.Seen.Rules[key]; known {
			results = append(results, result)
		}
	}
	for _, command := range x.Rules {
		add(Key(x, command))
	}
	for _, wire := range x.Wires {
		add(Key(x, wire))
	}
	return results
}

// Unseen returns the part of an exam that has no result yet.
func (r *Run) Unseen(x *Exam) *Exam {
	rest := *x
	rest.Demands = without(x.Demands, func(d Demand) bool { return d.Claim.Command == "" || r.Evidence(x, d) != nil })
	rest.Rules = without(x.Rules, func(command rules.Command) bool { return r.Seen.Rules[Key(x, command)].Status != "" })
	rest.Wires = without(x.Wires, func(wire rules.Wire) bool { return r.Seen.Rules[Key(x, wire)].Status != "" })
	rest.Tampering = without(x.Tampering, func(item tamper.Item) bool { return r.Consent(item) != nil })
	return &rest
}

// Runs reports whether the exam has anything for the bot to run.
func (x *Exam) Runs() bool { return len(x.Demands)+len(x.Rules)+len(x.Wires) > 0 }

func without[Item any](items []Item, unwanted func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), unwanted)
}

// Fault is a reason why a commit fails its exam.
type Fault struct {
	Point
	// Task is the one that must mend it, if that is known.
	Task plan.ID
	// Dropped is set if the fault is that nobody named a proof of this criterion.
	Dropped *spec.Criterion
}

// Faults lists why a commit fails its exam, once all of it has been seen. No exam has no faults.
func (r *Run) Faults(x *Exam) (faults []Fault, known bool) {
	if x == nil {
		return nil, true
	}
	if rest := r.Unseen(x); rest.Runs() || len(rest.Tampering) > 0 {
		return nil, false
	}
	for _, item := range x.Tampering {
		if consent := r.Consent(item); !consent.Given {
			faults = append(faults, r.tamperingFault(item, consent))
		}
	}
	for _, d := range x.Demands {
		if fault := r.demandFault(x, d); fault.Text != "" {
			faults = append(faults, fault)
		}
	}
	broken := func(key Digest, task plan.ID) {
		if result := r.Seen.Rules[key]; result.Status == rules.Block {
			faults = append(faults, Fault{Text: result.String(), Task: task})
		}
	}
	for _, command := range x.Rules {
		broken(Key(x, command), "")
	}
	for _, wire := range x.Wires {
		broken(Key(x, wire), wire.Task)
	}
	return faults, true
}

func (r *Run) tamperingFault(item tamper.Item, consent *Consent) Fault {
	fault := Fault{Path: item.Path, Line: item.Line, Text: item.Message +
		" The plan did not call for that, and a reviewer finds that the spec does not require it: " + consent.Reason}
	for _, t := range r.TasksOf(len(r.Waves)) {
		if slices.ContainsFunc(t.Work.Tampering, func(own tamper.Item) bool { return own.Path == item.Path }) {
			fault.Task = t.ID
		}
	}
	return fault
}

func (r *Run) demandFault(x *Exam, d Demand) (fault Fault) {
	if owner := r.Owner(d.Criterion); owner != nil {
		fault.Task = owner.ID
	}
	switch e := r.Evidence(x, d); {
	case d.Showing == ByModel:
	case e == nil:
		fault.Dropped, fault.Text = &d.Criterion, fmt.Sprintf("%s was dropped: no proof of it was named.", d.ID)
	case !e.Verdict.Holds():
		fault.Text = e.Refusal()
	}
	return fault
}

// Points puts faults as a writer is sent them.
func Points(faults []Fault) []Point {
	var points []Point
	for _, fault := range faults {
		fault.From = flow.Proofs
		points = append(points, fault.Point)
	}
	return points
}

// Describe puts points into one text.
func Describe(points []Point) string {
	var lines []string
	for _, point := range points {
		lines = append(lines, strings.TrimPrefix(fmt.Sprint(point.Place(), ": ", point.Text), ": "))
	}
	return strings.Join(lines, "\n")
}

// Examined adds an exam to the gate that comes before it, as one more check if it fails. It is nil until both are known.
func (r *Run) Examined(gate *Gate, x *Exam) *Gate {
	if gate == nil || !gate.Passed() {
		return gate
	}
	faults, known := r.Faults(x)
	if !known {
		return nil
	}
	whole := *gate
	if len(faults) > 0 {
		whole.Checks = append(slices.Clone(gate.Checks), Check{Command: "proofs and rules", Failure: "refused", Output: Describe(Points(faults))})
	}
	return &whole
}

// LayerGate is the gate of a layer's proposed revision, with its exam.
func (r *Run) LayerGate(l *stack.Layer) *Gate { return r.Examined(r.Gates[l.Tree], r.LayerExam(l)) }

// Sound reports whether a layer is known to pass its gate and its exam.
func (r *Run) Sound(l *stack.Layer) bool {
	gate := r.LayerGate(l)
	return gate != nil && gate.Passed()
}

// Proven reports whether every open layer that has the tree is sound.
func (r *Run) Proven(tree git.ID) bool {
	return !slices.ContainsFunc(r.Stack.Open(), func(l *stack.Layer) bool { return l.Tree == tree && !r.Sound(l) })
}
