package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"wavestack/internal/textfile"
	"wavestack/pipeline/flow"
)

func newFlowCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "flow", Short: "Check and draw flows", Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.AddCommand(newFlowCheckCommand(), newFlowShowCommand())
	return cmd
}

func newFlowCheckCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE",
		Short: "Prove that a flow ends, has its artifacts and keeps the gates",
		Long: `Prove that a flow ends, has its artifacts and keeps the gates. The exit code is 2 if it does not.
Roles and other flows are read from the .wavestack folder that holds FILE, or else from the one here.`,
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return checkFlow(cmd.OutOrStdout(), args[0], asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the loaded flow as JSON")
	return cmd
}

func checkFlow(out io.Writer, file string, asJSON bool) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	folder := flow.Folder
	if abs, err := filepath.Abs(file); err == nil && filepath.Base(filepath.Dir(abs)) == "flows" {
		folder = filepath.Join(file, "..", "..")
	}
	library, err := readLibrary(folder)
	if err != nil {
		return err
	}
	loaded, err := library.Check(file, text)
	switch {
	case err != nil:
		return verdictError{err}
	case asJSON:
		return printJSON(out, loaded)
	}
	_, err = fmt.Fprintf(out, "%s is sound: its %d stages always end, and no path gets round the tests and lint\n", file, len(loaded.Stages))
	return err
}

func newFlowShowCommand() *cobra.Command {
	var source bool
	cmd := &cobra.Command{
		Use:   "show NAME",
		Short: "Draw a built-in flow, or one in ./.wavestack/flows, as Mermaid",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return showFlow(cmd.OutOrStdout(), args[0], source) },

		ValidArgsFunction: completeFlow,
	}
	cmd.Flags().BoolVar(&source, "yaml", false, "print the flow's file")
	return cmd
}

// completeFlow offers the built-in flows and those of the checkout here.
func completeFlow(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	library, err := readLibrary(flow.Folder)
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return library.Names(), cobra.ShellCompDirectiveNoFileComp
}

func showFlow(out io.Writer, name string, source bool) error {
	library, err := readLibrary(flow.Folder)
	if err != nil {
		return err
	}
	text, err := library.Source(name)
	if err != nil {
		return err
	}
	if !source {
		loaded, err := library.Flow(name)
		if err != nil {
			return verdictError{err}
		}
		text = loaded.Mermaid()
	}
	_, err = io.WriteString(out, text)
	return err
}

// readLibrary reads the flows and roles in a folder, which need not exist.
func readLibrary(folder string) (*flow.Library, error) {
	files := map[string][]byte{}
	for _, kind := range []string{"flows", "roles"} {
		entries, err := os.ReadDir(filepath.Join(folder, kind))
		for _, entry := range entries {
			if name := filepath.Join(folder, kind, entry.Name()); flow.Reads(name) {
				text, failed := textfile.Read(name)
				files[name], err = []byte(text), cmp.Or(err, failed)
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	library, err := flow.NewLibrary(files)
	if err != nil {
		return nil, verdictError{err}
	}
	return library, nil
}
