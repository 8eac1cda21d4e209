package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wavestack/internal/textfile"
	"wavestack/pipeline/spec"
)

func newSpecCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "spec FILE",
		Short: "Show the criteria, blockers and gaps of a Markdown spec",
		Long: "Show the criteria, blockers and gaps of a Markdown spec, with no model or forge.\n" +
			"The exit code is 2 if there are gaps.",
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runSpec(cmd.OutOrStdout(), args[0], asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func runSpec(out io.Writer, file string, asJSON bool) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	doc := spec.Read(text)
	if asJSON {
		err = printJSON(out, doc)
	} else {
		_, err = io.WriteString(out, printable(describeSpec(doc)))
	}
	if err != nil || len(doc.Gaps) == 0 {
		return err
	}
	return verdictError{fmt.Errorf("%s is not ready: it has gaps", file)}
}

func describeSpec(doc spec.Document) string {
	var criteria, blockers, gaps []string
	for _, c := range doc.Criteria {
		criteria = append(criteria, fmt.Sprintf("%s (line %d): %s", c.ID, c.Line, strings.ReplaceAll(c.Text, "\n", "\n    ")))
	}
	for _, number := range doc.BlockedBy {
		blockers = append(blockers, fmt.Sprintf("#%d", number))
	}
	for _, ref := range doc.BlockedByRefs {
		blockers = append(blockers, fmt.Sprintf("%s#%d", strings.TrimPrefix(ref.Host+"/"+ref.Repo, "/"), ref.Number))
	}
	for _, gap := range doc.Gaps {
		gaps = append(gaps, fmt.Sprintf("line %d: %s", gap.Line, gap.Message))
	}
	text := listUnder("Criteria", criteria) + listUnder("Blocked by", blockers) + listUnder("Gaps", gaps)
	if doc.Title == "" {
		return text
	}
	return doc.Title + "\n\n" + text
}

func listUnder(heading string, items []string) string {
	if len(items) == 0 {
		return heading + ": none\n"
	}
	return heading + ":\n  " + strings.Join(items, "\n  ") + "\n"
}
