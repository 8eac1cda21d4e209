package config_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/config"
)

func TestARepositoryChangesOnlyWhatItNames(t *testing.T) {
	s := mustLoad(t, minimal+"limits: {tasks: 20}\nlabels: {review: please-review}")
	got, err := s.Repository([]byte("test: |\n  make check\nlimits: {parallel_tasks: 2}\nlabels: {waiting: blocked}"))
	if err != nil {
		t.Fatal(err)
	}
	want := config.Repository{
		Test:      "make check",
		Readiness: config.Infer, Restack: config.Rebase, Flow: "standard", Title: "{type}: {description}",
		Labels: s.Labels, Limits: s.Limits,
	}
	want.Limits.ParallelTasks, want.Labels.Waiting = 2, "blocked"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
}

func TestABadRepositoryFileNamesTheCauseAndLeavesTheDefaults(t *testing.T) {
	s := mustLoad(t, minimal)
	defaults, err := s.Repository(nil)
	if err != nil {
		t.Fatal(err)
	}
	const onlyLower = ": a repository can only lower a limit"
	for content, want := range map[string]string{
		"test: npm\u00a0test":           "setup, test or lint holds a no-break space, as text from a web page may: type a plain one",
		"tests: make":                   `line 1: unknown key "tests": did you mean "test"?`,
		"checks: {sandbox: none}":       `line 1: unknown key "sandbox": the keys here are design, journeys, journeys_dir, layer_impact, wiring`,
		"test: [go, test]":              "line 1: test must be text",
		"single_pr: maybe":              "line 1: single_pr must be true or false",
		"readiness: lax":                `readiness is "lax": use infer or strict`,
		"restack: squash":               `restack is "squash": use rebase or merge`,
		"title: fix":                    "title must hold {description}",
		"labels: {waiting: Review}":     `labels: the name "review" is empty or used twice`,
		"limits: {call_usd: .nan}":      "limits: call_usd, run_usd, day_usd and ceiling_usd must each be above 0",
		"limits: {parallel_tasks: 6}":   "limits: parallel_tasks is 6, above the server's 5" + onlyLower,
		"limits: {tasks: 51}":           "limits: tasks is 51, above the server's 50" + onlyLower,
		"limits: {split_depth: 3}":      "limits: split_depth is 3, above the server's 2" + onlyLower,
		"limits: {fix_rounds: 6}":       "limits: fix_rounds is 6, above the server's 5" + onlyLower,
		"limits: {agent_timeout: 1h}":   "limits: agent_timeout is 1h0m0s, above the server's 30m0s" + onlyLower,
		"limits: {command_timeout: 1h}": "limits: command_timeout is 1h0m0s, above the server's 30m0s" + onlyLower,
		"limits: {call_usd: 5.5}":       "limits: call_usd is 5.5, above the server's 5" + onlyLower,
	} {
		got, err := s.Repository([]byte(content))
		if want = ".wavestack.yaml: " + want; err == nil || err.Error() != want {
			t.Errorf("%s:\ngot  %v\nwant %s", content, err, want)
		}
		if got != defaults {
			t.Errorf("%s: settings = %+v, want the defaults", content, got)
		}
	}
}
