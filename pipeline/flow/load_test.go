package flow_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/config"
	"wavestack/pipeline/flow"
)

func library(t *testing.T, files map[string]string) *flow.Library {
	t.Helper()
	l, err := readLibrary(files)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func readLibrary(files map[string]string) (*flow.Library, error) {
	raw := map[string][]byte{}
	for name, text := range files {
		raw[name] = []byte(text)
	}
	return flow.NewLibrary(raw)
}

func load(t *testing.T, l *flow.Library, name string) *flow.Flow {
	t.Helper()
	f, err := l.Flow(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// walk follows a point's stages. Those that are named fail, each as often as it is named.
func walk(f *flow.Flow, point flow.Point, failing ...flow.Name) string {
	failures := map[flow.Name]int{}
	for _, name := range failing {
		failures[name]++
	}
	w := flow.Walk{At: f.Entry(point)}
	names := []string{string(w.At)}
	for !w.Done() && !w.Escalated() {
		if failures[w.At]--; failures[w.At] >= 0 {
			f.Fail(&w)
		} else {
			f.Pass(&w)
		}
		names = append(names, string(w.At))
	}
	return strings.Join(names, " ")
}

func TestTheBuiltInFlowsSendFailuresWhereTheyShould(t *testing.T) {
	for _, c := range []struct {
		flow    string
		point   flow.Point
		failing []flow.Name
		want    string
	}{
		{"quick", flow.EachWave, []flow.Name{"checks"}, "checks escalate"},
		{"quick", flow.FinishedStack, nil, "done"},
		{"standard", flow.EachTask, []flow.Name{"task", "task"}, "task task escalate"},
		{
			"standard", flow.EachWave,
			[]flow.Name{"code-review", "code-review", "code-review"},
			"checks code-review rework checks code-review rework checks code-review escalate",
		},
		{"standard", flow.FinishedStack, []flow.Name{"qa"}, "qa qa-fix fix-checks fix-review qa final-checks done"},
		{
			"standard", flow.FinishedStack,
			[]flow.Name{"qa", "fix-review", "fix-review"},
			"qa qa-fix fix-checks fix-review qa-fix fix-checks fix-review escalate",
		},
		{"tdd", flow.EachTask, nil, "probe seam seam-check write-tests red task task-checks task-review done"},
		{"tdd", flow.EachTask, []flow.Name{"seam", "seam-check"}, "probe seam seam seam-check escalate"},
		{"thorough", flow.Planning, nil, "readiness research-lead research plan done"},
		{"thorough", flow.EachTask, []flow.Name{"task"}, "task diagnose task done"},
		{"thorough", flow.EachWave, []flow.Name{"code-review"}, "checks simplify recheck code-review rework recheck code-review done"},
		{flow.Spec, flow.Planning, nil, "draft critique spec done"},
	} {
		if got := walk(load(t, library(t, nil), c.flow), c.point, c.failing...); got != c.want {
			t.Errorf("%s with %v failing:\ngot  %s\nwant %s", c.flow, c.failing, got, c.want)
		}
	}
}

func TestAnUnsoundFlowIsRefusedWithItsFileAndLine(t *testing.T) {
	const wave = "extends: standard\neach_wave:\n  - "
	for text, want := range map[string]string{
		"":                    "my.yaml: planning must start with the stage `readiness`",
		"extends: standart":   `my.yaml: there is no flow "standart": use quick, standard, tdd or thorough`,
		"\neach_waev: []":     "my.yaml:2: ",
		wave + "{role: qa}":   "my.yaml:3: a row needs `stage: NAME`",
		wave + "{stage: a}":   "my.yaml:3: stage a needs either a role or a gate",
		wave + "{stage: fix}": "my.yaml:3: stage fix has a name that the bot keeps for itself",

		wave + "{stage: a, role: poet}":                         `my.yaml:3: stage a has the unknown role "poet"`,
		wave + "{stage: a, role: qa, tier: best}":               `my.yaml:3: stage a is wrong: tier is "best"`,
		wave + "{stage: a, gate: command}":                      "my.yaml:3: stage a needs command",
		wave + "{stage: a, role: qa, on_failure: b}":            "my.yaml:3: stage a leads to b, and each_wave has no such stage",
		wave + "{stage: a, role: qa, includes: [b]}":            "my.yaml:3: stage a requires b, which no stage produces",
		wave + "{stage: a, role: qa, on_success: done}":         "my.yaml:3: stage a can never be reached",
		wave + "{stage: a, role: developer}":                    "my.yaml:3: stage a changes files, and a path from it gets round the tests and lint",
		wave + "{stage: code-review, on_success: checks}":       "my.yaml:3: stage code-review is on a loop with no cap",
		wave + "{stage: code-review, retries: 11}":              "my.yaml:3: stage code-review has 11 retries: give 0 to 10",
		wave + "{stage: code-review, on_exhausted: done}":       "my.yaml:3: stage code-review can go on to done when its retries have run out",
		wave + "{stage: checks, on_failure: code-review}":       "my.yaml:3: stage checks can fail and be left behind",
		wave + "{stage: checks, gate: command, command: date }": "gets round the tests and lint",

		wave + "{stage: a, role: qa}\n  - {stage: a, role: qa}":                                 "my.yaml:4: stage a is listed twice",
		wave + "{stage: a, role: qa, produces: b}\n  - {stage: rework, includes: [b]}":          "my.yaml:4: stage rework requires b, and can be reached on a path where stage a has not produced it",
		"extends: quick\neach_wave:\n  - {stage: checks, gate: command, command: date}":         "my.yaml:3: each_wave gets round the tests and lint",
		"extends: quick\nplanning:\n  - {stage: a, gate: first-line, artifact: b, pattern: (x}": "my.yaml:3: stage a is wrong: error parsing regexp",
	} {
		if _, err := library(t, nil).Check("my.yaml", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestFlowsThatExtendEachOtherAreRefused(t *testing.T) {
	l := library(t, map[string]string{"flows/a.yaml": "extends: b", "flows/b.yaml": "extends: a"})
	if _, err := l.Flow("a"); !strings.Contains(fmt.Sprint(err), "extends goes round in a circle") {
		t.Errorf("got %v", err)
	}
}

func TestARepositorysFlowCanExtendTheOneThatItReplaces(t *testing.T) {
	l := library(t, map[string]string{
		"flows/Standard.yml": "\ufeffextends: standard\r\nplanning:\r\n  - {stage: threats, role: modeller, produces: threats}\r\n",
		"roles/modeller.md":  "List the threats.",
	})
	f := load(t, l, "tdd") // it extends standard too
	if got := walk(f, flow.Planning); got != "readiness threats plan done" {
		t.Errorf("got %s", got)
	}
	if diff := cmp.Diff([]flow.Artifact{"threats"}, f.Stage(flow.Plan).Offered); diff != "" {
		t.Errorf("what the planner is offered: %s", diff)
	}
}

func TestARoleFileChangesOnlyWhatItNames(t *testing.T) {
	builtIn, _ := flow.Roles{}.Get("developer")
	roles := library(t, map[string]string{
		"roles/developer.md": "---\r\nagent: codex\r\n---\r\n",
		"roles/db-admin.md":  "\n---\naccess: writing\n---\nMind the locks.\n\n---\nAlways.\n",
	}).Roles
	builtIn.Agent = "codex"
	want := flow.Roles{
		"developer": builtIn,
		"db-admin":  {Title: "Db admin", Tier: config.Execution, Access: flow.Writes, Prompt: "Mind the locks.\n\n---\nAlways."},
	}
	if diff := cmp.Diff(want, roles); diff != "" {
		t.Error(diff)
	}
}

func TestABadRoleFileNamesItsFault(t *testing.T) {
	for text, want := range map[string]string{
		"":                            "roles/a.md: the role has no prompt",
		"---\ntier: routine\nGo.":     "roles/a.md:1: the front matter has no closing ---",
		"---\n\nteir: x\n---\nGo.":    "roles/a.md:3: ",
		"---\naccess: all\n---\nGo.":  `roles/a.md: access is "all": use read-only or writing`,
		strings.Repeat("a", 32<<10+1): "roles/a.md: the prompt is larger than 32 KiB",
	} {
		if _, err := readLibrary(map[string]string{"roles/a.md": text}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q\ngot  %v\nwant %s", text, err, want)
		}
	}
}

func TestASeamDecisionNamesExactlyOneSeam(t *testing.T) {
	gate := load(t, library(t, nil), "tdd").Stage("seam-check")
	for text, passes := range map[string]bool{
		"SEAM: cart.Total":                    true,
		"\nSEAM: cart.Total \r\nIt is pure.":  true,
		"":                                    false,
		"SEAM: ":                              false,
		"NO-WORKABLE-SEAM":                    false,
		"I choose\nSEAM: cart.Total":          false,
		"SEAM: cart.Total, cart.Add":          false,
		"SEAM: cart.Total\nSEAM: cart.Add":    false,
		"The seam is SEAM: cart.Total, I say": false,
	} {
		if err := gate.Judge(text); (err == nil) != passes {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestASchemaGateJudgesJSON(t *testing.T) {
	gate := load(t, library(t, map[string]string{"flows/my.yaml": `
extends: quick
planning:
  - {stage: size, role: researcher, produces: size}
  - {stage: fits, gate: schema, artifact: size, schema: {type: object, required: [days]}}`}), "my").Stage("fits")
	for text, passes := range map[string]bool{`{"days": 2}`: true, `{"weeks": 2}`: false, "two days": false} {
		if err := gate.Judge(text); (err == nil) != passes {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
