package gate_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"wavestack/config"
	"wavestack/pipeline/checkout/checkouttest"
	"wavestack/pipeline/gate"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

var must = checkouttest.Must

func TestAGateRunsItsCommandsInOrderUpToTheFirstFailure(t *testing.T) {
	p := checkouttest.New(t, "echo a >a")
	const fail = "echo why; exit 2"
	failed := run.Check{Command: fail, Failure: "exit status 2", Output: "why"}
	for commands, want := range map[config.Commands][]run.Check{
		{Setup: "cp a b", Test: "mv b c", Lint: "cat c"}: {{Command: "cp a b"}, {Command: "mv b c"}, {Command: "cat c"}},
		{Test: "true"}:              {{Command: "true"}},
		{Setup: fail, Test: "true"}: {failed},
		{Test: fail, Lint: "true"}:  {failed},
		{Test: "true", Lint: fail}:  {{Command: "true"}, failed},
	} {
		got, err := gate.Run(t.Context(), p.Source, commands, p.Published)
		must(t, err)
		if !slices.Equal(got.Checks, want) || got.Commit != p.Published || got.Flaky != nil {
			t.Errorf("%+v gave %+v", commands, got)
		}
	}
}

func TestARerunGainsNothingFromTheFirstRun(t *testing.T) {
	p := checkouttest.New(t, "echo a >a")
	got, err := gate.Run(t.Context(), p.Source, config.Commands{Test: "if test -e seen || test -e ~/seen; then exit; fi; touch seen ~/seen; false"}, p.Published)
	must(t, err)
	if got.Passed() {
		t.Errorf("got %+v", got)
	}
}

func TestAGateThatPassesOnItsRerunIsFlaky(t *testing.T) {
	// Each run has a clean checkout, so only a pipe from outside can tell the two apart.
	dir := t.TempDir()
	pipe := filepath.Join(dir, "verdicts")
	must(t, exec.CommandContext(t.Context(), "mkfifo", pipe).Run())
	verdicts, err := os.OpenFile(pipe, os.O_RDWR, 0)
	must(t, err)
	defer verdicts.Close()
	_, err = verdicts.WriteString("false\ntrue\n")
	must(t, err)

	p := checkouttest.New(t, "echo a >a", dir)
	test := fmt.Sprintf("read verdict <'%s'; $verdict", pipe)
	got, err := gate.Run(t.Context(), p.Source, config.Commands{Test: test, Lint: "true"}, p.Published)
	must(t, err)
	if !got.Passed() || len(got.Checks) != 2 || got.Flaky == nil || got.Flaky.Command != test {
		t.Errorf("got %+v", got)
	}
}

func TestBlameFindsTheMergeThatTurnedTheGateRed(t *testing.T) {
	p := checkouttest.New(t, "echo a >a")
	var merges []run.Merge
	for n := range 4 {
		merges = append(merges, run.Merge{Task: plan.ID(fmt.Sprint(n)), Commit: p.Commit(fmt.Sprint("touch ", n))})
	}
	for _, want := range merges {
		commands := config.Commands{Test: "test ! -e " + string(want.Task)}
		red, err := gate.Run(t.Context(), p.Source, commands, merges[3].Commit)
		must(t, err)
		got, evidence, err := gate.Blame(t.Context(), p.Source, commands, merges, red)
		must(t, err)
		if got != want || evidence.Passed() || evidence.Commit != want.Commit {
			t.Errorf("task %s broke it, but %s is blamed with %+v", want.Task, got.Task, evidence)
		}
	}
}

func TestTheDetectedGoCommandsWorkInTheSandbox(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	must(t, err)
	p := checkouttest.New(t, `printf 'module tiny\n\ngo 1.21\n' >go.mod
		printf 'package tiny\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif 1+1 != 2 {\n\t\tt.Fail()\n\t}\n}\n' >tiny_test.go`,
		strings.TrimSpace(string(root)))
	commands := gate.Detect(config.Commands{}, gate.Project{Names: []string{"go.mod", "tiny_test.go"}})
	got, err := gate.Run(t.Context(), p.Source, commands, p.Published)
	must(t, err)
	if want := []run.Check{{Command: "go test ./..."}, {Command: "go vet ./..."}}; !slices.Equal(got.Checks, want) || got.Flaky != nil {
		t.Errorf("got %+v", got)
	}
}
