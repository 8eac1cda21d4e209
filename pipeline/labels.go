package pipeline

import (
	"context"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
)

// OwnLabels lists the labels that a repository needs.
func OwnLabels(names config.Labels) []forge.Label {
	return []forge.Label{
		{Name: string(names.Ready), Color: "0e8a16", Description: "The spec is ready: wavestack builds it"},
		{Name: string(names.NeedsInfo), Color: "d876e3", Description: "The spec has gaps"},
		{Name: string(names.Waiting), Color: "c5def5", Description: "Blocked by another issue"},
		{Name: string(names.Parked), Color: "d93f0b", Description: "A person is needed"},
		{Name: string(names.Review), Color: "1d76db", Description: "The pull requests are ready for review"},
		{Name: string(names.Ticket), Color: "ededed", Description: "One task of a larger issue"},
	}
}

func label(names config.Labels, name config.Label) forge.Label {
	for _, label := range OwnLabels(names) {
		if name.Is(label.Name) {
			return label
		}
	}
	return forge.Label{}
}

// showLabels sets the label of the run's phase, and removes those that it set for another. It never takes over a person's.
func (s *Session) showLabels(ctx context.Context) error {
	r, names := s.Run, s.Run.Settings.Labels
	wanted := map[run.Phase]config.Label{
		run.Refused: names.NeedsInfo, run.Waiting: names.Waiting, run.Parked: names.Parked, run.InReview: names.Review,
	}[r.Phase]
	for name := range s.Thread.Labels {
		if !wanted.Is(name) {
			if err := s.RemoveLabel(ctx, r.Issue.Number, name); err != nil {
				return err
			}
			delete(s.Thread.Labels, name)
		}
	}
	set, own := s.Thread.Labels[string(wanted)]
	if wanted == "" || set {
		return nil
	}
	if !own {
		issue, err := s.Issue(ctx, r.Issue.Number)
		if err != nil || issue.HasLabel(string(wanted)) {
			return err
		}
		s.Thread.Labels = map[string]bool{string(wanted): false}
		if err := s.save(ctx); err != nil {
			return err
		}
	}
	err := s.AddLabel(ctx, r.Issue.Number, label(names, wanted))
	s.Thread.Labels[string(wanted)] = unlessGone(err) == nil
	return err
}
