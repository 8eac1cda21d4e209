package pipeline

import (
	"context"
	"slices"

	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// collisions finds the other live runs that have yet to land changes to the files in this run's plan.
func (s *Session) collisions(ctx context.Context) ([]run.Collision, error) {
	others, err := s.Store.LiveRuns(ctx, s.Key)
	var found []run.Collision
	for _, other := range others {
		if files := plan.Overlap(filesToLand(s.Run), filesToLand(other)); other.ID != s.Run.ID && len(files) > 0 {
			found = append(found, run.Collision{Issue: other.Issue.Number, Run: other.ID, Files: files})
		}
	}
	return found, err
}

func filesToLand(r *run.Run) []string {
	var files []string
	for _, t := range r.Tasks {
		if !r.Finished(t) {
			files = append(files, t.Files...)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Awaited lists the issues of the runs that this one has been told to let go first, while they last.
func (s *Session) Awaited(ctx context.Context) ([]run.Ref, error) {
	r := s.Run
	if !r.Yields {
		return nil, nil
	}
	others, err := s.Store.LiveRuns(ctx, s.Key)
	var awaited []run.Ref
	for _, other := range others {
		collides := slices.ContainsFunc(r.Collisions, func(c run.Collision) bool { return c.Run == other.ID })
		if collides && !slices.Contains(other.Blockers, run.Ref{Number: r.Issue.Number}) { // or both would wait for ever
			awaited = append(awaited, run.Ref{Number: other.Issue.Number})
		}
	}
	return awaited, err
}
