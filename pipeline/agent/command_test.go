package agent_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"wavestack/internal/demo/scriptedmodel"
	"wavestack/pipeline/agent"
)

const done = `echo '{"result": {"summary": "Built."}, "cost_usd": 0.25}'`

func TestACommandsResultIsRead(t *testing.T) {
	for name, text := range map[string]string{
		"alone":            done,
		"after logs":       `echo working; echo '{"result": 1}'; echo warning >&2; ` + done + "; echo",
		"on several lines": done + ` | sed 's/,/,\n/g'`,
		"with CRLF":        `printf 'working\r\n%s\r\n' "$(` + done + `)"`,
	} {
		t.Run(name, func(t *testing.T) {
			got, err := newTrial(t, program(t, text), "").run()
			if err != nil || string(got.Answer) != `{"summary": "Built."}` || got.CostUSD != 0.25 {
				t.Errorf("got %s for $%v, and %v", got.Answer, got.CostUSD, err)
			}
		})
	}
}

func TestACommandWithNoUsableResultFails(t *testing.T) {
	for name, f := range map[string]struct {
		script, want string
		costUSD      float64
	}{
		"silence":                   {"true", `does not end in a result of the form {"result": …}`, 0},
		"garbage":                   {`printf 'All \377 done!'`, `but in "All \xff done!"`, 0},
		"logs after the result":     {done + "; echo bye", `but in "bye"`, 0},
		"no envelope":               {`echo '{"summary": ""}'`, "does not end in a result", 0},
		"endless output":            {"yes", "printed more than 64 MiB", 0},
		"a bad exit":                {"echo out of credit >&2; exit 3", "exit status 3\nout of credit", 0},
		"a result, then a bad exit": {done + "; exit 3", "exit status 3", 0.25},
		"a cost below 0":            {`echo '{"result": 1, "cost_usd": -1}'; exit 3`, "exit status 3", 0},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := newTrial(t, program(t, f.script), "").run()
			expectError[error](t, err, f.want)
			if got.Answer != nil || got.CostUSD != f.costUSD {
				t.Errorf("got %s for $%v", got.Answer, got.CostUSD)
			}
		})
	}
}

func TestACommandIsToldItsStepAndCanReadItsFiles(t *testing.T) {
	c := newTrial(t, "model: small, "+program(t, `
		echo $WAVESTACK_STAGE $WAVESTACK_ROLE $WAVESTACK_SUBJECT $WAVESTACK_ROUND $WAVESTACK_ISSUE $WAVESTACK_MODEL $WAVESTACK_BUDGET_USD >told
		cat "$WAVESTACK_SPEC" - >>told; `+done), "")
	c.Stage, c.Role, c.Subject, c.Round, c.Issue = "task", "developer", "002", 1, 40
	_, err := c.run()
	must(t, err)
	c.expect("cat told", "task developer 002 1 40 small 2.5\nPeople want pears."+c.Brief)
}

func TestACommandThatOnlyReadsCannotChangeTheCheckout(t *testing.T) {
	c := newTrial(t, program(t, "echo pears >fruit.txt"), "")
	c.Writes = false
	_, err := c.run()
	expectError[error](t, err, "Read-only file system")
}

func TestACommandThatHangsFails(t *testing.T) {
	c := newTrial(t, program(t, done+"; tail -f /dev/null"), "")
	c.Timeout = time.Second
	_, err := c.run()
	expectError[error](t, err, "still working after 1s")
}

func TestOnlyASilentCommandIsTakenForStalled(t *testing.T) {
	t.Parallel()
	c := newTrial(t, "stall_timeout: 2s, "+program(t, strings.Repeat("echo working >&2; sleep 0.2\n", 12)+"touch outlasted; tail -f /dev/null"), "")
	_, err := c.run()
	expectError[error](t, err, "the agent stalled")
	c.expect("ls outlasted", "outlasted\n")
}

// asking is a program that can ask its model, with no need of curl.
func asking(t *testing.T, api http.Handler, script string) string {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	const ask = `ask() {
		exec 3<>"/dev/tcp/127.0.0.1/${WAVESTACK_MODEL_URL##*:}"
		printf 'POST /v1/messages HTTP/1.0\r\nX-Api-Key: %s\r\nContent-Length: 13\r\n\r\n{"model":"m"}' "$WAVESTACK_MODEL_KEY" >&3
		cat <&3 >/dev/null
	}; `
	return fmt.Sprintf("type: command, command: [bash, %q], api_url: %q, api_key: {file: %q}, prices: {m: {input: 100, output: 1200}}",
		write(t, "agent.sh", ask+script), server.URL, write(t, "key", dummyKey))
}

func TestACommandCostsWhatItReportsOrWhatWasMeteredIfThatIsMore(t *testing.T) {
	for asks, want := range map[string]float64{"ask; ": 0.25, "ask; ask; ": 0.4} {
		if got, err := newTrial(t, asking(t, scripted(), asks+done), "").run(); err != nil || got.CostUSD != want {
			t.Errorf("%s cost $%v, with %v", asks, got.CostUSD, err)
		}
	}
}

func TestACommandThatWouldTryForEverIsStoppedWhenItsModelIsUnavailable(t *testing.T) {
	busy := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { scriptedmodel.Refuse(w, 503, "busy") })
	_, err := newTrial(t, asking(t, busy, "while true; do ask; done"), "").run()
	expectError[*agent.Unavailable](t, err, "503: busy")
}

func TestModelTrafficIsASignOfLife(t *testing.T) {
	t.Parallel()
	_, err := newTrial(t, "stall_timeout: 2s, "+asking(t, scripted(), strings.Repeat("ask; sleep 0.3; ", 8)+done), "").run()
	must(t, err)
}
