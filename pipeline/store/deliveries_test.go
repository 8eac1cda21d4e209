package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime"
	"testing"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
)

// deliverTogether holds up the database until all the deliveries wait for one transaction.
func deliverTogether(t *testing.T, s *Store, deliveries ...func() error) []chan error {
	t.Helper()
	var results []chan error
	waitFor := func(waiting int) {
		for settled := false; !settled; runtime.Gosched() {
			s.inbox.mu.Lock()
			settled = s.inbox.busy && len(s.inbox.waiting) == waiting
			s.inbox.mu.Unlock()
		}
	}
	must(t, s.transact(t.Context(), func(*sql.Tx) error {
		first := func() error { return s.Deliver(t.Context(), repo, forge.Hint{}, []byte("{}")) }
		for i, deliver := range append([]func() error{first}, deliveries...) {
			result := make(chan error, 1)
			results = append(results, result)
			go func() { result <- deliver() }()
			waitFor(i)
		}
		return nil
	}))
	must(t, next(t, results[0]))
	return results[1:]
}

func TestDeliveriesThatArriveTogetherShareATransactionAndAHint(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		var deliveries []func() error
		for i := range maxRows + 1 {
			deliveries = append(deliveries, func() error {
				return s.Deliver(t.Context(), repo, forge.Hint{Delivery: fmt.Sprint(i), Number: 1, Act: &forge.Act{}}, []byte("{}"))
			})
		}
		for _, result := range deliverTogether(t, s, deliveries...) {
			must(t, next(t, result))
		}
		acts, err := s.Acts(t.Context(), run.ThreadKey{Repo: repo, Number: 1})
		if stored := count(t, s, "deliveries WHERE subject = '#1'"); err != nil || stored != maxRows+1 || len(acts) != maxRows+1 {
			t.Errorf("%d deliveries and %d acts are stored, %v", stored, len(acts), err)
		}
		if count(t, s, "threads WHERE hints = 2") != 1 {
			t.Error("the deliveries did not come in two groups")
		}
	})
}

func TestADeliveryThatFailsOrIsGivenUpTakesNoOtherWithIt(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		s := openAt(t, db)
		with := func(body []byte) func() error {
			return func() error { return s.Deliver(t.Context(), repo, forge.Hint{Number: 1}, body) }
		}
		results := deliverTogether(t, s, with([]byte("{}")), with(nil), with([]byte("{}")))
		must(t, errors.Join(next(t, results[0]), next(t, results[2])))
		if next(t, results[1]) == nil || count(t, s, "deliveries WHERE subject = '#1'") != 2 {
			t.Error("a delivery with no body was stored, or another was stored twice")
		}
		gone, hangUp := context.WithCancel(t.Context())
		hangUp()
		_ = s.Deliver(gone, repo, forge.Hint{}, []byte("{}")) // it may be stored or not
		hint(t, s, forge.Hint{})
	})
}

func TestADeliveryIsListedWithTheRunThatItConcerns(t *testing.T) {
	onBoth(t, func(t *testing.T, db config.Database) {
		v := serve(t, openAt(t, db))
		must(t, v.Save(t.Context(), v.thread().Lease, running(), []Subject{BranchSubject("main")}))
		hint(t, v.Store, forge.Hint{Branch: "main"})
		got, err := v.Deliveries(t.Context(), Page{Size: 9})
		if err != nil || len(got) != 2 || got[0].Verdict != RunsRead || got[1].Run != "run" || got[1].At.IsZero() {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}
