package agent_test

import (
	"fmt"
	"testing"
)

func TestHiddenSettingsComeBackAfterAFailureWithWhatTheAgentAdded(t *testing.T) {
	script := write(t, "agent.sh", `ls -A >~/seen; mkdir .gemini; echo new >.gemini/changed; echo new >.gemini/added; touch .git/index.lock; exit 3`)
	c := newTrial(t,
		fmt.Sprintf(`type: gemini, command: [sh, %q], api_url: "http://model.invalid", api_key: {file: %q}`, script, write(t, "key", dummyKey)),
		"mkdir .gemini; echo old >.gemini/kept; echo old >.gemini/changed; ln -s fruit.txt GEMINI.md")
	_, err := c.run()
	expectError[error](t, err, "exit status 3")
	c.expect("cat ~/seen; git status --short", ".git\nfruit.txt\n M .gemini/changed\n?? .gemini/added\n")
}
