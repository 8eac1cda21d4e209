package run

import (
	"cmp"
	"slices"

	"wavestack/config"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
)

// Team is who can work on a run: the repository's own roles, and the server's agents with their models.
type Team struct {
	Roles  flow.Roles                               `json:"roles,omitempty"`
	Agent  string                                   `json:"agent,omitempty"`
	Models map[string]map[config.Tier]config.Models `json:"models,omitempty"`
}

// Casting says who does a step.
type Casting struct {
	Role  plan.Role `json:"role,omitempty"`
	Agent string    `json:"agent,omitempty"`
	Model string    `json:"model,omitempty"`
	// Unavailable is the model that was tried first, if this one is the fallback.
	Unavailable string `json:"unavailable_model,omitempty"`
	// Reserve is the model to fall back on, if there is still one.
	Reserve string `json:"-"`
}

// Cast picks the role, the agent and the model for a step. For a gate it picks none.
func (r *Run) Cast(step Step) Casting {
	stage := r.Flow.Stage(step.Stage)
	switch step.Stage {
	case flow.Split:
		stage = r.Flow.Stage(flow.Plan)
	case flow.Fix, flow.Resolve:
		stage = &flow.Stage{Role: plan.Developer}
	default:
	}
	if stage == nil || stage.Role == "" {
		return Casting{}
	}
	name, tier := stage.Role, stage.Tier
	if stage.Point == flow.EachTask && stage.Job == flow.Writing {
		t := r.Task(plan.ID(step.Subject))
		if stage.Assigned && t.Role != "" && t.Role != plan.Developer {
			name = t.Role
		}
		if t.Hard {
			tier = config.Reasoning
		}
	}
	role, _ := r.Team.Roles.Get(name) // a run with an unknown role is parked
	agent := cmp.Or(role.Agent, r.Team.Agent)
	models := r.Team.Models[agent][cmp.Or(tier, role.Tier)]
	switch {
	case step.Fallback:
		return Casting{Role: name, Agent: agent, Model: cmp.Or(models.Fallback, models.Preferred), Unavailable: models.Preferred}
	case models.Fallback == models.Preferred:
		return Casting{Role: name, Agent: agent, Model: models.Preferred}
	}
	return Casting{Role: name, Agent: agent, Model: models.Preferred, Reserve: models.Fallback}
}

// WithModel marks a step whose preferred model has proved unavailable.
func (r *Run) WithModel(step Step) Step {
	step.Fallback = slices.Contains(r.FellBack, step)
	return step
}
