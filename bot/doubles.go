package bot

import (
	"context"
	"errors"
	"slices"

	"wavestack/forge"
	"wavestack/pipeline/report"
)

// A write that its server has given up on can still land, after the next
// server has looked for it and made its own. Then one marker shows twice.

// closeDoubledTickets closes each ticket whose task has another.
func (r *repository) closeDoubledTickets(ctx context.Context, issues []forge.Issue) error {
	self, err := r.Self(ctx)
	if err != nil {
		return err
	}
	tickets := slices.DeleteFunc(slices.Clone(issues), func(issue forge.Issue) bool {
		return !issue.Open || !issue.Author.Login.Is(self.Login) || !report.KeyOf(issue.Body).IsTicket()
	})
	if len(tickets) == 0 {
		return nil
	}
	runs, err := r.Store.LiveRuns(ctx, r.Key)
	filed := map[report.Key]forge.Number{}
	for _, live := range runs {
		for _, task := range live.Planned() {
			filed[report.TicketKey(live, task)] = task.Ticket
		}
	}
	for _, ticket := range tickets {
		if kept := filed[report.KeyOf(ticket.Body)]; kept != 0 && kept != ticket.Number {
			r.Log.Info("closing a doubled ticket", "repository", r.Key, "ticket", ticket.Number, "kept", kept)
			err = errors.Join(err, r.Unblock(ctx, ticket.Number), r.Close(ctx, ticket.Number, forge.NotPlanned))
		}
	}
	return err
}

// removeDoubledComments keeps the first comment with each marker, or the one that the run edits. A failure only leaves a double.
func (l *look) removeDoubledComments(ctx context.Context) {
	own := slices.DeleteFunc(slices.Clone(l.comments), func(c forge.Comment) bool {
		return !c.Author.Login.Is(l.self.Login) || report.KeyOf(c.Body) == ""
	})
	kept := map[report.Key]forge.Comment{}
	for _, comment := range own {
		if key := report.KeyOf(comment.Body); kept[key].ID == 0 || (l.Run != nil && comment.ID == l.Run.Shown.Status) {
			kept[key] = comment
		}
	}
	for _, comment := range own {
		// On a shared account, a copy that differs may be a person's.
		if first := kept[report.KeyOf(comment.Body)]; first.ID == comment.ID || (l.self.Shared && first.Body != comment.Body) {
			continue
		}
		l.Log.Info("removing a doubled comment", "comment", comment.URL)
		if err := l.DeleteComment(ctx, comment.ID); err != nil {
			l.Log.Warn("remove a doubled comment", "comment", comment.URL, "error", err)
		}
	}
}
