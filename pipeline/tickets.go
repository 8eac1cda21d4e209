package pipeline

import (
	"context"
	"fmt"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// ownIssues finds what the run has filed by its markers, so that nothing is filed twice after a crash.
func (s *Session) ownIssues(ctx context.Context) (map[report.Key]forge.Number, error) {
	self, err := s.Self(ctx)
	if err != nil {
		return nil, err
	}
	issues, err := s.Updated(ctx, s.Run.Since, self.Login)
	own := map[report.Key]forge.Number{}
	for _, issue := range issues {
		if issue.Author.Login.Is(self.Login) {
			own[report.KeyOf(issue.Body)] = issue.Number
		}
	}
	return own, err
}

// fileTickets goes in the order of the waves, so that each ticket can name its blockers.
func (s *Session) fileTickets(ctx context.Context) error {
	r := s.Run
	if len(r.Tasks) == 1 {
		r.Tasks[0].Ticket = r.Issue.Number
		return nil
	}
	filed, err := s.ownIssues(ctx)
	if err != nil {
		return err
	}
	for _, t := range r.Tasks {
		if t.Ticket != 0 {
			continue
		}
		key := report.TicketKey(r, t)
		if t.Ticket = filed[key]; t.Ticket == 0 {
			ticket, err := s.CreateIssue(ctx, report.Title(t.Title), key.Mark(report.Ticket(r, t)), label(r.Settings.Labels, r.Settings.Labels.Ticket))
			if err != nil {
				return err
			}
			t.Ticket = ticket.Number
		}
		for _, need := range t.Needs {
			if err := s.AddBlocker(ctx, t.Ticket, r.Task(need).Ticket); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Session) closeTickets(ctx context.Context) error {
	for _, t := range closable(s.Run) {
		if t.Ticket != s.Run.Issue.Number {
			if err := s.closeWith(ctx, t.Ticket, report.TicketClosed(s.Run, t)); err != nil {
				return err
			}
		}
		t.TicketClosed = true
	}
	return nil
}

func (s *Session) closeObsolete(ctx context.Context) error {
	for _, ticket := range s.Run.Obsolete {
		if err := s.closeWith(ctx, ticket, report.Replaced(s.Run)); err != nil {
			return err
		}
	}
	s.Run.Obsolete = nil
	return nil
}

// closeWith closes a ticket or a pull request, and says why. One that was deleted needs neither.
func (s *Session) closeWith(ctx context.Context, n forge.Number, reason string) error {
	_, err := s.post(ctx, run.Notice{On: n, Key: fmt.Sprintf("%s:closed", s.Run.ID), Body: reason})
	if err == nil {
		err = s.Unblock(ctx, n)
	}
	if err == nil {
		err = s.Close(ctx, n)
	}
	return unlessGone(err)
}
