package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"wavestack/internal/markdown"
	"wavestack/internal/textfile"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
)

func newPlanCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "plan FILE",
		Short: "Check a list of tasks and order it into waves",
		Long: `Check a list of tasks, in YAML or JSON, and order it into waves.
The exit code is 2 if the plan is invalid. A plan looks like this:

  tasks:
    - {id: 001, title: Add the user type, files: [api/user.go], criteria: [AC-1]}
    - {id: 002, title: Show users, depends_on: [001]}
    - {id: 002.001, parent: 002, title: Add the page, files: [web/], criteria: [AC-2]}`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runPlan(cmd.OutOrStdout(), args[0], asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func runPlan(out io.Writer, file string, asJSON bool) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	library, err := readLibrary(flow.Folder)
	if err != nil {
		return err
	}
	leaves, err := schedulePlan(text, library.Roles)
	if err != nil {
		return verdictError{fmt.Errorf("%s: %w", file, err)}
	}
	if asJSON {
		return printJSON(out, summarizePlan(leaves))
	}
	return printPlanTable(out, leaves)
}

func schedulePlan(text string, roles flow.Roles) ([]plan.Leaf, error) {
	var content struct {
		Tasks []plan.Task `yaml:"tasks"`
	}
	if err := textfile.DecodeYAML(text, &content); err != nil {
		return nil, err
	}
	for _, task := range content.Tasks {
		if _, known := roles.Get(task.Role); task.Role != "" && !known {
			return nil, fmt.Errorf("task %s has the unknown role %q: use %s, or write it in %s/roles", task.ID, task.Role, plan.Developer, flow.Folder)
		}
	}
	return plan.Schedule(content.Tasks)
}

type planSummary struct {
	Waves  [][]plan.ID `json:"waves"`
	TooBig []plan.ID   `json:"too_big"`
}

func summarizePlan(leaves []plan.Leaf) planSummary {
	summary := planSummary{Waves: make([][]plan.ID, leaves[len(leaves)-1].Wave), TooBig: []plan.ID{}}
	for _, leaf := range leaves {
		summary.Waves[leaf.Wave-1] = append(summary.Waves[leaf.Wave-1], leaf.ID)
		if leaf.TooBig() {
			summary.TooBig = append(summary.TooBig, leaf.ID)
		}
	}
	return summary
}

func printPlanTable(out io.Writer, leaves []plan.Leaf) error {
	rows := []string{"WAVE\tTASK\tSCORE\tTITLE"}
	for _, leaf := range leaves {
		score := fmt.Sprint(leaf.Score())
		if leaf.TooBig() {
			score += ", too big"
		}
		rows = append(rows, fmt.Sprintf("%d\t%s\t%s\t%s", leaf.Wave, leaf.ID, score, markdown.Flatten(leaf.Title)))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n\nSize: %s\n", strings.Join(rows, "\n"), plan.SizeOf(len(leaves))); err != nil {
		return err
	}
	return table.Flush()
}
