// Wavestack turns an issue on a forge into tickets and a stack of pull requests.
//
// It exits with 0 on success, 1 on a fault or wrong usage, and 2 on a negative
// verdict, such as a spec with gaps.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"wavestack/config"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := newRootCommand().ExecuteContext(ctx)
	stop()
	if err == nil {
		return
	}
	if errors.Is(err, config.ErrNoSettings) {
		err = fmt.Errorf("%w: run `wavestack init`, or name the file with --config", err)
	}
	fmt.Fprintln(os.Stderr, "wavestack:", printable(oneLine(err.Error())))
	if errors.As(err, new(verdictError)) {
		os.Exit(2)
	}
	os.Exit(1)
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "wavestack",
		Short:         "Turn an issue into tickets and a stack of small pull requests",
		SilenceErrors: true,
		SilenceUsage:  true,
		// Cobra's suggestions take several lines.
		DisableSuggestions: true,
		Version:            version(),
	}
	root.SetVersionTemplate("wavestack {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlag)
	root.AddCommand(
		newInitCommand(), newDoctorCommand(), newServeCommand(), newDemoCommand(),
		newSpecCommand(), newPlanCommand(), newFlowCommand(), newRunsCommand(), newVerifyCommand(), newVersionCommand(),
	)
	// Left as it is, cobra's own command answers an unknown shell with its help, and succeeds.
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"}) // it was just added
	completion.RunE = needsSubcommand
	return root
}

// verdictError says that a command did its work, and the answer is no.
type verdictError struct{ error }

// oneLine joins the faults that an error lists one a line.
func oneLine(message string) string {
	return strings.ReplaceAll(strings.TrimSpace(message), "\n", "; ")
}

// printable drops the control characters with which a file, a forge or a test's output could steer a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func needsSubcommand(cmd *cobra.Command, _ []string) error {
	return fmt.Errorf("%s needs a subcommand: `%s --help` lists them", cmd.Name(), cmd.CommandPath())
}

// oneFile accepts the arguments of a command that reads a single file.
func oneFile(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one file: %s", cmd.Name(), cmd.UseLine())
	}
	return nil
}

func printJSON[T any](out io.Writer, value T) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
