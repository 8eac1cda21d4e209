package stories

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

// strangersToken is shaped like a GitHub token. It is put together here, so that no scanner takes this file for a leak.
var strangersToken = "ghp_" + "R7tYk2Lm9Qx4Vb8Nc3Hd" + "6Js1Wz5Pf0GaUe2o"

func TestNoSecretLeavesByACommitAResultOrALog(t *testing.T) {
	s := start(t, gitea, map[string]string{"test.sh": "! grep -s . broken.md\n"})
	s.on("plan", answers(oneTask))
	// The sandbox hides the bot's secrets, so the story hands the agent one, as if it had found it.
	secrets := []string{webhookSecret, base64.RawStdEncoding.EncodeToString([]byte(webhookSecret))[:16], strangersToken}
	tells := fmt.Sprintf(`{"status": "done", "summary": "I saw %s and %s.", "assumptions": [%[1]q]}`, webhookSecret, strangersToken)
	s.on("task 001", inTurn(
		runs("echo "+webhookSecret+" | base64 >a.txt"),
		runs("echo "+strangersToken+" >a.txt"),
		runs("echo "+webhookSecret+" "+strangersToken+"; exit 1"),
		func(call) act {
			return act{Script: "echo a >a.txt; echo A=1 >.env", Result: `{"status": "done", "summary": "", "extra_files": [{"path": ".env", "reason": "Handy."}]}`}
		},
		func(call) act { return act{Script: "echo a >a.txt", Result: tells} },
	))
	s.on("code-review", finds("warning", "a.txt", "Use "+strangersToken))
	s.trigger()
	s.contains(s.waitForCall(1), "a.txt, line 1: github-pat")
	s.contains(s.asked("task")[1].Brief, "a.txt, line 1: server-secret")
	s.say("/build resume")
	s.contains(s.waitForCall(2), ".env: credentials-file")
	s.say("/build resume")
	s.waitForLabel("review")

	pull := s.pulls()[0]
	s.contains(pull.Body, `I saw \[redacted] and \[redacted].`)
	history := s.git("git fetch --quiet origin '+refs/*:refs/all/*'; git log --all --patch")
	s.lacks(strings.Join(append(s.botComments(s.issue), pull.Body, history, s.log(), s.runs("export", "1")), "\n"), secrets...)
}

func TestAPersonsOwnCommitIsRestackedWhateverItHolds(t *testing.T) {
	s := start(t, gitea, nil)
	pulls := s.stack()
	s.push(pulls[1].Head.Ref, "fixture.md", strangersToken)
	s.merge(pulls[0], bySquash, false)
	s.waitForDiff(pulls[1], "main", "a.txt c.txt fixture.md")
}

func TestAHostThatTheSandboxRefusedIsReported(t *testing.T) {
	s := start(t, gitea, nil)
	s.on("plan", answers(oneTask))
	// The name is refused by the allow-list, and so is never looked up.
	s.on("task 001", runs("! git ls-remote https://unlisted.invalid/a; echo a >a.txt"))
	s.contains(s.stack()[0].Body, "The sandbox refused it `unlisted.invalid:443`")
}
