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

const maxFlowFiles = 200

// library reads the flows and roles on the default branch.
func (s snapshot) library(ctx context.Context) (*flow.Library, error) {
	names, err := s.git.FilesUnder(ctx, s.branches[s.defaultBranch], flow.Folder)
	if err != nil {
		return nil, err
	}
	if names = slices.DeleteFunc(names, func(name string) bool { return !flow.Reads(name) }); len(names) > maxFlowFiles {
		return nil, fault{fmt.Errorf("%s holds %d flows and roles, and the limit is %d", flow.Folder, len(names), maxFlowFiles)}
	}
	files := map[string][]byte{}
	for _, name := range names {
		if files[name], err = s.read(ctx, s.defaultBranch, name); err != nil {
			return nil, err
		}
	}
	library, err := flow.NewLibrary(files)
	if err != nil {
		return nil, fault{err}
	}
	return library, nil
}

// assembleTeam gives the run its flow, once, and the roles and models as they are now.
func (s *Session) assembleTeam(library *flow.Library, settings config.Repository) (err error) {
	r := s.Run
	switch name := cmp.Or(r.FlowName, settings.Flow); {
	case r.Flow != nil:
	case r.DraftsSpec:
		r.Flow, err = library.Flow(flow.Spec)
	case strings.EqualFold(name, flow.Spec):
		err = fmt.Errorf("the flow %s builds nothing: /spec runs it", flow.Spec)
	default:
		r.Flow, err = library.Flow(name)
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
