package proof

import (
	"fmt"
	"slices"
	"strings"
)

// Fault says why the claim is not worth running, or returns nothing.
func (e Evidence) Fault(cited Cited) string {
	switch {
	case strings.TrimSpace(e.Command) == "":
		return "The proof names no command."
	case len(cited.Missing) > 0:
		return fmt.Sprintf("The proof names %s, which is not in the commit.", cited.Missing[0])
	case len(e.Files) == 0 && !e.Kept:
		return "The proof names no test file, so nothing can be tried without the change."
	case len(cited.Stubs) > 0:
		return cited.Stubs[0].String()
	}
	return ""
}

// Judge gives the verdict on the runs so far, and the reason for it. Without
// matters only if With passed and the criterion is not kept. The suite is the
// repository's own test command, which runs tests even if it prints nothing.
func (e Evidence) Judge(cited Cited, suite string) (Verdict, string) {
	if fault := e.Fault(cited); fault != "" {
		return Refused, fault
	}
	runsTests := e.With.Reported || len(cited.Runs) > 0 || strings.TrimSpace(e.Command) == suite ||
		slices.ContainsFunc(cited.Inline, func(file string) bool { return slices.Contains(e.words(), file) })
	switch {
	case e.With.Result == NoTests && e.With.Counts.Skipped > 0:
		return Refused, "The command runs no test: all that it selects are skipped."
	case e.With.Result != Passed:
		return Refused, fmt.Sprintf("With the change, the command %s.", e.With.Result)
	case e.Kept && !runsTests:
		return Refused, "The command runs no test: it names no test file, and prints no test results."
	case e.Kept:
		return StillPasses, ""
	case len(cited.Inline) > 0 && runsTests:
		return Weak, fmt.Sprintf("The tests live in %s, which is no test file, so they cannot be tried without the change.", cited.Inline[0])
	}
	return e.judgeWithout(cited, runsTests)
}

func (e Evidence) judgeWithout(cited Cited, runsTests bool) (Verdict, string) {
	switch {
	case e.Without.Result == Passed && !runsTests:
		return Refused, "The command runs no test, and passes without the change too."
	case e.Without.Result == Passed:
		return Refused, "The command passes without the change too, so it proves nothing."
	case e.Without.Result == NoTests:
		return Refused, "Without the change, the command runs no test: its tests are skipped there, or are not in the named files."
	case len(cited.Sources) > 0:
		return Weak, fmt.Sprintf("The proof names %s, which is no test file and would carry the change itself into the base.", cited.Sources[0])
	case e.Without.Result != Failed:
		return Weak, fmt.Sprintf("Without the change, the command %s, so no assertion was seen to fail.", e.Without.Result)
	case !runsTests:
		return Weak, "The command fails without the change, but nothing shows that it runs the named tests."
	}
	return Proved, ""
}
