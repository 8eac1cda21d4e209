package run

import (
	"slices"

	"wavestack/internal/git"
	"wavestack/pipeline/rules"
)

// Rulebook is what the project's own rules ask of a run, as they stood at one commit of the default branch.
type Rulebook struct {
	Commit  git.ID                 `json:"commit,omitempty"`
	Designs []rules.DesignDocument `json:"designs,omitempty"`
	// OfSpec holds the results that need no plan.
	OfSpec []rules.Result `json:"of_spec,omitempty"`
	// These commands must pass.
	EachWave      []rules.Command `json:"each_wave,omitempty"`
	FinishedStack []rules.Command `json:"finished_stack,omitempty"`
}

// PlanReview is what the rules make of a plan.
type PlanReview struct {
	Results []rules.Result `json:"results,omitempty"`
	Wires   []rules.Wire   `json:"wires,omitempty"`
}

// EarlyResults lists what the rules say of the spec and the plan. A block that was overruled only warns.
func (r *Run) EarlyResults() []rules.Result {
	results := slices.Clone(r.Rules.OfSpec)
	if r.Planning.Review != nil {
		results = append(results, r.Planning.Review.Results...)
	}
	excused := slices.ContainsFunc(r.Overrides, func(o Override) bool { return o.What == JourneyCheck && o.Of == DigestOf(r.Spec.Text) })
	for i, result := range results {
		if result.Check == rules.Journeys && result.Status == rules.Block && excused {
			results[i].Status = rules.Warn
		}
	}
	return results
}

// excuseJourney reports whether the run lacked a journey.
func (r *Run) excuseJourney(why Override) bool {
	lacks := slices.ContainsFunc(rules.Blocking(r.EarlyResults()), func(result rules.Result) bool { return result.Check == rules.Journeys })
	if why.Of = DigestOf(r.Spec.Text); lacks {
		r.Overrides = append(r.Overrides, why)
	}
	return lacks
}
