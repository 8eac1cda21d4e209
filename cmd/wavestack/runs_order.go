package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wavestack/internal/markdown"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// orderResult is what became of an order. Its tags are the format of --json.
type orderResult struct {
	Issue string `json:"issue"`
	Run   int    `json:"run"`
	// Result is accepted, declined or queued.
	Result  string `json:"result"`
	Message string `json:"message"`
}

func newRunsCancelCommand(o *runsOptions) *cobra.Command {
	return o.orderCommand(&run.Order{Verb: run.OrderCancel}, "End a run, as the comment /build cancel does")
}

func newRunsResumeCommand(o *runsOptions) *cobra.Command {
	order := &run.Order{Verb: run.OrderResume}
	cmd := o.orderCommand(order, "Go on with a parked run, as the comment /build resume does")
	cmd.Flags().Float64Var(&order.BudgetUSD, "budget", 0, "raise the run's cap to `N` dollars")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if usd := order.BudgetUSD; cmd.Flags().Changed("budget") && (usd <= 0 || math.IsNaN(usd) || math.IsInf(usd, 0)) {
			return errors.New("--budget takes the run's whole cap in dollars, such as 50 or 12.50")
		}
		return nil
	}
	return cmd
}

// orderCommand only leaves the order in the database. A server carries it out, under the issue's lease.
func (o *runsOptions) orderCommand(order *run.Order, short string) *cobra.Command {
	var wait time.Duration
	cmd := o.command(string(order.Verb), short, func(cmd *cobra.Command, found *storedRun) error {
		order.ID, order.Run = run.NewID(), found.Run.ID
		if err := found.place(cmd.Context(), *order); err != nil {
			return fmt.Errorf("nothing was done: %w", err)
		}
		answered, err := found.awaitAnswer(cmd.Context(), order.ID, wait)
		if err != nil {
			return fmt.Errorf("the order was placed, but its answer cannot be read: %w", err)
		}
		result := orderResult{found.Thread.String(), found.Run.Ordinal, "accepted", strings.TrimSpace(answered.Answer)}
		var verdict error
		if answered.Declined {
			result.Result, verdict = "declined", verdictError{errors.New(markdown.Flatten(result.Message))}
		} else if answered.Answer == "" {
			result.Result, result.Message = "queued", "Queued: no server has answered yet. One will take the order when it runs and can reach the forge."
		}
		if o.asJSON {
			err = printJSON(cmd.OutOrStdout(), result)
		} else if verdict == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), markdown.Flatten(result.Message))
		}
		return errors.Join(err, verdict)
	})
	cmd.Flags().DurationVar(&wait, "wait", 15*time.Second, "how long to wait for a server's answer")
	return cmd
}

func (s *storedRun) place(ctx context.Context, order run.Order) error {
	writable, err := store.Attach(s.database)
	if err != nil {
		return err
	}
	defer writable.Close()
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	return writable.PlaceOrder(ctx, s.Thread, order)
}

// awaitAnswer returns the order as it is once it has its answer, or once the wait is over or interrupted.
func (s *storedRun) awaitAnswer(ctx context.Context, id run.ID, wait time.Duration) (run.Order, error) {
	for over, tick := time.After(wait), time.Tick(runsPollInterval); ; {
		order, err := s.store.Order(context.WithoutCancel(ctx), s.Thread, id)
		if err != nil || order.Answer != "" {
			return order, err
		}
		select {
		case <-ctx.Done():
			return order, nil
		case <-over:
			return order, nil
		case <-tick:
		}
	}
}
