package rules_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/config"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/rules"
)

type files map[string]string

func (f files) Paths() []string                      { return slices.Sorted(maps.Keys(f)) }
func (f files) ReadFile(path string) ([]byte, error) { return []byte(f[path]), nil }

// eachWay loads the rules as they are written, and as Notepad would save them.
func eachWay(t *testing.T, checks config.Checks, trunk files, spec string, check func(*rules.Rules)) {
	t.Helper()
	notepad := func(text string) string {
		if strings.HasPrefix(text, "\xe9") {
			return text
		}
		return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	for _, save := range []func(string) string{strings.Clone, notepad} {
		saved := files{}
		for path, text := range trunk {
			saved[path] = save(text)
		}
		r, err := rules.Load(checks, saved, save(spec))
		if err != nil {
			t.Fatal(err)
		}
		check(r)
	}
}

// expect takes the only result, as "status: a part of the reason".
func expect(t *testing.T, name string, got []rules.Result, want string) {
	t.Helper()
	status, part, _ := strings.Cut(want, ": ")
	if len(got) != 1 || string(got[0].Status) != status || !strings.Contains(got[0].Reason, part) {
		t.Errorf("%q:\ngot  %+v\nwant %s", name, got, want)
	}
}

func afterPlan(r *rules.Rules, entries ...string) []rules.Result {
	results, _ := r.AfterPlan([]plan.Task{{ID: "001", Files: entries}}, nil, "")
	return results
}

func TestARepositoryThatAsksForNothingGetsNothing(t *testing.T) {
	eachWay(t, config.Checks{}, files{"docs/design/a.md": "A design."}, "See docs/design/a.md.", func(r *rules.Rules) {
		if got := slices.Concat(r.BeforePlan(), afterPlan(r, "a.go")); len(got)+len(r.WaveCommands())+len(r.StackCommands()) > 0 {
			t.Errorf("got %+v", got)
		}
		if got := r.DesignDocuments(); len(got) != 1 || got[0].Path != "docs/design/a.md" {
			t.Errorf("agents are given %q", got)
		}
	})
}

func TestInvariantsAreTheCommandsAndNotTheProse(t *testing.T) {
	text := strings.ReplaceAll(`# Invariants
Keep ´Store´ small. Never run ´rm -rf´.
## Layers
´´´Bash
cd a
./check
´´´
´´´go
func notRun() {}
´´´
## More
* ´make a´
1) No cycles. **Command:** ´make b´
- ´Store´ has no cache

• ´make c´

<!--
- ´make old´
-->
~~~console
$ make d
ok
~~~
`, "´", "`")
	want := []rules.Command{{Check: rules.Invariants, Name: "Layers", Run: "cd a\n./check", Language: "bash"}}
	for _, run := range []string{"make a", "make b", "make c"} {
		want = append(want, rules.Command{Check: rules.Invariants, Name: "More", Run: run})
	}
	want = append(want, rules.Command{Check: rules.Invariants, Name: "More", Run: "make d", Language: "console"})
	eachWay(t, config.Checks{}, files{"Invariants.md": text}, "", func(r *rules.Rules) {
		if diff := cmp.Diff(want, r.StackCommands()); diff != "" || r.BeforePlan() != nil {
			t.Errorf("%v (-want +got):\n%s", r.BeforePlan(), diff)
		}
	})
	for text, want := range map[string]string{"Be kind.": "warn: holds no command", "\xe9t\xe9": "block: is not UTF-8"} {
		eachWay(t, config.Checks{}, files{"INVARIANTS.md": text}, "", func(r *rules.Rules) { expect(t, text, r.BeforePlan(), want) })
	}
}

func TestABaselineMustBeRatifiedOrExempt(t *testing.T) {
	const rule = "\nrules:\n  - {name: No cycles, command: make cycles}\n"
	for text, want := range map[string]string{
		"status: Ratified" + rule:              "pass: is ratified",
		"status: draft" + rule:                 "block: not ratified",
		"":                                     "block: not ratified",
		"status: [":                            "block: is malformed",
		"status: ratified\nrule: []":           `block: unknown key "rule"`,
		"status: ratified\nrules: [{name: a}]": "block: rule 1 has no command",
		"status: exempt\nreason: A prototype" + rule: `pass: "A prototype"`,
		"status: exempt\nreason: TBD":                "block: gives no reason",
	} {
		eachWay(t, config.Checks{}, files{".wavestack/baseline.yml": text}, "", func(r *rules.Rules) {
			expect(t, text, r.BeforePlan(), want)
			if runs := len(r.WaveCommands()) == 1; runs != (want == "pass: is ratified") {
				t.Errorf("%q: the commands are %v", text, r.WaveCommands())
			}
		})
	}
}

func TestARuleCommandPassesOnlyWithAKnownResult(t *testing.T) {
	c := rules.Command{Check: rules.Baseline, Name: "No cycles", Run: "make cycles"}
	expect(t, "green", []rules.Result{c.Judge("", "0 unknown imports\n")}, "pass: No cycles: `make cycles` passed")
	expect(t, "red", []rules.Result{c.Judge("exit status 127", "")}, "block: exit status 127")
	expect(t, "unsure", []rules.Result{c.Judge("", "checking\r\nResult: UNKNOWN\r\n")}, "block: no pass")
}

func TestEngineeringWorkNeedsADesignWhereOneIsRequired(t *testing.T) {
	trunk := files{"docs/design/csv.md": "Quote fields.", "notes/my plan.md": "Quote.", "docs/design/new.md": "", "README.md": "Hello."}
	for spec, want := range map[string]string{
		"As in docs/design/csv.md.":                                     "pass: docs/design/csv.md",
		"[it](https://forge.test/o/r/blob/main/docs/design/csv.md#top)": "pass: docs/design/csv.md",
		"- **Design doc:** `notes/my plan.md`":                          "pass: notes/my plan.md",
		"## Design\n\n[here](./notes/my%20plan.md)":                     "pass: notes/my plan.md",
		"## Design\nNone.\n## Work\nUpdate README.md":                   "block: names no design",
		"<!-- Design: docs/design/csv.md -->":                           "block: names no design",
		"Strip `<!--` as docs/design/csv.md says, up to `-->`.":         "pass: docs/design/csv.md",
		"Design: docs/design/gone.md":                                   "block: names no design",
		"Design: docs/design/new.md":                                    "block: is empty",
	} {
		eachWay(t, config.Checks{Design: config.Required}, trunk, spec, func(r *rules.Rules) { expect(t, spec, afterPlan(r, "csv.go"), want) })
	}
	eachWay(t, config.Checks{Design: config.Advised}, trunk, "", func(r *rules.Rules) {
		expect(t, "code", afterPlan(r, "requirements.txt"), "warn: names no design")
		expect(t, "documents", afterPlan(r, "docs/", "README.md"), "pass: only documents")
	})
}

func TestADesignAnswersTheQuestionsOfEachLayerThatThePlanTouches(t *testing.T) {
	const layers = `layers:
  - name: storage
    paths: [src/db/]
    questions:
      - {id: DB-1, question: "Can it be rolled back?", severity: Critical}
      - {id: DB-2, question: "Is an index needed?", severity: low}
`
	for design, want := range map[string]string{
		"### Can it be rolled back?\n\nYes.\n* **DB-2**: no":                   "pass: storage",
		"| DB-1 | Can it be rolled back? | Yes |\n| DB-2 | low | No |":         "pass: storage",
		"1. can it be rolled back\n   Answer: yes":                             "warn: DB-2 Is an index needed? (low)",
		"- Can it be rolled back?\n- Is an index needed? No.":                  "block: DB-1",
		"- DB-1 Can it be rolled back? (critical) TBD\nMore text.\n- DB-2: no": "block: DB-1",
		"## DB-1\nAnswer: TODO\n## Other\nText.\n- DB-10: yes":                 "block: DB-1",
	} {
		trunk := files{".wavestack/layers.yaml": layers, "design.md": design, "src/db/a.go": ""}
		eachWay(t, config.Checks{LayerImpact: config.Mandatory}, trunk, "See design.md", func(r *rules.Rules) {
			expect(t, design, afterPlan(r, "src/db/new.go"), want)
			expect(t, design, afterPlan(r, "src/"), want)
			expect(t, design, afterPlan(r, "src/web/"), "pass: none of the layers")
		})
	}
	for text, want := range map[string]string{layers: "warn: (critical)", strings.Replace(layers, "low", "tiny", 1): "warn: is malformed"} {
		eachWay(t, config.Checks{}, files{".wavestack/layers.yaml": text}, "", func(r *rules.Rules) { expect(t, text, afterPlan(r, "src/db/a.go"), want) })
	}
}

func TestASpecLinksAJourneyOrSaysWhyNot(t *testing.T) {
	for spec, want := range map[string]string{
		"Part of [checkout](../docs/journeys/Checkout.md).":         "pass: docs/journeys/checkout.md",
		"**Infrastructure only:** it speeds up CI":                  `pass: "it speeds up CI"`,
		"This is infrastructure-only because no user sees it.":      `pass: "no user sees it."`,
		"## Infrastructure only\n\nNo user sees it.":                "pass: No user sees it",
		"See docs/journeys/gone.md":                                 "block: links no journey",
		"Infrastructure only:\n## Criteria and more":                "block: links no journey",
		"- [ ] Infrastructure only: say why here":                   "block: links no journey",
		"This is not infrastructure only, since users will see it.": "block: links no journey",
	} {
		eachWay(t, config.Checks{Journeys: config.Required}, files{"docs/journeys/checkout.md": ""}, spec, func(r *rules.Rules) {
			expect(t, spec, r.BeforePlan(), want)
			if blocks := len(rules.Blocking(r.BeforePlan())) > 0; blocks != strings.HasPrefix(want, "block") {
				t.Errorf("%q: blocks is %v", spec, blocks)
			}
		})
	}
}

func TestAnExtensionIsWeighedByRule(t *testing.T) {
	for want, problems := range map[rules.Weight][]string{
		rules.Light: {
			"Fix the typo in `README.md`.", `src\main.zig and lib/a.ex:12 crash`, "the Makefile lacks a target", "a.go b.go c.go ./a.go",
			"db/migrations/001.sql has a wrong default", "src/export.rsのバグを直して", "docs/設計.md is stale", "replace the comma in csv.go",
			"go.mod is stale", "add it to .gitignore", "Button.test.tsx is slow", "shaders/sky.wgsl is dark", ".env.example lacks a key",
		},
		rules.Medium: {
			"", "Exports are slow, e.g. with v1.2 and/or 3.5 MB", "a.go b.go c.go d.go", "See https://example.test/a.html", "It fails on Node.js",
			"user.name is empty in the header", "items.length is wrong", "Dates show as dd.mm.yyyy", "rows().length is 0",
			"console.log shows process.env", "res.json() throws",
		},
		rules.Heavy: {"Redesign export.go", "migrate to PostgreSQL", "Replace the web framework", "replace React with Vue"},
	} {
		for _, problem := range problems {
			if got, why := rules.Triage(problem); got != want {
				t.Errorf("%q is %s, want %s: %s", problem, got, want, why)
			}
		}
	}
}
