package pipeline

import (
	"context"
	"fmt"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// filed finds a ticket or a pull request by its marker, so that none is filed twice
// after a crash or a lost reply. Either ends the session, so one look serves all of it.
func (s *Session) filed(ctx context.Context, key report.Key) (forge.Number, error) {
	if s.own != nil {
		return s.own[key], nil
	}
	self, err := s.Self(ctx)
	if err != nil {
		return 0, err
	}
	issues, err := s.Updated(ctx, s.Run.Since, self.Login)
	if err != nil {
		return 0, err
	}
	s.own = map[report.Key]forge.Number{}
	for _, issue := range issues {
		if issue.Author.Login.Is(self.Login) {
			s.own[report.KeyOf(issue.Body)] = issue.Number
		}
	}
	return s.own[key], nil
}

// FindLostTickets learns of a ticket whose filing had no reply, before the plan that would find it again is dropped.
func (s *Session) FindLostTickets(ctx context.Context) error {
	if !s.Run.Live() {
		return nil
	}
	for _, t := range s.Run.Planned() {
		if t.Ticket != 0 {
			continue
		}
		number, err := s.filed(ctx, report.TicketKey(s.Run, t))
		if err != nil {
			return err
		}
		t.Ticket, t.Unlinked = number, number != 0
	}
	return nil
}

// fileTicket files the next ticket, whose blockers all have theirs. One at a
// time keeps a forge that spaces its writes from holding up finished steps.
func (s *Session) fileTicket(ctx context.Context) error {
	r := s.Run
	tasks := r.Planned()
	t := tasks[slices.IndexFunc(tasks, (*run.Task).Unfiled)]
	switch {
	case len(tasks) == 1:
		t.Ticket = r.Issue.Number
		return nil
	case t.Unlinked:
		return s.linkTicket(ctx, t)
	}
	key := report.TicketKey(r, t)
	number, err := s.filed(ctx, key)
	if err == nil && number == 0 {
		var ticket forge.Issue
		ticket, err = s.CreateIssue(ctx, forge.IssueDraft{
			Title: report.Title(t.Title), Body: key.Mark(report.Ticket(r, t)), Label: label(r.Settings.Labels, r.Settings.Labels.Ticket), Parent: r.Issue.Number,
		})
		number = ticket.Number
	}
	t.Ticket, t.Unlinked = number, true
	return err
}

// linkTicket is a turn of its own, so that a link which fails leaves the ticket known, for a cancel to close.
func (s *Session) linkTicket(ctx context.Context, t *run.Task) error {
	err := s.AddChild(ctx, s.Run.Issue.Number, t.Ticket)
	for _, need := range t.Needs {
		if err == nil {
			err = s.unlessDeleted(ctx, s.AddBlocker(ctx, t.Ticket, s.Run.Task(need).Ticket))
		}
	}
	t.Unlinked = false
	return err
}

func (s *Session) closeTickets(ctx context.Context) error {
	for _, t := range closable(s.Run) {
		if t.Ticket != s.Run.Issue.Number {
			if err := s.closeWith(ctx, t.Ticket, forge.Completed, report.TicketClosed(s.Run, t)); err != nil {
				return err
			}
		}
		t.TicketClosed = true
	}
	return nil
}

func (s *Session) closeObsolete(ctx context.Context) error {
	for _, ticket := range s.Run.Obsolete {
		if err := s.closeWith(ctx, ticket, forge.NotPlanned, report.Replaced(s.Run)); err != nil {
			return err
		}
	}
	s.Run.Obsolete = nil
	return nil
}

// closeWith closes a ticket or a pull request, and says why. One that was deleted needs neither.
func (s *Session) closeWith(ctx context.Context, n forge.Number, why forge.CloseReason, comment string) error {
	err := s.tell(ctx, run.Notice{On: n, Key: fmt.Sprintf("%s:closed", s.Run.ID), Body: comment})
	if err == nil {
		err = s.Unblock(ctx, n)
	}
	if err == nil {
		err = s.Close(ctx, n, why)
	}
	return s.unlessDeleted(ctx, err)
}
