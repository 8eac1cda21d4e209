package flow

import (
	"cmp"
	"slices"
)

const (
	maxRetries = 10
	maxCalls   = 10
)

// assignJob works out what the stage does, and refuses the keys that mean nothing for it.
func (r *row) assignJob(roles Roles) error {
	role, known := roles.Get(r.Role)
	switch {
	case slices.Contains(reserved, r.Name):
		return r.fault("has a name that the bot keeps for itself")
	case (r.Role == "") == (r.Gate == ""):
		return r.fault("needs either a role or a gate")
	case r.Gate != "" && !slices.Contains(gates, r.Gate):
		return r.fault("has the unknown gate %q: use %s", r.Gate, oneOf(gates))
	case r.Gate != "":
		r.Job = r.Gate
	case !known:
		return r.fault("has the unknown role %q: write %s/roles/%s.md, or use %s", r.Role, Folder, r.Role, oneOf(roles.Names()))
	case role.Access == Writes:
		r.Job = Writing
	case r.Name == Readiness:
		r.Job = Judging
	case r.Name == Plan:
		r.Job = Drafting
	case r.Name == Spec:
		r.Job = Composing
	case r.Produces != "":
		r.Job = Authoring
	default:
		r.Job = Reviewing
	}
	return cmp.Or(r.checkKeys(), r.checkValues())
}

func (r *row) checkKeys() error {
	is := func(jobs ...Job) bool { return slices.Contains(jobs, r.Job) }
	for _, key := range []struct {
		name, whose       string
		set, fits, needed bool
	}{
		{"tier", "a role", r.Tier != "", r.Role != "", false},
		{"includes or names", "a role", len(r.Includes)+len(r.Names) > 0, r.Role != "", false},
		{"produces", "a role, other than in readiness", r.Produces != "", is(Drafting, Writing, Authoring), false},
		{"assigned", "a writing role on each task", r.Assigned, is(Writing) && r.Point == EachTask, false},
		{"advises", "the readiness stage", r.Advises, is(Judging), false},
		{"beside", "a read-only role", r.Beside != "", is(Reviewing, Authoring), false},
		{"for_each", "a read-only role that produces an artifact", r.ForEach != "", is(Authoring), false},
		{"at_most", "a stage with for_each", r.AtMost != 0, r.ForEach != "", true},
		{"over_lines", "a review", r.OverLines != 0, is(Reviewing), false},
		{"command", "the command gate", r.Command != "", is(Command), true},
		{"artifact", "the first-line and schema gates", r.Artifact != "", is(FirstLine, Fits), true},
		{"pattern", "the first-line gate", r.Pattern != "", is(FirstLine), true},
		{"schema", "the schema gate", r.Schema != "", is(Fits), true},
		{"edges or retries", "a stage that is not beside another", r.OnSuccess+r.OnFailure+r.OnExhausted != "" || r.Retries != unset, r.Beside == "", false},
	} {
		if key.set && !key.fits {
			return r.fault("has %s, which is only for %s", key.name, key.whose)
		} else if !key.set && key.fits && key.needed {
			return r.fault("needs %s", key.name)
		}
	}
	return nil
}

func (r *row) checkValues() error {
	switch planned := r.Job == Judging || r.Job == Drafting || r.Job == Composing; {
	case r.Point == Planning && r.Job == Writing:
		return r.fault("has the writing role %s, but nothing is written before the plan", r.Role)
	case r.Point != Planning && (planned || r.Name == Readiness || r.Name == Plan):
		return r.fault("belongs under %s", Planning)
	case r.Retries != unset && (r.Retries < 0 || r.Retries > maxRetries):
		return r.fault("has %d retries: give 0 to %d", r.Retries, maxRetries)
	case r.AtMost < 0 || r.AtMost > maxCalls:
		return r.fault("has at_most %d: give 1 to %d", r.AtMost, maxCalls)
	case r.Produces != "" && !validName.MatchString(string(r.Produces)):
		return r.fault("produces %q: name an artifact in small letters, digits and dashes", r.Produces)
	}
	if err := cmp.Or(checkTier(cmp.Or(r.Tier, "execution")), r.checkRule()); err != nil {
		return r.fault("is wrong: %v", err)
	}
	return nil
}

func (d *draft) checkReferences(r *row) error {
	for _, name := range []Name{r.OnSuccess, r.OnFailure, r.OnExhausted} {
		switch target := d.Stage(name); {
		case name == "" || name == Done || name == Escalate:
		case target == nil || target.Point != r.Point:
			return r.fault("leads to %s, and %s has no such stage", name, r.Point)
		case target.Beside != "":
			return r.fault("leads to %s, which runs beside %s: name that one", name, target.Beside)
		}
	}
	if lead := d.Stage(r.Beside); r.Beside != "" && (lead == nil || lead.Point != r.Point || lead.Beside != "" || lead.Job != r.Job) {
		return r.fault("runs beside %s, which must be another stage of %s with edges of its own: two reviews, or two that produce artifacts", r.Beside, r.Point)
	}
	if first := d.Producer(r.Produces); r.Produces != "" && first != &r.Stage {
		return r.fault("produces %s, as stage %s does", r.Produces, first.Name)
	}
	for _, artifact := range r.requires() {
		if d.Producer(artifact) == nil {
			return r.fault("requires %s, which no stage produces", artifact)
		}
	}
	return nil
}

// completeEdges has an agent that fails try once more. A review or a gate would only say the same again, so it escalates.
func (d *draft) completeEdges(r *row) error {
	if r.Beside != "" {
		r.Retries = 0
		return nil
	}
	judges := r.Gate != "" || r.Job == Reviewing
	switch {
	case judges && r.OnFailure == r.Name:
		return r.fault("fails to itself, which would ask again until it gives in: name a stage that mends the work")
	case judges && r.OnFailure == "" && r.Retries > 0:
		return r.fault("has retries, and no on_failure to say who mends the work")
	case !judges:
		r.OnFailure = cmp.Or(r.OnFailure, r.Name)
	}
	if r.Retries == unset {
		r.Retries = 1
	}
	r.Charged, r.OnExhausted = r.Name, cmp.Or(r.OnExhausted, Escalate)
	return nil
}

// chargeProducer makes a gate on an artifact fail as the stage that produced it would.
func (d *draft) chargeProducer(r *row) error {
	if r.OnFailure != "" || r.Beside != "" {
		return nil
	}
	r.OnFailure, r.Retries = Escalate, 0
	if r.Artifact != "" {
		if p := d.lead(d.Producer(r.Artifact)); p.Point == r.Point {
			r.Charged, r.OnFailure, r.Retries, r.OnExhausted = p.Name, p.OnFailure, p.Retries, p.OnExhausted
		}
	}
	return nil
}

// lead returns the stage whose edges s follows.
func (f *Flow) lead(s *Stage) *Stage { return f.Stage(cmp.Or(s.Beside, s.Name)) }

// offerArtifacts hands what no stage requires to the next agent, so that one new row is enough to be heard.
func (f *Flow) offerArtifacts() {
	for _, s := range f.Stages {
		if s.Produces == "" || f.find(func(other *Stage) bool { return other.Role != "" && slices.Contains(other.requires(), s.Produces) }) != nil {
			continue
		}
		later := f.path(f.lead(s).OnSuccess)
		for _, point := range Points[slices.Index(Points, s.Point)+1:] {
			later = append(later, f.path(f.Entry(point))...)
		}
		if i := slices.IndexFunc(later, func(next *Stage) bool { return next.Role != "" }); i >= 0 {
			for _, next := range f.Group(later[i].Name) {
				next.Offered = append(next.Offered, s.Produces)
			}
		}
	}
}
