package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"wavestack/config"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// runSummary is a row of the list. Its tags are the format of --json.
type runSummary struct {
	Issue   string    `json:"issue"`
	Run     int       `json:"run"`
	ID      run.ID    `json:"id"`
	Title   string    `json:"title"`
	URL     string    `json:"url"`
	State   string    `json:"state"`
	Asked   time.Time `json:"asked"`
	Ended   time.Time `json:"ended,omitzero"`
	CostUSD float64   `json:"cost_usd"`
}

func summarizeRun(listed store.ListedRun) runSummary {
	r := listed.Run
	return runSummary{
		Issue: listed.Thread.String(), Run: r.Ordinal, ID: r.ID, Title: r.Issue.Title, URL: r.Issue.URL,
		State: runState(r), Asked: r.Since, Ended: r.Ended, CostUSD: r.CostUSD,
	}
}

func runState(r *run.Run) string {
	if r.Live() {
		return cmp.Or(string(r.Phase), "starting")
	}
	return string(r.Ending)
}

func newRunsListCommand(o *runsOptions) *cobra.Command {
	var limit uint16
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the runs that can go on, and then those that ended last",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			runs, err := o.list(cmd.Context(), int(limit)+1)
			if err != nil {
				return err
			}
			if len(runs) > int(limit) {
				runs = runs[:limit]
				cmd.PrintErrf("There are more runs: a --limit above %d shows them.\n", limit)
			}
			rows := make([]runSummary, len(runs))
			for i, listed := range runs {
				rows[i] = summarizeRun(listed)
			}
			if o.asJSON {
				return printJSON(cmd.OutOrStdout(), rows)
			}
			return printRuns(cmd.OutOrStdout(), rows)
		},
	}
	cmd.Flags().Uint16Var(&limit, "limit", 50, "list at most `N` runs")
	return cmd
}

func (o *runsOptions) list(ctx context.Context, limit int) ([]store.ListedRun, error) {
	settings, err := config.LoadStorage(o.file)
	if err != nil {
		return nil, err
	}
	stored, err := store.Inspect(settings.Database)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	runs, err := stored.ListRuns(ctx, limit)
	if err != nil {
		return nil, fmt.Errorf("read the database %s: %w", settings.Database, err)
	}
	return runs, nil
}

func printRuns(out io.Writer, rows []runSummary) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ISSUE\tRUN\tSTATE\tASKED\tCOST\tTITLE")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t$%.2f\t%s\n", r.Issue, r.Run, r.State, r.Asked.Local().Format("2006-01-02 15:04"), r.CostUSD, terse(r.Title))
	}
	return table.Flush()
}
