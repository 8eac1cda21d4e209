package main

import (
	"context"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wavestack/internal/demo"
	"wavestack/internal/sandbox"
)

func newDemoCommand() *cobra.Command {
	options := demo.Options{Verify: verifyDemo, Serve: func(ctx context.Context, file string, log io.Writer, level slog.Level) error {
		return serve(ctx, file, logging{to: log, level: level})
	}}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch a whole run on a throw-away Gitea",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options.Out = cmd.OutOrStdout()
			options.Attended = term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
			return demo.Run(cmd.Context(), options)
		},
	}
	cmd.Flags().StringVar(&options.Dir, "dir", "", "keep the demo's files, and demo.json, in this `folder`")
	cmd.Flags().BoolVar(&options.NoBot, "no-bot", false, "set everything up, but start no bot and add no label")
	cmd.Flags().StringVar((*string)(&options.Agent), "agent", string(demo.StandIn), "stand-in, or claude for a real agent, which needs ANTHROPIC_API_KEY")
	offer(cmd, "agent", demo.StandIn, demo.Claude)
	return cmd
}

func verifyDemo(ctx context.Context, out io.Writer, evidence, checkout, bubblewrap string) error {
	return runVerify(ctx, out, evidence, verifyOptions{
		dir: checkout, sandbox: sandbox.Options{Bubblewrap: bubblewrap}, noSandbox: bubblewrap == "", timeout: defaultProofTimeout,
	})
}
