package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
)

func buildingFlow(library *flow.Library, name string) (*flow.Flow, error) {
	if strings.EqualFold(name, flow.Spec) {
		return nil, fmt.Errorf("the flow %s builds nothing: /spec runs it", flow.Spec)
	}
	found, err := library.Flow(name)
	if err == nil {
		found.AppointVerifier()
	}
	return found, err
}

// CheckFlow gives a StartError if no run could use the flow with that name.
func (r *Repository) CheckFlow(ctx context.Context, name string) error {
	now, err := TakeSnapshot(ctx, r.Repo, r.mirror)
	if err != nil {
		return err
	}
	library, err := now.library(ctx)
	if err != nil {
		return err
	}
	if _, err := buildingFlow(library, name); err != nil {
		return StartError{err}
	}
	return nil
}

// assembleTeam gives the run its flow, once, and the roles and models as they are now.
func (s *Session) assembleTeam(library *flow.Library, settings config.Repository) (err error) {
	r := s.Run
	switch {
	case r.Flow != nil:
	case r.DraftsSpec:
		r.Flow, err = library.Flow(flow.Spec)
	default:
		r.Flow, err = buildingFlow(library, cmp.Or(r.FlowName, settings.Flow))
	}
	if err != nil {
		return fault{err}
	}
	team := run.Team{Roles: flow.Roles{}, Agent: s.Settings.Agent, Models: map[string]map[config.Tier]config.Models{}}
	maps.Copy(team.Roles, r.Team.Roles) // the flow may still need one that has been deleted
	maps.Copy(team.Roles, library.Roles)
	for name, agent := range s.Settings.Agents {
		team.Models[name] = agent.Models
	}
	for _, name := range slices.Sorted(maps.Keys(library.Roles)) {
		if agent := team.Roles[name].Agent; agent != "" && s.Agents[agent] == nil {
			known := strings.Join(slices.Sorted(maps.Keys(s.Agents)), ", ")
			return fault{fmt.Errorf("%s/roles/%s.md: agent is %q, and the server has only: %s", flow.Folder, name, agent, known)}
		}
	}
	r.Team = team
	return nil
}
