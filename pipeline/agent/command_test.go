package agent_test

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	"wavestack/pipeline/agent"
	"wavestack/pipeline/run"
)

const done = `echo '{"result": {"status": "done", "summary": "Built."}, "cost_usd": 0.25}'`

func TestACommandsResultIsRead(t *testing.T) {
	for name, text := range map[string]string{
		"alone":            done,
		"after logs":       `echo working; echo '{"result": 1}'; echo warning >&2; ` + done + "; echo",
		"on several lines": done + ` | sed 's/,/,\n/g'`,
		"with CRLF":        `printf 'working\r\n%s\r\n' "$(` + done + `)"`,
	} {
		t.Run(name, func(t *testing.T) {
			c := newCall(t, script(t, text))
			got, err := agent.Ask[agent.Report](t.Context(), &c.Session, briefFor(run.StageTask, "002"))
			if err != nil || got.Status != agent.Done || got.Summary != "Built." || c.CostUSD != 0.25 {
				t.Errorf("got %+v for $%v, and %v", got, c.CostUSD, err)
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
		"no envelope":               {`echo '{"status": "done", "summary": ""}'`, "does not end in a result", 0},
		"a null result":             {`echo '{"result": null}'`, "does not fit its schema", 0},
		"a missing field":           {`echo '{"result": {"status": "blocked"}, "cost_usd": 1}'`, "summary", 1},
		"an unknown status":         {`echo '{"result": {"status": "great", "summary": "a"}, "cost_usd": -1}'`, "great", 0},
		"a huge result":             {`printf '{"result": {"status": "done", "summary": "%2000000s"}}' a`, "larger than 1 MiB", 0},
		"endless output":            {"yes", "printed more than 64 MiB", 0},
		"a bad exit":                {"echo out of credit >&2; exit 3", "exit status 3\nout of credit", 0},
		"a result, then a bad exit": {done + "; exit 3", "exit status 3", 0.25},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCall(t, script(t, f.script))
			got, err := agent.Ask[agent.Report](t.Context(), &c.Session, briefFor(run.StageTask, "002"))
			expectFailure(t, err, f.want)
			if !reflect.DeepEqual(got, agent.Report{}) || c.CostUSD != f.costUSD {
				t.Errorf("got %+v for $%v", got, c.CostUSD)
			}
		})
	}
}

func TestACommandIsToldItsStepAndCanReadItsFiles(t *testing.T) {
	c := newCall(t, script(t, `echo $WAVESTACK_STAGE $WAVESTACK_SUBJECT $WAVESTACK_ROUND $WAVESTACK_ISSUE $WAVESTACK_MODEL $WAVESTACK_BUDGET_USD >told
		cat "$WAVESTACK_SPEC" "$(grep -o '/[a-z/]*previous.patch')" >>told; `+done))
	brief := briefFor(run.StageTask, "002")
	brief.Previous = []byte("the patch")
	_, err := agent.Ask[agent.Report](t.Context(), &c.Session, brief)
	must(t, err)
	if got, want := c.shell(t, "cat told"), "task 002 1 40 small 2.5\n"+specText+"the patch"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAJudgeCannotChangeTheCheckout(t *testing.T) {
	c := newCall(t, script(t, "echo pears >fruit.txt"))
	_, err := agent.Ask[agent.Judgement](t.Context(), &c.Session, briefFor(run.StageReadiness, ""))
	expectFailure(t, err, "Read-only file system")
}

func TestACommandThatHangsFails(t *testing.T) {
	c := newCall(t, script(t, done+"; tail -f /dev/null"))
	brief := briefFor(run.StageTask, "002")
	brief.Settings.Limits.AgentTimeout = time.Second
	_, err := agent.Ask[agent.Report](t.Context(), &c.Session, brief)
	expectFailure(t, err, "still working after 1s")
}

func TestAStoppedCallIsNotTheAgentsFailure(t *testing.T) {
	c := newCall(t, script(t, done))
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if _, err := agent.Ask[agent.Report](ctx, &c.Session, briefFor(run.StageTask, "002")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNoAgentStartsOnABriefThatWasNotKept(t *testing.T) {
	c := newCall(t, script(t, "touch started"))
	full := errors.New("the disk is full")
	c.Keep = func(context.Context, string) error { return full }
	_, err := agent.Ask[agent.Report](t.Context(), &c.Session, briefFor(run.StageTask, "002"))
	if files := c.shell(t, "ls"); !errors.Is(err, full) || files != "fruit.txt\n" {
		t.Errorf("got %v, and the files %q", err, files)
	}
}
