package bot

import (
	"context"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
)

// readOrders obeys what operators have asked for on the command line, as it would the same comments.
// Whoever can write to the database needs no other proof of trust.
func (l *look) readOrders(ctx context.Context) error { return l.eachOrder(ctx, l.obey) }

func (l *look) eachOrder(ctx context.Context, do func(context.Context, request) error) error {
	for _, order := range l.Thread.Orders {
		if order.Answer != "" {
			continue
		}
		l.Log.Info("order", "issue", run.ThreadKey{Repo: l.Key, Number: l.issue.Number}.String(), "run", order.Run, "verb", order.Verb)
		req := request{command: &command{verb: verb(order.Verb), budget: order.BudgetUSD}, on: l.issue.Number, order: order}
		if l.Run.ID != order.Run {
			l.answer(req, report.Declined, "a newer run has begun since the order was given")
		} else if err := do(ctx, req); err != nil {
			return err
		}
	}
	return nil
}

// onlyCancel declines all other orders. A cancel may be the only way left to close the run's tickets and pull requests.
func (l *look) onlyCancel(ctx context.Context, why string) error {
	return l.eachOrder(ctx, func(ctx context.Context, req request) error {
		if req.verb == cancel {
			return l.cancel(ctx, req)
		}
		l.answer(req, report.Declined, why)
		return nil
	})
}

// answerOrder tells the operator. The issue hears only of an order that changed its run.
func (l *look) answerOrder(order *run.Order, reply report.Reply, detail string) {
	order.Answer, order.Declined = reply.Text(l.Run, detail), reply != report.Cancelling && reply != report.Resumed
	if !order.Declined {
		l.Reply(l.issue.Number, "order:"+string(order.ID), report.Ordered(order))
	}
}
