package pipeline

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// Session is one turn of work on a thread, under its lease. After an error it
// is thrown away, with all that it has not saved.
type Session struct {
	*Repository
	*store.State
	// Unfinished is an error that the session has gone on past. The thread must be tried again.
	Unfinished error

	lease store.Lease
	// refused is set once the forge has refused a write, and unposted holds the comments among those.
	refused  bool
	unposted []run.Notice
	// own holds what the run had filed when the session first asked.
	own map[report.Key]forge.Number
}

// Open starts a session.
func (r *Repository) Open(ctx context.Context, lease store.Lease) (*Session, error) {
	state, err := r.Store.Load(ctx, lease)
	return &Session{Repository: r, State: state, lease: lease}, err
}

// maxActions ends a session in which a chore fails to settle, which would be a bug.
const maxActions = 5000

// Advance does all that the run is ready for, and shows people where it stands.
func (s *Session) Advance(ctx context.Context) error {
	if s.Run == nil {
		return s.show(ctx)
	}
	if err := s.readSpend(ctx); err != nil {
		return err
	}
	for range maxActions {
		next := conduct(s.Run)
		if i := slices.IndexFunc(next.chores, func(c chore) bool { return localChores[c] != nil }); i >= 0 {
			if err := s.attempt(ctx, next.chores[i], localChores[next.chores[i]]); err != nil {
				return err
			}
			continue
		}
		if folded, err := s.foldOne(ctx, next); err != nil {
			return err
		} else if folded {
			continue
		}
		s.adopt(next)
		if len(next.chores) == 0 {
			return s.show(ctx)
		}
		if err := s.flush(ctx); err != nil {
			return err
		}
		if err := s.attempt(ctx, next.chores[0], forgeChores[next.chores[0]]); err != nil {
			return err
		}
	}
	s.Run.Fault = fmt.Sprintf("a bug in wavestack: the run did not settle, and still wants to %v", conduct(s.Run).chores)
	s.adopt(conduct(s.Run))
	return s.show(ctx)
}

// Assess updates the run's phase and parks, and starts nothing.
func (s *Session) Assess() {
	next := conduct(s.Run)
	s.Run.Phase, s.Run.Parks = next.phase, next.parks
}

func (s *Session) adopt(next agenda) {
	r := s.Run
	if r.Phase != next.phase {
		s.Log.Info("run", "issue", s.lease.Thread().String(), "run", r.ID, "phase", next.phase)
	}
	r.Phase, r.Parks, r.Running = next.phase, next.parks, next.steps
}

// foldOne takes in the outcome of one finished step. Of a step that is no longer wanted, only the cost counts.
func (s *Session) foldOne(ctx context.Context, next agenda) (bool, error) {
	if next.undecided {
		return false, nil
	}
	finished, err := s.Store.Finished(ctx, s.Run.ID)
	for _, f := range finished {
		if slices.Contains(s.Taken, f.ID) {
			continue
		}
		s.Taken = append(s.Taken, f.ID)
		r := s.Run
		r.Estimated = r.Estimated || f.Outcome.Estimated
		counts := slices.Contains(next.steps, f.Step)
		if counts {
			r.Running = slices.DeleteFunc(r.Running, func(step run.Step) bool { return step == f.Step })
			f.Outcome.Failure = fold(r, f.Step, f.Outcome)
		}
		span := f.Outcome.Span(f.Step)
		if !counts {
			span.Verdict = run.Discarded
		}
		r.Trace = append(r.Trace, span)
		return true, s.readSpend(ctx)
	}
	return false, err
}

// save stores the state, after the commits that it names.
func (s *Session) save(ctx context.Context) error {
	if s.Run.Live() {
		if err := s.keepNamedCommits(ctx); err != nil {
			return err
		}
	}
	subjects := watched(s.Run)
	if s.Rest = restOf(s.Run); subjects == nil && !s.Thread.Retry.At.IsZero() { // a restart forgets the timer
		subjects, s.Rest = []store.Subject{store.EverySweep}, time.Until(s.Thread.Retry.At)
	}
	return s.Store.Save(ctx, s.lease, s.State, subjects)
}

func (s *Session) keepNamedCommits(ctx context.Context) error {
	kept, err := s.Store.BundleTips(ctx, s.Run.ID)
	fresh := slices.DeleteFunc(namedCommits(s.Run), func(commit git.ID) bool { return slices.Contains(kept, commit) })
	if err != nil || len(fresh) == 0 {
		return err
	}
	repo, err := s.commits(ctx, s.Run.ID) // another server may have fetched them
	for _, commit := range fresh {
		if err == nil {
			err = s.keep(ctx, repo, s.Run, commit)
		}
	}
	return err
}

// namedCommits lists the commits that the run needs and that agents did not make. Theirs are kept with their outcomes.
func namedCommits(r *run.Run) []git.ID {
	commits := []git.ID{r.Start, r.Origin, r.Verifying.Base}
	for _, point := range r.UnpushedCheckpoints() {
		commits = append(commits, point.Commit)
	}
	for _, step := range r.Running {
		commits = append(commits, step.Base)
	}
	if wave := r.CurrentWave(); wave != nil {
		commits = append(commits, wave.Base)
		if wave.Merges != nil {
			commits = append(commits, wave.Whole().Commit)
		}
	}
	for _, t := range r.Tasks {
		if !r.Built(t) {
			commits = append(commits, t.Base)
		}
		if t.HeadStart != nil && !r.Built(t) {
			commits = append(commits, t.HeadStart.Floor)
		}
	}
	for _, l := range r.Stack.Open() {
		commits = append(commits, l.Remote, l.Published.Head, l.Proposed.Head)
		for _, change := range l.Pending {
			commits = append(commits, change.Commit)
		}
	}
	slices.Sort(commits)
	return slices.DeleteFunc(slices.Compact(commits), func(id git.ID) bool { return id == "" })
}
