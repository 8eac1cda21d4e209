package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wavestack/bot/doctor"
	"wavestack/config"
	"wavestack/internal/sandbox"
)

func newDoctorCommand() *cobra.Command {
	options := doctor.Options{
		Connect: newForge,
		Sandbox: func(ctx context.Context, settings *config.Server) (*sandbox.Sandbox, error) {
			return newSandbox(ctx, settings, slog.New(slog.DiscardHandler))
		},
	}
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the set-up, and say how to fix what fails",
		Long: `Check the set-up, and say how to fix what fails.

The checks are real. Each agent answers one short question, which costs a few cents, and each repository's gate
runs. Missing labels are created, and a status on each repository's first commit makes the forge send a webhook.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return runDoctor(cmd.Context(), cmd.OutOrStdout(), options, asJSON)
		},
	}
	cmd.Flags().StringVar(&options.File, "config", config.ServerFile, "the settings `file`")
	cmd.Flags().BoolVar(&options.Quick, "quick", false, "call no model and run no gate")
	cmd.Flags().DurationVar(&options.Wait, "wait", 15*time.Second, "how long to wait for a webhook")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func runDoctor(ctx context.Context, out io.Writer, options doctor.Options, asJSON bool) error {
	if !asJSON {
		options.Show = func(f doctor.Finding) {
			indent := strings.NewReplacer("\n", "\n"+strings.Repeat(" ", 9))
			fmt.Fprintf(out, "%-8s %s: %s\n", f.Status, strings.TrimSpace(f.Subject+" "+f.Check), indent.Replace(printable(f.Message)))
			if f.Fix != "" {
				fmt.Fprintf(out, "%-8s Fix: %s\n", "", indent.Replace(f.Fix))
			}
		}
	}
	report, err := doctor.Run(ctx, options)
	if err == nil && asJSON {
		err = printJSON(out, report)
	}
	if err == nil && !report.OK {
		return verdictError{errors.New("the set-up has faults")}
	}
	return err
}
