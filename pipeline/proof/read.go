package proof

import (
	"regexp"
	"strings"

	"wavestack/internal/markdown"
)

// report is what one kind of runner says in an output.
type report struct {
	found  bool
	counts Counts
	// uncounted is set if tests passed that are not in the counts, and partial if they may have.
	uncounted, partial bool
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join(patterns, "|"))
}

var (
	nothingFound = anyOf(`^=* ?no tests ran in `, `^No test(s| files) found`, `^Error: No test files found`, `No test suite found in file`,
		`Your test suite must contain at least one test`, `^ERROR: not found: `, `^go: warning: ".*" matched no packages`)

	// undefined is code that names something that is not there, when it is built or only when it runs.
	undefined = anyOf(
		`\[(build|setup) failed\]`, `^go: (cannot find main module|go\.mod file not found|updates to go\.mod needed)`,
		`^error(\[E\d+\]|: could not compile|: no test target)`, `error (TS|CS)\d+`, `COMPILATION ERROR|Compilation failed|undefined reference to`,
		`\b(ModuleNotFound|Import|Syntax|Name|Reference|Load|NoMethod)Error\b`, `errors? during collection`,
		`AttributeError: .* has no attribute`, `unexpected keyword argument`, `fixture '.*' not found`,
		`Cannot find (module|package)`, `Failed to (load|resolve) (url|import)`, `is not a (function|constructor)`,
		`Test suite failed to run`, `errors? occurred outside of examples`)
	assertion = anyOf(
		`^--- FAIL: `, `^test .* \.\.\. FAILED`, `Assertion(Failed)?Error`, `^E +(assert |Failed: )`, `ERR_ASSERTION`,
		`^ +expect\(\w+\)\.`, `^ +expected:? `, `^(\s+\d+\) )?Failure:$`)

	// absent is the shell's version of undefined, and complaint a script's version of an assertion.
	absent = anyOf(`: (command )?not found$`, `No such file`, `[cC]an(not|'t) open `, `No rule to make target`, `Missing script`,
		`file or directory not found`, `No module named`, `^Could not find '`)
	complaint = anyOf(`^\s*(FAIL(ED)?|not ok)\b`)
)

// Read says what a command's output shows, given whether it exited with 0.
// The output may end with the JUnit XML that the command wrote to files.
func Read(output string, succeeded bool) Outcome {
	output = withoutEvents(strings.ReplaceAll(markdown.WithoutTerminalCodes(output), "\r", ""))
	r := readGo(output)
	for _, other := range []report{readNumberFirst(numberFirst, output), readNode(output), readUnittest(output)} {
		r.found, r.counts = r.found || other.found, r.counts.plus(other.counts)
	}
	// These two repeat what a summary says.
	if !r.found {
		r = readJUnit(output)
	}
	if !r.found {
		r = readTAP(output)
	}
	if !r.found {
		r = readNumberFirst(scriptSummary, output)
	}
	r.found = r.found || nothingFound.MatchString(output)
	outcome := Outcome{Result: r.result(output, succeeded), Reported: r.found}
	if !r.uncounted && !r.partial {
		outcome.Counts = r.counts
	}
	return outcome
}

func (r report) result(output string, succeeded bool) Result {
	failed, passed := r.counts.Failed > 0, r.counts.Passed > 0 || r.uncounted
	switch {
	// A pipe or an "|| true" can hide a failure from the exit code.
	case succeeded && !failed && (passed || !r.found):
		return Passed
	case undefined.MatchString(output) && !assertion.MatchString(output):
		return Unbuilt
	case failed:
		return Failed
	case absent.MatchString(output) && !complaint.MatchString(output):
		return Unbuilt
	case !r.found || complaint.MatchString(output) && !nothingFound.MatchString(output):
		return Failed
	case passed:
		return Aborted
	}
	return NoTests
}
