package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/internal/markdown"
	"wavestack/internal/sandbox"
	"wavestack/internal/textfile"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/proof"
)

const defaultProofTimeout = 30 * time.Minute

type verifyOptions struct {
	dir, commit       string
	sandbox           sandbox.Options
	noSandbox, asJSON bool
	timeout           time.Duration
}

func newVerifyCommand() *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify EVIDENCE",
		Short: "Run a build's proofs again, with no server or model",
		Long: "Run a build's proofs again, with no server or model. EVIDENCE is the exported JSON, or a saved\n" +
			"comment that holds it. The checkout is only read. The exit code is 2 if a proof is not reproduced.",
		Args: oneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runVerify(cmd.Context(), cmd.OutOrStdout(), args[0], o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.dir, "dir", ".", "the top folder of a checkout that has the commits")
	flags.StringVar(&o.commit, "commit", "", "a branch, a tag, a full ID or HEAD to try in place of the recorded commit, as after a squash merge")
	flags.BoolVar(&o.asJSON, "json", false, "print JSON")
	flags.DurationVar(&o.timeout, "timeout", defaultProofTimeout, "the longest that one command may take")
	flags.StringVar(&o.sandbox.Bubblewrap, "bubblewrap", "bwrap", "the sandbox's program")
	flags.StringArrayVar(&o.sandbox.Shown, "sandbox-path", nil, "a toolchain outside /usr to show in the sandbox")
	flags.StringArrayVar(&o.sandbox.Hosts, "allow-host", nil, "a host that commands may reach, beside the usual package registries")
	flags.BoolVar(&o.noSandbox, "no-sandbox", false, "run the evidence's commands with all of your rights")
	return cmd
}

// verification is the answer of verify.
type verification struct {
	Reproduced bool    `json:"reproduced"`
	Proofs     []rerun `json:"proofs"`
}

type rerun struct {
	proof.Evidence
	Recorded   proof.Verdict `json:"recorded"`
	Reproduced bool          `json:"reproduced"`
}

func runVerify(ctx context.Context, out io.Writer, file string, o verifyOptions) error {
	text, err := textfile.Read(file)
	if err != nil {
		return err
	}
	export, err := proof.ParseExport(text)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	evidence, err := o.repeat(ctx, export)
	if err != nil {
		return err
	}
	result := verification{Reproduced: true}
	for i, e := range evidence {
		recorded := export.Proofs[i].Verdict
		result.Proofs = append(result.Proofs, rerun{e, recorded, e.Verdict.Reproduces(recorded)})
		result.Reproduced = result.Reproduced && e.Verdict.Reproduces(recorded)
	}
	if o.asJSON {
		err = printJSON(out, result)
	} else {
		err = result.describe(out)
	}
	if err != nil || result.Reproduced {
		return err
	}
	return verdictError{fmt.Errorf("the evidence in %s is not reproduced", file)}
}

// repeat works on a copy of the commits, in a folder that it removes.
func (o verifyOptions) repeat(ctx context.Context, export proof.Export) ([]proof.Evidence, error) {
	if err := git.Check(ctx); err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "wavestack-verify-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	source := checkout.Source{Mirror: git.NewMirror(filepath.Join(work, "mirror")), Timeout: o.timeout}
	if err := o.takeCommits(ctx, source.Mirror, export.Proofs); err != nil {
		return nil, err
	}
	source.Published = export.Proofs[0].Commit
	if source.Git, err = source.Mirror.Borrow(ctx, filepath.Join(work, "run")); err != nil {
		return nil, err
	}
	if source.Sandbox, err = o.newSandbox(ctx, filepath.Join(work, "boxes")); err != nil {
		return nil, err
	}
	return gate.NewProver(source, config.Commands{Setup: export.Setup, Test: export.Test}).Prove(ctx, export.Proofs)
}

// takeCommits also moves the proofs to the commit that was asked for.
func (o verifyOptions) takeCommits(ctx context.Context, mirror *git.Mirror, proofs []proof.Evidence) error {
	taken := map[string]git.ID{}
	for i, e := range proofs {
		head := cmp.Or(o.commit, string(e.Commit))
		for _, name := range []string{string(e.Base), head} {
			if taken[name] != "" {
				continue
			}
			commit, err := mirror.Take(ctx, o.dir, name)
			if _, refused := errors.AsType[*git.Error](err); refused {
				return fmt.Errorf("found no commit %s in %s: give the top of a checkout with --dir, and fetch the commit or name another with --commit", name, o.dir)
			}
			if err != nil {
				return err
			}
			taken[name] = commit
		}
		proofs[i].Commit = taken[head]
	}
	return nil
}

func (o verifyOptions) newSandbox(ctx context.Context, dir string) (*sandbox.Sandbox, error) {
	options := o.sandbox
	// To the sandbox an empty name means none, which only --no-sandbox may ask for.
	options.Dir, options.Bubblewrap = dir, cmp.Or(options.Bubblewrap, "bwrap")
	if o.noSandbox {
		options.Bubblewrap = ""
	}
	if home, err := os.UserHomeDir(); err == nil {
		options.Hidden = []string{home}
	}
	box, err := sandbox.New(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("%w (for verify, the flags are --bubblewrap, --sandbox-path and --no-sandbox)", err)
	}
	return box, nil
}

func (v verification) describe(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Criterion\tCommit\tWithout the change\tWith it\tVerdict\tCommand")
	notes, reproduced := "", 0
	for _, p := range v.Proofs {
		name := markdown.Flatten(string(p.Criterion))
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", name, p.Commit.Short(),
			cmp.Or(p.Without.Result, "-"), cmp.Or(p.With.Result, "-"), p.Verdict, markdown.Flatten(p.Command))
		if p.Reproduced {
			reproduced++
			continue
		}
		notes += fmt.Sprintf("\n%s was recorded as %q. %s\n", name, p.Recorded, markdown.Flatten(p.Reason))
		if output := cmp.Or(p.With.Output, p.Without.Output); output != "" {
			notes += "  " + markdown.Indent(printable(output)) + "\n"
		}
	}
	if err := table.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, "%s\nReproduced: %d of %d\n", notes, reproduced, len(v.Proofs))
	return err
}
