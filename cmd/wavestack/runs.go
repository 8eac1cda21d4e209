package main

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wavestack/config"
	"wavestack/forge"
	"wavestack/internal/markdown"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

// runsOptions are shared by the subcommands of runs. They need the database, and none of the server's other secrets.
type runsOptions struct {
	file   string
	asJSON bool
	// ordinal picks one of an issue's runs. Zero is the last.
	ordinal uint
}

func newRunsCommand() *cobra.Command {
	o := &runsOptions{}
	list := newRunsListCommand(o)
	cmd := &cobra.Command{Use: "runs", Short: "List, show, follow, export, cancel and resume runs", Args: cobra.NoArgs, RunE: list.RunE}
	cmd.Flags().AddFlagSet(list.Flags())
	cmd.PersistentFlags().StringVar(&o.file, "config", config.ServerFile, "the settings `file`")
	cmd.PersistentFlags().BoolVar(&o.asJSON, "json", false, "print JSON alone")
	cmd.AddCommand(list, newRunsShowCommand(o), newRunsFollowCommand(o), newRunsExportCommand(o), newRunsCancelCommand(o), newRunsResumeCommand(o))
	return cmd
}

// storedRun is the run that a command names, and the database that it was read from.
type storedRun struct {
	store.ListedRun
	store    *store.Store
	database config.Database
}

// command makes a subcommand that works on one run.
func (o *runsOptions) command(name, short string, do func(*cobra.Command, *storedRun) error) *cobra.Command {
	return &cobra.Command{
		Use: name + " OWNER/NAME#N", Short: short, ValidArgsFunction: o.completeIssue,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("%s takes one issue, as in `%s acme/shop#40`", name, cmd.CommandPath())
			}
			settings, err := config.LoadStorage(o.file)
			if err != nil {
				return err
			}
			found := &storedRun{database: settings.Database}
			if found.Thread, err = findThread(settings, args[0]); err != nil {
				return err
			}
			if found.store, err = store.Inspect(settings.Database); err != nil {
				return err
			}
			defer found.store.Close()
			if err := found.read(cmd.Context(), int(o.ordinal)); err != nil {
				return err
			}
			return do(cmd, found)
		},
	}
}

func (o *runsOptions) addOrdinalFlag(cmd *cobra.Command) {
	cmd.Flags().UintVar(&o.ordinal, "run", 0, "take the issue's `N`th run, and not its last")
}

func (s *storedRun) read(ctx context.Context, ordinal int) error {
	runs, err := s.store.Runs(ctx, s.Thread)
	if err != nil {
		return fmt.Errorf("read the database %s: %w", s.database, err)
	}
	if len(runs) == 0 {
		return fmt.Errorf("%s has had no run", s.Thread)
	}
	for _, r := range slices.Backward(runs) {
		if ordinal == 0 || r.Ordinal == ordinal {
			s.Run = r
			return nil
		}
	}
	return fmt.Errorf("%s has no run %d: its last is run %d", s.Thread, ordinal, len(runs))
}

// completeIssue offers the issues that have runs. A shell has no place for an error, so then it offers none.
func (o *runsOptions) completeIssue(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	runs, _ := o.list(cmd.Context(), 500)
	var names []cobra.Completion
	for _, listed := range runs {
		name := listed.Thread.String()
		if !strings.HasPrefix(name, typed) {
			_, name, _ = strings.Cut(name, "/") // people leave the forge out
		}
		if offer := cobra.CompletionWithDesc(name, terse(listed.Run.Issue.Title)); strings.HasPrefix(name, typed) && !slices.Contains(names, offer) {
			names = append(names, offer)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// terse fits other people's text for one short line of a terminal, with no control character.
func terse(text string) string { return markdown.Clip(120, markdown.Flatten(text)) }

var (
	issueName = regexp.MustCompile(`^(?:(.*)#)?(\d{1,9})$`)
	issueURL  = regexp.MustCompile(`^(https?://.*)/issues/(\d{1,9})/?(?:[?#].*)?$`)
)

// findThread reads an issue's URL, or [[FORGE/]OWNER/NAME#]N, which may leave out as much as the settings make plain.
func findThread(settings *config.Server, issue string) (run.ThreadKey, error) {
	found := issueURL.FindStringSubmatch(strings.ToLower(issue))
	if found == nil {
		found = issueName.FindStringSubmatch(strings.ToLower(issue))
	}
	if found == nil {
		return run.ThreadKey{}, fmt.Errorf("%q names no issue: write it as in acme/shop#40, or give its URL", issue)
	}
	number, _ := strconv.Atoi(found[2]) // it is a few digits
	named := func(key run.RepoKey) bool { return found[1] == "" || strings.HasSuffix("/"+string(key), "/"+found[1]) }
	var matches []run.ThreadKey
	for _, name := range slices.Sorted(maps.Keys(settings.Forges)) {
		f := settings.Forges[name]
		for _, repo := range f.Repositories {
			// A renamed repository is stored, and so listed, under its first name.
			first := run.KeyOf(name, f.FirstName(repo))
			if named(first) || named(run.KeyOf(name, repo)) || strings.EqualFold(f.URL+"/"+repo, found[1]) {
				matches = append(matches, run.ThreadKey{Repo: first, Number: forge.Number(number)})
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
