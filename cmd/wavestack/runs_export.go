package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"wavestack/pipeline/run"
)

func newRunsExportCommand(o *runsOptions) *cobra.Command {
	var evidence bool
	cmd := o.command("export", "Print a run's trace as JSON Lines, or its evidence", func(cmd *cobra.Command, found *storedRun) error {
		if evidence {
			return exportEvidence(cmd.OutOrStdout(), found.Run)
		}
		return exportTrace(cmd.OutOrStdout(), found.Run)
	})
	cmd.Flags().BoolVar(&evidence, "evidence", false, "print the proofs, for wavestack verify")
	o.addOrdinalFlag(cmd)
	return cmd
}

func exportEvidence(out io.Writer, r *run.Run) error {
	export := r.Export()
	if len(export.Proofs) == 0 {
		return fmt.Errorf("the run of %s has no proof on a published commit", r.Issue.Number)
	}
	_, err := fmt.Fprintln(out, export.JSON())
	return err
}

func exportTrace(out io.Writer, r *run.Run) error {
	for _, span := range r.Trace {
		if err := printJSONLine(out, span); err != nil {
			return err
		}
	}
	return nil
}

func printJSONLine[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
