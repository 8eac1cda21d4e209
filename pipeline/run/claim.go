package run

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/spec"
)

// Showing is how a criterion is shown to be met.
type Showing string

// A criterion needs a proof, unless the planner marks it as one that must only keep passing, or that no command can show.
const (
	ByProof   Showing = ""
	ByKeeping Showing = "keeps passing"
	ByModel   Showing = "no command"
)

// Identity knows a criterion by its text, because a new spec numbers its criteria afresh.
func Identity(c spec.Criterion) Digest { return DigestOf(c.Text) }

// Mark records how a criterion is to be shown.
func (r *Run) Mark(c spec.Criterion, how Showing) { put(&r.Marks, Identity(c), how) }

// Showing returns how a criterion is to be shown.
func (r *Run) Showing(c spec.Criterion) Showing { return r.Marks[Identity(c)] }

// Claim is a proof that an agent named.
type Claim struct {
	proof.Claim
	Of Digest `json:"of"`
	// Serial grows with each step of the run, so that the newest claim for a criterion is known.
	Serial int `json:"serial,omitempty"`
}

// Demand is a criterion that a commit must meet.
type Demand struct {
	spec.Criterion
	Showing Showing
	// Claim has no command if nobody has named one.
	Claim proof.Claim
}

// demands pairs each criterion with the newest of the claims.
func (r *Run) demands(criteria []spec.Criterion, claims []Claim) []Demand {
	newest := map[Digest]Claim{}
	for _, claim := range claims {
		if claim.Serial >= newest[claim.Of].Serial {
			newest[claim.Of] = claim
		}
	}
	demands := make([]Demand, len(criteria))
	for i, c := range criteria {
		d := Demand{Criterion: c, Showing: r.Showing(c)}
		if d.Showing != ByModel {
			d.Claim = newest[Identity(c)].Claim
		}
		if d.Showing == ByKeeping {
			d.Claim.Command = cmp.Or(d.Claim.Command, r.Settings.Test)
		}
		d.Claim.Criterion = c.ID
		demands[i] = d
	}
	return demands
}

// claims lists those that were made as far as a wave, with those of the fixes that count.
func (r *Run) claims(wave int, counts func(*Fix) bool) []Claim {
	var claims []Claim
	if r.Extension != nil {
		claims = slices.Clone(r.Extension.Claims)
	}
	for _, t := range r.Tasks {
		if t.Wave <= wave {
			claims = append(claims, t.Work.Claims...)
		}
	}
	for _, w := range r.Waves[:min(wave, len(r.Waves))] {
		claims = append(claims, w.Work.Claims...)
	}
	for _, f := range r.Fixes {
		if f.Work != nil && counts(f) {
			claims = append(claims, f.Work.Claims...)
		}
	}
	return claims
}

var namedWave = regexp.MustCompile(`(?i)(?:\blive (?:from|in|at) |[(\[])wave:? (\d{1,4})\b`)

// LiveIn returns the wave in which a criterion's proof first runs: its task's, or a later one that its text names.
// It is 0 for a criterion that no task delivers.
func (r *Run) LiveIn(c spec.Criterion) int {
	owner := r.Owner(c)
	if owner == nil {
		return 0
	}
	if found := namedWave.FindStringSubmatch(c.Text); found != nil {
		named, _ := strconv.Atoi(found[1]) // the pattern lets only digits through
		return max(owner.Wave, min(named, r.LastWave()))
	}
	return owner.Wave
}

// liveIn lists the criteria that some waves make live.
func (r *Run) liveIn(waves ...int) []spec.Criterion {
	return slices.DeleteFunc(r.LiveCriteria(), func(c spec.Criterion) bool { return !slices.Contains(waves, r.LiveIn(c)) })
}

// Claimable lists the criteria whose proofs a step's agent may name: those of its own work, and
// those of the waves below it, whose tests it may have to move.
func (r *Run) Claimable(step Step) []spec.Criterion {
	stage := r.Flow.Stage(step.Stage)
	return slices.DeleteFunc(r.LiveCriteria(), func(c spec.Criterion) bool {
		switch owner := r.Owner(c); {
		case owner == nil:
			return !r.Inherited(c)
		case stage == nil:
			return !r.Built(owner) || step.Stage == flow.Resolve
		case stage.Point == flow.EachTask:
			return string(owner.ID) != step.Subject && owner.Wave >= r.Task(plan.ID(step.Subject)).Wave
		default:
			return owner.Wave > len(r.Waves)
		}
	})
}

// Briefed lists the demands that a step's agent is told of. A task hears only of its own, and of an earlier run's.
func (r *Run) Briefed(step Step) []Demand {
	criteria := r.Claimable(step)
	if stage := r.Flow.Stage(step.Stage); stage != nil && stage.Point == flow.EachTask {
		criteria = without(criteria, func(c spec.Criterion) bool { return !r.Inherited(c) && string(r.Owner(c).ID) != step.Subject })
	}
	return r.demands(criteria, r.allClaims())
}

func (r *Run) allClaims() []Claim {
	return append(r.claims(r.LastWave(), anyFix), r.Verifying.Work.Claims...)
}
