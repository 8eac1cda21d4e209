package gate

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/proof"
)

const (
	// A proof is ended once it has printed maxPrinted bytes. The last maxRead are read, and the last maxKept stored.
	maxPrinted = 256 << 20
	maxRead    = 16 << 20
	maxKept    = 2 << 10

	// verboseGo makes go test name each test. Otherwise it prints "ok" even if all were skipped.
	verboseGo = `[ ! -f go.mod ] && [ ! -f go.work ] || export GOFLAGS="${GOFLAGS-} -test.v"; `
	// newReports prints the JUnit XML that is newer than the file $1.
	newReports = `find . -name node_modules -prune -o -type f -name '*.xml' -newer "$1" -exec grep -q '<testsuite' {} \; -exec cat {} +`
)

var errTooSlow = errors.New("still running")

// trials runs each command once on each commit, however many claims name it.
// Every run has a checkout and a home of its own, so that none can prepare another's result.
type trials struct {
	source   checkout.Source
	commands config.Commands

	mutex   sync.Mutex
	started map[trial]func() (proof.Outcome, error)
}

type trial struct {
	commit  git.ID
	command string
	// again sets a second run apart from the first.
	again bool
}

func (t *trials) outcome(ctx context.Context, key trial) (proof.Outcome, error) {
	t.mutex.Lock()
	if t.started[key] == nil {
		t.started[key] = sync.OnceValues(func() (proof.Outcome, error) { return t.read(ctx, key) })
	}
	wait := t.started[key]
	t.mutex.Unlock()
	return wait()
}

func (t *trials) read(ctx context.Context, key trial) (proof.Outcome, error) {
	ran, err := t.execute(ctx, key.commit, verboseGo+key.command)
	outcome := proof.Outcome{Result: ran.cutShort}
	if ran.cutShort == "" {
		outcome = proof.Read(ran.output+"\n"+ran.reports, ran.failure == "")
	}
	// The repository's own command is taken at its exit code, as in the gate. Its tests may well print failures that they expect.
	if key.command == t.commands.Test && ran.failure == "" && outcome.Result != proof.Passed && outcome.Result != proof.NoTests {
		outcome = proof.Outcome{Result: proof.Passed}
	}
	if outcome.Commit = key.commit; outcome.Result != proof.Passed {
		outcome.Output = ending(ran.output)
	}
	return outcome, err
}

// execution is one run of a script.
type execution struct {
	// failure says how it failed, and cutShort is set if it never came to its own end.
	failure  string
	cutShort proof.Result
	// reports holds the JUnit XML that it wrote to files.
	output, reports string
}

// execute runs the set-up command and then a script, in a clean checkout.
func (t *trials) execute(ctx context.Context, commit git.ID, script string) (ran execution, err error) {
	clone, err := t.source.Open(ctx, commit)
	if err != nil {
		return ran, err
	}
	defer clone.Remove()
	if t.commands.Setup != "" {
		if check, err := clone.Check(ctx, t.commands.Setup); err != nil || check.Failure != "" {
			return execution{failure: "the set-up failed", cutShort: proof.NoSetup, output: check.Output}, err
		}
	}
	start, err := clone.Give("start", nil)
	if err != nil {
		return ran, err
	}
	if ran, err = t.shell(ctx, clone, script); err != nil || ran.cutShort != "" {
		return ran, err
	}
	found, err := t.shell(ctx, clone, newReports, start)
	ran.reports = found.output
	return ran, err
}

// shell is Checkout.Check, but keeps enough of the output to count tests in, and that of a command that passes too.
func (t *trials) shell(ctx context.Context, clone *checkout.Checkout, script string, args ...string) (execution, error) {
	limited, cancel := context.WithTimeoutCause(ctx, t.source.Timeout, errTooSlow)
	defer cancel()
	limited, stop := context.WithCancelCause(limited)
	defer stop(nil)
	output := &sandbox.Tail{Limit: maxRead}
	watched := &sandbox.Watched{Writer: output, Limit: maxPrinted, Stop: stop}
	err := clone.Run(limited, sandbox.Command{Args: append([]string{"sh", "-ec", script, "sh"}, args...), Stdout: watched, Stderr: watched, Network: true})
	ran := execution{output: output.String()}
	switch _, failed := errors.AsType[*exec.ExitError](err); {
	case errors.Is(err, errTooSlow):
		ran.cutShort = proof.TimedOut
	case errors.Is(err, sandbox.ErrTooMuchOutput), errors.Is(err, sandbox.ErrTooManyProcesses):
		ran.cutShort = proof.Aborted
	case !failed:
		return ran, err
	}
	ran.failure, ran.output = err.Error(), ran.output+clone.Refusals()
	return ran, ctx.Err()
}

func ending(output string) string {
	return strings.ToValidUTF8(output[max(0, len(output)-maxKept):], "")
}
