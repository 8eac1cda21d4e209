package gate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"

	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/proof"
)

const (
	// maxRead is how much of a proof's output is read, and maxKept how much is stored.
	maxRead = 16 << 20
	maxKept = 2 << 10

	// verboseGo makes go test name each test. Otherwise it prints "ok" even if all were skipped.
	verboseGo = `export GOFLAGS="$(go env GOFLAGS 2>/dev/null) -test.v"; `
	// newReports prints the JUnit XML that is newer than the file $1.
	newReports = `find . -name node_modules -prune -o -type f -name '*.xml' -newer "$1" -exec grep -q '<testsuite' {} \; -exec cat {} +`
)

var errTooSlow = errors.New("still running")

// trials runs each command once on each commit, however many claims name it.
// Every run has a checkout and a home of its own, so that none can prepare another's result.
type trials struct {
	source checkout.Source
	setup  string

	mutex   sync.Mutex
	started map[trial]func() (proof.Outcome, error)
}

type trial struct {
	commit  git.ID
	command string
}

func (t *trials) outcome(ctx context.Context, commit git.ID, command string) (proof.Outcome, error) {
	key := trial{commit, strings.TrimSpace(command)}
	t.mutex.Lock()
	if t.started == nil {
		t.started = map[trial]func() (proof.Outcome, error){}
	}
	if t.started[key] == nil {
		t.started[key] = sync.OnceValues(func() (proof.Outcome, error) { return t.run(ctx, key) })
	}
	wait := t.started[key]
	t.mutex.Unlock()
	outcome, err := wait()
	outcome.Commit = commit
	return outcome, err
}

func (t *trials) run(ctx context.Context, key trial) (proof.Outcome, error) {
	clone, err := t.source.Open(ctx, key.commit)
	if err != nil {
		return proof.Outcome{}, err
	}
	defer clone.Remove()
	if t.setup != "" {
		if check, err := clone.Check(ctx, t.setup); err != nil || check.Failure != "" {
			return proof.Outcome{Result: proof.NoSetup, Output: ending(check.Output)}, err
		}
	}
	start, err := clone.Give("start", nil)
	if err != nil {
		return proof.Outcome{}, err
	}
	script := key.command
	if strings.Contains(script, "go test") {
		script = verboseGo + script
	}
	output, reports := &sandbox.Tail{Limit: maxRead}, &sandbox.Tail{Limit: maxRead}
	succeeded, err := t.shell(ctx, clone, output, script)
	if err == nil {
		_, err = t.shell(ctx, clone, reports, newReports, start)
	}
	if errors.Is(err, errTooSlow) {
		return proof.Outcome{Result: proof.TimedOut, Output: ending(output.String())}, ctx.Err()
	}
	if err != nil {
		return proof.Outcome{}, fmt.Errorf("run %q: %w", key.command, err)
	}
	outcome := proof.Read(output.String()+"\n"+reports.String(), succeeded)
	if outcome.Result != proof.Passed {
		outcome.Output = ending(output.String())
	}
	return outcome, nil
}

// shell is Checkout.Check, but keeps the output of a command that passes too.
func (t *trials) shell(ctx context.Context, clone *checkout.Checkout, output io.Writer, script string, args ...string) (succeeded bool, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, t.source.Timeout, errTooSlow)
	defer cancel()
	err = clone.Run(ctx, sandbox.Command{Args: append([]string{"sh", "-ec", script, "sh"}, args...), Stdout: output, Stderr: output, Network: true})
	if _, failed := errors.AsType[*exec.ExitError](err); failed {
		return false, nil
	}
	return err == nil, err
}

func ending(output string) string {
	return strings.ToValidUTF8(output[max(0, len(output)-maxKept):], "")
}
