package gate

import (
	"context"
	"errors"
	"os/exec"
	"sync"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/proof"
)

const (
	// maxKept is how much of a proof's output is stored.
	maxKept = 2 << 10

	// verboseGo makes go test name each test. Otherwise it prints "ok" even if all were skipped.
	verboseGo = `[ ! -f go.mod ] && [ ! -f go.work ] || export GOFLAGS="${GOFLAGS-} -test.v"; `
	// newReports prints the JUnit XML that is newer than the file $1.
	newReports = `find . -name node_modules -prune -o -type f -name '*.xml' -newer "$1" -exec grep -q '<testsuite' {} \; -exec cat {} +`
)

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
	outcome := proof.Outcome{Result: ran.cutShort()}
	if outcome.Result == "" {
		outcome = proof.Read(ran.Output+"\n"+ran.reports, ran.Failure == nil)
	}
	// The repository's own command is taken at its exit code, as in the gate. Its tests may well print failures that they expect.
	if key.command == t.commands.Test && ran.Failure == nil && outcome.Result != proof.Passed && outcome.Result != proof.NoTests {
		outcome = proof.Outcome{Result: proof.Passed}
	}
	if outcome.Commit = key.commit; outcome.Result != proof.Passed {
		outcome.Output = ran.Ending(maxKept)
	}
	return outcome, err
}

// execution is one run of a script.
type execution struct {
	checkout.Ran
	// reports holds the JUnit XML that it wrote to files.
	reports string
}

var errNoSetup = errors.New("the set-up failed")

// cutShort says why the script never came to its own end, if it did not.
func (e execution) cutShort() proof.Result {
	switch {
	case e.Failure == nil || errors.As(e.Failure, new(*exec.ExitError)):
		return ""
	case errors.Is(e.Failure, errNoSetup):
		return proof.NoSetup
	case errors.Is(e.Failure, checkout.ErrTooSlow):
		return proof.TimedOut
	}
	return proof.Aborted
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
			return execution{Output: check.Output, Failure: errNoSetup}, err
		}
	}
	start, err := clone.Give("start", nil)
	if err != nil {
		return ran, err
	}
	if ran.Ran, err = clone.Shell(ctx, script); err != nil || ran.cutShort() != "" {
		return ran, err
	}
	clone.Hush()
	found, err := clone.Shell(ctx, newReports, start)
	ran.reports = found.Output
	return ran, err
}
