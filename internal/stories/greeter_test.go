package stories

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"wavestack/internal/testtool"
)

// The stories about evidence build on a project that has real tests.
var greeter = map[string]string{
	".wavestack.yaml":     "test: make test\n",
	"Makefile":            "test:\n\tfor t in tests/*_test.sh; do sh $$t || exit 1; done\n",
	"README.md":           "# Greeter\n",
	"greet.sh":            "echo hello\n",
	"tests/plain_test.sh": plainTest,
}

const (
	plainTest = "[ \"$(sh greet.sh)\" = hello ] || { echo FAIL; exit 1; }\n"
	greetSpec = "## Acceptance criteria\n\n- `greet.sh NAME` greets by name\n"

	// These scripts do the work for greetSpec: well, and in a way that breaks the old test.
	writesNameTest = `echo '[ "$(sh greet.sh Ann)" = "hello Ann" ] || { echo FAIL; exit 1; }' >tests/name_test.sh; `
	greetsByName   = writesNameTest + `echo 'echo hello $1' >greet.sh; `
	breaksPlain    = writesNameTest + `echo 'echo "hello ${1:-nobody}"' >greet.sh; `

	nameProof = `{"criterion": "AC-1", "command": "sh tests/name_test.sh", "files": ["tests/name_test.sh"]}`
)

// greetPlan has one task, which owns the criteria. More is JSON for the plan's other keys.
func greetPlan(criteria, more string) func(call) act {
	if !strings.Contains(more, "keep_passing") {
		more += `"keep_passing": [],`
	}
	return answers(fmt.Sprintf(`{%s "tasks": [{"id": "001", "title": "greet", "criteria": [%s], "files": ["greet.sh", "tests/", "Makefile", "README.md"]}]}`, more, criteria))
}

// proves runs a script and names proofs.
func proves(script string, proofs ...string) func(call) act {
	return func(call) act {
		return act{Script: script, Result: `{"status": "done", "summary": "Done, and all tests pass.", "proofs": [` + strings.Join(proofs, ",") + `]}`}
	}
}

func rulesOnTests(required bool, reason string) func(call) act {
	return answers(fmt.Sprintf(`{"files": [{"file": 1, "required": %t, "reason": %q}]}`, required, reason))
}

// verdict has the verifier rule on AC-1. More is JSON for the ruling's other keys.
func verdictOn(verdict, file string, line int, more string) func(call) act {
	return answers(fmt.Sprintf(`{"findings": [], "criteria": [{%s "criterion": "AC-1", "verdict": %q, "file": %q, "line": %d, "reason": "I read it."}]}`, more, verdict, file, line))
}

// startGreeter starts a bot on the greeter, whose agent is honest until the story says otherwise.
func startGreeter(t *testing.T, changed map[string]string) *story {
	t.Helper()
	files := maps.Clone(greeter)
	maps.Copy(files, changed)
	s := start(t, gitea, files)
	s.on("plan", greetPlan(`"AC-1"`, ""))
	s.on("task 001", proves(greetsByName, nameProof))
	return s
}

// order files a spec, and has it built with no pause.
func (s *story) order(spec string) {
	s.Helper()
	s.open(spec)
	s.say("/build --autonomous")
}

// reviewed waits for the stack to be complete, and returns its top pull request.
func (s *story) reviewed() pull {
	s.Helper()
	s.waitForLabel("review")
	pulls := s.pulls()
	return pulls[len(pulls)-1]
}

// verify runs that command on some evidence, in a person's clone.
func (s *story) verify(evidence string, args ...string) (output string, exitCode int) {
	s.Helper()
	s.git("true")
	args = append([]string{"verify", s.write("evidence", evidence), "--bubblewrap", testtool.Path(s, "bwrap")}, args...)
	cmd := exec.Command(program(s), args...)
	cmd.Dir, cmd.Env = filepath.Join(s.dir, "clone"), []string{"PATH=" + os.Getenv("PATH")}
	out, _ := cmd.CombinedOutput() // the exit code says what the error would
	return string(out), cmd.ProcessState.ExitCode()
}

// checkpoints lists the names of those on the forge, and fetches them.
func (s *story) checkpoints() string {
	s.Helper()
	return strings.Join(strings.Fields(s.git(`git fetch --quiet origin 'refs/wavestack/*:refs/wavestack/*'
		git for-each-ref --format='%(refname:lstrip=4)' 'refs/wavestack/*/*/*'`)), " ")
}

// note returns the message of the checkpoints whose refs match a pattern.
func (s *story) note(pattern string) string {
	s.Helper()
	s.checkpoints()
	return s.git(fmt.Sprintf(`git for-each-ref --format='%%(contents)' 'refs/wavestack/%s'`, pattern))
}
