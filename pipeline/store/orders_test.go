package store

import (
	"context"
	"errors"
	"testing"
	"time"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
)

func TestAnOrderWaitsForALiveHolderAndOustsOneWhoseTimeIsUp(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		hint(t, s, forge.Hint{Number: 1})
		holder, err := (&queue{Store: s, name: threadQueue}).claim(t.Context())
		must(t, err)
		operator, err := Attach(db)
		must(t, err)
		defer operator.Close()
		order := run.Order{ID: "order", Run: "run", Verb: run.OrderCancel}

		execute(t, s, `UPDATE leases SET closed_until = closed_until + 600000`)
		brief, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
		defer stop()
		if err := operator.PlaceOrder(brief, holder.Thread(), order); err == nil {
			t.Fatal("the order was placed under a live holder")
		}
		must(t, s.Save(t.Context(), holder, running(), nil))

		execute(t, s, `UPDATE leases SET closed_until = 1`)
		must(t, operator.PlaceOrder(t.Context(), holder.Thread(), order))
		if err := s.Save(t.Context(), holder, running(), nil); !errors.Is(err, ErrLeaseLost) {
			t.Errorf("the old holder's save gave %v", err)
		}
		state, err := s.Load(t.Context(), next(t, serve(t, s).threads).Lease)
		must(t, err)
		if orders := state.Thread.Orders; len(orders) != 1 || *orders[0] != order || state.Hints != 2 {
			t.Errorf("the next holder found %+v", state)
		}
	})
}
