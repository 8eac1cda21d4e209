package stories

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// operate runs the program beside the bot, with none of its secrets, and returns its standard output.
func (s *story) operate(exitCode int, args ...string) string {
	s.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(s.Context(), program(s), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = s.dir, []string{}, &stderr
	out, _ := cmd.Output() // the exit code says what the error would
	if cmd.ProcessState.ExitCode() != exitCode {
		s.Fatalf("%v: %s, want %d: %s%s", args, cmd.ProcessState, exitCode, out, &stderr)
	}
	return string(out)
}

func TestAnOperatorSteersARunFromTheCommandLine(t *testing.T) {
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		t.Run(database, func(t *testing.T) {
			s := begin(t, gitea, nil)
			if database == "PostgreSQL" {
				s.usePostgres()
			}
			s.addWebhook()
			s.startBot()
			s.on("plan", answers(oneTask))
			s.on("task 001", answers(`{"status": "blocked", "summary": "Which \u001b[2Jletters?"}`))
			s.trigger()
			s.waitForCall(1)
			name := fmt.Sprint(s.repo, "#", s.issue)

			s.contains(s.operate(0, "runs"), name, "parked", "Write the letters")
			s.contains(s.operate(0, "__complete", "runs", "show", "maintainer/"), name+"\tWrite the letters")
			shown := s.operate(0, "runs", "show", name)
			s.contains(shown, "says that it is blocked", "letters?", "001")
			s.lacks(shown, "\x1b")

			s.hold("task 001")
			s.contains(s.operate(2, "runs", "resume", name, "--budget", "5000", "--wait", "3m", "--json"), `"declined"`, "ceiling_usd")
			equal(t, "the answer", s.operate(0, "runs", "resume", name, "--budget", "30", "--wait", "3m"), "Resumed, with a cap of $30.00.\n")
			s.waitForComment(s.issue, "operator ran `wavestack runs resume`. Resumed")
			s.waitForAgent("task 001", 2)

			s.stopBot(syscall.SIGTERM)
			s.contains(s.operate(0, "runs", "cancel", name, "--wait", "0", "--json"), `"result": "queued"`)
			s.startBot()
			events := strings.Split(strings.TrimSpace(s.operate(0, "runs", "follow", name, "--json")), "\n")
			s.contains(events[0], `"step":{"stage":`)
			s.contains(events[len(events)-1], `"state":"cancelled"`)
			s.waitForComment(s.issue, "operator ran `wavestack runs cancel`. Cancelling")
			equal(t, "comments on orders", len(s.commentsWith(s.issue, "operator ran")), 2)

			var listed []struct{ State string }
			check(t, json.Unmarshal([]byte(s.operate(0, "runs", "list", "--json")), &listed))
			equal(t, "the list", fmt.Sprint(listed), "[{cancelled}]")
		})
	}
}
