package scriptedmodel_test

import (
	"context"
	"encoding/json"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/sandbox"
	"wavestack/internal/testtool"
)

func TestMain(m *testing.M) {
	sandbox.RelayIfAsked()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

const (
	dummyKey = "dummy-key"
	tools    = "Bash,Read,Edit,Write,Glob,Grep"
	schema   = `{"type":"object","properties":{"summary":{"type":"string"}},"required":["summary"]}`
)

// result is the last line that the CLI prints.
type result struct {
	IsError bool            `json:"is_error"`
	Status  int             `json:"api_error_status"`
	Cost    float64         `json:"total_cost_usd"`
	Text    string          `json:"result"`
	Report  json.RawMessage `json:"structured_output"`
}

// runClaude runs the real CLI in a sandbox whose proxy holds key.
func runClaude(t *testing.T, key string, script func(string) []scriptedmodel.Call) (*sandbox.Box, result) {
	t.Helper()
	claude := testtool.Path(t, "claude")
	server := httptest.NewServer(scriptedmodel.Handler(dummyKey, script))
	defer server.Close()
	address, err := url.Parse(server.URL)
	check(t, err)
	s, err := sandbox.New(t.Context(), sandbox.Options{Bubblewrap: testtool.Path(t, "bwrap"), Dir: t.TempDir()})
	check(t, err)
	box, err := s.NewBox()
	check(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stdout, stderr strings.Builder
	err = box.Run(ctx, sandbox.Command{
		Args: []string{
			claude, "-p", "--output-format", "stream-json", "--verbose", "--model", "sonnet", "--setting-sources=", "--strict-mcp-config",
			"--permission-mode", "dontAsk", "--tools", tools, "--allowedTools", tools, "--json-schema", schema,
		},
		Env:   []string{"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1"},
		Stdin: strings.NewReader("Sell pears."), Stdout: &stdout, Stderr: &stderr,
		Shown: []string{claude}, Network: true,
		Model: &sandbox.Model{URL: address, Key: key, URLVariable: "ANTHROPIC_BASE_URL", KeyVariable: "ANTHROPIC_API_KEY"},
	})
	lines := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	var last result
	if json.Unmarshal([]byte(lines[len(lines)-1]), &last) != nil || last.IsError != (err != nil) {
		t.Fatalf("the CLI ended with %v:\n%s\n%s", err, &stdout, &stderr)
	}
	return box, last
}

func TestTheRealCLIFollowsAScript(t *testing.T) {
	box, last := runClaude(t, dummyKey, func(prompt string) []scriptedmodel.Call {
		return []scriptedmodel.Call{
			scriptedmodel.Bash("echo old >prompt.txt"),
			scriptedmodel.Write("prompt.txt", prompt+"\n"),
			scriptedmodel.Write("new/key.txt", "The key starts with:\n"),
			scriptedmodel.Bash(`echo "$ANTHROPIC_API_KEY" | cut -c1-9 >>new/key.txt`),
			scriptedmodel.Report(`{"summary": "Sold."}`),
		}
	})
	if last.IsError || string(last.Report) != `{"summary":"Sold."}` || last.Cost <= 0 {
		t.Errorf("the result is %+v, with the report %s", last, last.Report)
	}
	var files strings.Builder
	check(t, box.Run(t.Context(), sandbox.Command{Args: []string{"cat", "prompt.txt", "new/key.txt"}, Stdout: &files}))
	if want := "Sell pears.\nThe key starts with:\nwavestack\n"; files.String() != want {
		t.Errorf("the files hold %q, want %q", &files, want)
	}
}

func TestAScriptWithNoReportEndsInText(t *testing.T) {
	_, last := runClaude(t, dummyKey, func(string) []scriptedmodel.Call { return nil })
	if last.IsError || last.Text != "Done." || last.Report != nil {
		t.Errorf("the result is %+v", last)
	}
}

func TestAWrongKeyIsRefused(t *testing.T) {
	_, last := runClaude(t, "another-dummy-key", func(string) []scriptedmodel.Call { return nil })
	if !last.IsError || last.Status != 401 {
		t.Errorf("the result is %+v", last)
	}
}
