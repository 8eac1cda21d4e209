package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// runDetails is all that show prints. The tags are the format of --json.
type runDetails struct {
	runSummary
	// Status is the Markdown that opens the run's status comment.
	Status    string     `json:"status"`
	BudgetUSD float64    `json:"budget_usd"`
	Parks     []run.Park `json:"parks"`
	Gaps      []run.Gap  `json:"gaps"`
	Tasks     []runTask  `json:"tasks"`
	Layers    []runLayer `json:"layers"`
	// explanation is Status with each park's details, or the gaps, in their places.
	explanation string
}

type runTask struct {
	ID     plan.ID      `json:"id"`
	Title  string       `json:"title"`
	Wave   int          `json:"wave"`
	Ticket forge.Number `json:"ticket,omitempty"`
	State  report.State `json:"state"`
}

type runLayer struct {
	Branch string          `json:"branch"`
	Pull   forge.Number    `json:"pull,omitempty"`
	URL    string          `json:"url,omitempty"`
	State  forge.PullState `json:"state,omitempty"`
}

func newRunsShowCommand(o *runsOptions) *cobra.Command {
	cmd := o.command("show", "Show where a run stands, with its tasks and its stack", func(cmd *cobra.Command, found *storedRun) error {
		if o.asJSON {
			return printJSON(cmd.OutOrStdout(), describeRun(found.ListedRun))
		}
		return describeRun(found.ListedRun).print(cmd.OutOrStdout())
	})
	o.addOrdinalFlag(cmd)
	return cmd
}

func describeRun(listed store.ListedRun) runDetails {
	r := listed.Run
	d := runDetails{
		runSummary: summarizeRun(listed), Status: strings.TrimSpace(report.Headline(r)), BudgetUSD: r.Budget(),
		Parks: append([]run.Park{}, r.Parks...), Gaps: append([]run.Gap{}, r.Gaps()...), Tasks: []runTask{}, Layers: []runLayer{},
		explanation: strings.TrimSpace(report.ViewOf(r).Explanation()),
	}
	for _, t := range r.Planned() {
		d.Tasks = append(d.Tasks, runTask{t.ID, t.Title, t.Wave, t.Ticket, report.TaskState(r, t)})
	}
	for _, l := range r.Stack.Layers {
		d.Layers = append(d.Layers, runLayer{l.Branch, l.Pull.Number, l.Pull.URL, l.Pull.State})
	}
	return d
}

func (d runDetails) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "%s, run %d: %s\n%s\n\n", d.Issue, d.Run, terse(d.Title), markdown.Flatten(d.URL))
	fmt.Fprintf(table, "State: %s\nSpent: $%.2f of $%.2f\n\n", d.State, d.CostUSD, d.BudgetUSD)
	for line := range strings.Lines(d.explanation) {
		fmt.Fprintln(table, markdown.Flatten(line))
	}
	if len(d.Tasks) > 0 {
		fmt.Fprintln(table, "\nWAVE\tTASK\tTICKET\tSTATE\tTITLE")
	}
	for _, t := range d.Tasks {
		ticket := ""
		if t.Ticket != 0 {
			ticket = t.Ticket.String()
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", t.Wave, terse(string(t.ID)), ticket, t.State, terse(t.Title))
	}
	if len(d.Layers) > 0 {
		fmt.Fprintln(table, "\nBRANCH\tSTATE\tPULL REQUEST")
	}
	for _, l := range d.Layers {
		fmt.Fprintf(table, "%s\t%s\t%s\n", l.Branch, l.State, markdown.Flatten(l.URL))
	}
	return table.Flush()
}
