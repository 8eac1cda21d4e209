package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

func newRunsCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{Use: "runs", Short: "Read what the bot has stored about its runs", Args: cobra.NoArgs, RunE: needsSubcommand}
	cmd.PersistentFlags().StringVar(&file, "config", "wavestack.yaml", "the settings `file`")
	var evidence bool
	export := &cobra.Command{
		Use:   "export OWNER/NAME#N",
		Short: "Print the trace of an issue's last run as JSON Lines, or its evidence",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := lastRun(cmd.Context(), file, args[0])
			if err != nil {
				return err
			}
			if evidence {
				return exportEvidence(cmd.OutOrStdout(), r)
			}
			return exportTrace(cmd.OutOrStdout(), r)
		},
	}
	export.Flags().BoolVar(&evidence, "evidence", false, "print the proofs, for wavestack verify")
	cmd.AddCommand(export)
	return cmd
}

func exportEvidence(out io.Writer, r *run.Run) error {
	export := r.Export()
	if len(export.Proofs) == 0 {
		return fmt.Errorf("the last run of %s has no proof on a published commit", r.Issue.Number)
	}
	_, err := fmt.Fprintln(out, export.JSON())
	return err
}

func exportTrace(out io.Writer, r *run.Run) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	for _, span := range r.Trace {
		if err := encoder.Encode(span); err != nil {
			return err
		}
	}
	return nil
}

func lastRun(ctx context.Context, file, issue string) (*run.Run, error) {
	settings, err := config.LoadStorage(file)
	if err != nil {
		return nil, err
	}
	thread, err := findThread(settings, issue)
	if err != nil {
		return nil, err
	}
	stored, err := store.Inspect(settings.Database)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	runs, err := stored.Runs(ctx, thread)
	if err != nil {
		return nil, err
	}
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s has had no run", thread)
	}
	return runs[len(runs)-1], nil
}

var issueName = regexp.MustCompile(`^(?:(.*)#)?(\d{1,9})$`)

// findThread reads [[FORGE/]OWNER/NAME#]N, which may leave out as much as the settings make plain.
func findThread(settings *config.Server, issue string) (run.ThreadKey, error) {
	found := issueName.FindStringSubmatch(strings.ToLower(issue))
	if found == nil {
		return run.ThreadKey{}, fmt.Errorf("%q names no issue: write it as in acme/shop#40", issue)
	}
	number, _ := strconv.Atoi(found[2]) // it is a few digits
	var matches []run.ThreadKey
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		for _, repo := range settings.Forges[name].Repositories {
			if key := run.KeyOf(name, repo); found[1] == "" || strings.HasSuffix("/"+string(key), "/"+found[1]) {
				matches = append(matches, run.ThreadKey{Repo: run.KeyOf(name, settings.Forges[name].FirstName(repo)), Number: forge.Number(number)})
			}
		}
	}
	switch len(matches) {
	case 0:
		return run.ThreadKey{}, fmt.Errorf("%s lists no repository %s", settings.File, found[1])
	case 1:
		return matches[0], nil
	}
	return run.ThreadKey{}, fmt.Errorf("%s could be %s or %s: write it out", issue, matches[0], matches[1])
}
