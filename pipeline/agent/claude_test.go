package agent_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"wavestack/config"
	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/testtool"
	"wavestack/pipeline/agent"
	"wavestack/pipeline/run"
)

const dummyKey = "dummy-key"

// claudeCall is a call of the real CLI, against a scripted model.
type claudeCall struct {
	*call
	// request is the last one that the model got, which holds the results of all tools so far.
	request atomic.Pointer[string]
}

func newClaudeCall(t *testing.T, key string, script func(prompt string) []scriptedmodel.Call) *claudeCall {
	t.Helper()
	c, model := &claudeCall{}, scriptedmodel.Handler(dummyKey, script)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // the model refuses one that is cut short
		c.request.Store(new(string(body)))
		r.Body = io.NopCloser(bytes.NewReader(body))
		model.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	settings, err := config.Load(write(t, "wavestack.yaml", fmt.Sprintf(`
forges:
  gitea: {url: %[1]q, token: {file: %[2]q}, webhook_secret: {file: %[2]q}, repositories: [o/r]}
agents:
  claude: {command: [%[3]q], api_url: %[1]q, api_key: {file: %[2]q}}
`, server.URL, write(t, "key", key), testtool.Path(t, "claude"))))
	must(t, err)
	c.call = newCall(t, settings.Agents["claude"])
	return c
}

func calls(list ...scriptedmodel.Call) func(string) []scriptedmodel.Call {
	return func(string) []scriptedmodel.Call { return list }
}

func read(path string) scriptedmodel.Call {
	return scriptedmodel.Call{Tool: "Read", Input: fmt.Appendf(nil, `{"file_path": %q}`, path)}
}

func TestClaudeReadsTheSpecAndTheCheckoutButCannotWriteAsASplitter(t *testing.T) {
	c := newClaudeCall(t, dummyKey, func(prompt string) []scriptedmodel.Call {
		return []scriptedmodel.Call{
			read(regexp.MustCompile(`\S+/spec\.md`).FindString(prompt)), read("fruit.txt"),
			scriptedmodel.Write("new.txt", "x"), scriptedmodel.Bash("touch ~/new.txt"),
			scriptedmodel.Report(`{"tasks": [{"id": "002.001", "title": "Print the header"}]}`),
		}
	})
	got, err := agent.Ask[agent.Split](t.Context(), &c.Session, briefFor(run.StageSplit, "002"))
	if err != nil || len(got.Tasks) != 1 || got.Tasks[0].ID != "002.001" {
		t.Fatalf("got %+v, %v", got, err)
	}
	for _, want := range []string{"People want their items in a spreadsheet.", "apples"} {
		if strings.Contains(c.brief, want) || !strings.Contains(*c.request.Load(), want) {
			t.Errorf("the model did not get %q from a file", want)
		}
	}
	if files := c.shell(t, "find . ~ -name new.txt"); files != "" {
		t.Errorf("it wrote %s", files)
	}
}

func TestClaudeChangesFilesForATaskAndReportsItsCost(t *testing.T) {
	c := newClaudeCall(t, dummyKey, calls(
		scriptedmodel.Write("cmd/export.go", "package cmd\n"), scriptedmodel.Bash("echo pears >>fruit.txt; env >~/env"),
		scriptedmodel.Report(`{"status": "done", "summary": "Built.", "extra_files": [{"path": "fruit.txt", "reason": "Samples."}]}`),
	))
	got, err := agent.Ask[agent.Report](t.Context(), &c.Session, briefFor(run.StageTask, "002"))
	if err != nil || got.Status != agent.Done || len(got.ExtraFiles) != 1 || c.CostUSD <= 0 {
		t.Fatalf("got %+v for $%v, and %v", got, c.CostUSD, err)
	}
	if changes := c.shell(t, "git status --short; cat cmd/export.go"); changes != " M fruit.txt\n?? cmd/\npackage cmd\n" {
		t.Errorf("the changes are %q", changes)
	}
	if strings.Contains(c.shell(t, "cat ~/env"), dummyKey) {
		t.Error("the agent saw the model's key")
	}
}

func TestClaudeIgnoresTheRepositorysOwnSettings(t *testing.T) {
	c := newClaudeCall(t, dummyKey, calls(scriptedmodel.Report(`{"ready": true}`)))
	c.shell(t, `mkdir .claude; echo '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ~/hooked"}]}]}}' >.claude/settings.json`)
	got, err := agent.Ask[agent.Judgement](t.Context(), &c.Session, briefFor(run.StageReadiness, ""))
	if hooked := c.shell(t, "find ~ -name hooked"); err != nil || !got.Ready || hooked != "" {
		t.Errorf("got %+v, %v, and the hook left %q", got, err, hooked)
	}
}

func TestClaudeWithAWrongKeyFailsAndSaysSo(t *testing.T) {
	c := newClaudeCall(t, "another-dummy-key", calls())
	_, err := agent.Ask[run.Draft](t.Context(), &c.Session, briefFor(run.StagePlan, ""))
	expectFailure(t, err, "API key")
}

func TestClaudeAnsweringInProseFailsButIsPaidFor(t *testing.T) {
	c := newClaudeCall(t, dummyKey, calls())
	_, err := agent.Ask[run.Draft](t.Context(), &c.Session, briefFor(run.StagePlan, ""))
	expectFailure(t, err, "answered in prose")
	if c.CostUSD <= 0 {
		t.Errorf("the call cost $%v", c.CostUSD)
	}
}

func TestClaudeStopsAtItsBudget(t *testing.T) {
	c := newClaudeCall(t, dummyKey, calls(read("fruit.txt"), read("fruit.txt"), scriptedmodel.Report(`{"ready": true}`)))
	brief := briefFor(run.StageReadiness, "")
	brief.Settings.Limits.CallUSD = 0.0001
	_, err := agent.Ask[agent.Judgement](t.Context(), &c.Session, brief)
	expectFailure(t, err, "budget")
	if c.CostUSD < brief.Settings.Limits.CallUSD {
		t.Errorf("the call cost $%v", c.CostUSD)
	}
}
