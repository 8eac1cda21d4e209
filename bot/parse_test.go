package bot

import (
	"reflect"
	"strings"
	"testing"

	"wavestack/pipeline/run"
)

func TestCommandsAreReadAsPeopleTypeThem(t *testing.T) {
	for want, comments := range map[*command][]string{
		{}: {
			"/build", "/Build", "/BUILD.", "/build!!", "  /build  ", "`/build`", "`/build`.", "**/build**", "\ufeff/build", "\u200b/build\u00a0", "／build",
			"Looks good.\r\n/build\r\nThanks!", "Looks good.\r/build", "Looks good.  \n  /build  \nThanks!", "Go:\n`/build`", "Go:\n**/build**",
			"/build\n---", "#7 is done.\n/build\n---", "Go.\n/build\n===\nThanks", "> /build cancel\n\n/build", "```\n/build cancel\n```\n/build", "# Go\n/build",
			"<!-- note -->\n/build", "<!--\nnote\n-->\n/build", "<details>\n\nlog\n\n</details>\n\n/build", "Use <code>x</code>.\n/build",
			"<img src=\"a.png\">\n\n/build",
		},
		{verb: approve}: {
			"/build approve", "/Build Approve.", "/build\u00a0approve", "/build\tapprove !", "`/build approve`", "/build `approve`", "/build: approve",
			"/build approve\nand thanks",
		},
		{verb: resume}:                     {"/build --resume", "/build —resume"},
		{verb: help}:                       {"/build help", "/build --help"},
		{verb: status}:                     {"/build status"},
		{verb: cancel}:                     {"/build cancel"},
		{autonomous: true}:                 {"/build --autonomous", "/build —autonomous", "/build –Autonomous.", "/build—autonomous"},
		{autonomous: true, singlePR: true}: {"/build --single-pr, --autonomous"},
		{text: "docs/Spec.md"}: {
			"/build docs/Spec.md", "/build docs/Spec.md.", "/build `docs/Spec.md`!", "/build “docs/Spec.md”", "`/build docs/Spec.md`",
		},
		{text: "my spec - v2.md", autonomous: true}: {`/build "my spec - v2.md" --autonomous`, "/build --autonomous my spec - v2.md"},
		{text: ".specs/a.md"}:                       {"/build .specs/a.md"},
		{text: `docs\a.md`}:                         {`/build docs\a.md`},
		{text: "fix.md"}:                            {"/build fix.md"},
		{text: "README"}:                            {"/build README"},
		{verb: fix}:                                 {"/build fix", "/build Fix."},
		{verb: fix, text: "Use `--dry-run`."}:       {"/build fix Use `--dry-run`.", "/build fix:\r\n\r\nUse `--dry-run`.", "Hm.\n/build fix\nUse `--dry-run`."},
		{verb: replan, text: "Fewer:\n- a／b"}:       {"/build replan Fewer:\n- a／b"},

		{flow: "tdd"}: {"/build --flow tdd", "/build —flow TDD.", "/build --flow=tdd", "/build --flow `tdd`", "/build --flow “tdd”"},
		{autonomous: true, goal: run.Goal{Condition: "it's fast -- under 1 s", MaxTurns: 7}}: {
			`/build --autonomous --max-turns 7 --goal-condition "it's fast -- under 1 s"`,
			"/build —goal-condition “it's fast -- under 1 s” —Max-Turns=7 —autonomous",
			"/build --goal-condition ”it's fast -- under 1 s“. --autonomous --max-turns 7.",
		},
		{verb: approve, firstWave: true}: {"/build approve --first-wave", "/Build Approve —first-wave.", "/build approve `--first-wave`"},
		{verb: approve, wait: true}:      {"/build approve --wait"},
		{verb: resume, budget: 12.5}:     {"/build resume --budget 12.50", "/build resume --budget $12.5.", "/build --resume --budget=12.5USD"},
		{verb: resume, overrule: map[run.Overrulable]string{run.ReviewGate: "A false alarm"}}: {
			`/build resume --skip-review-gate "A false alarm"`, "/build resume —skip-review-gate ‘A false alarm’", "/build resume --skip-review-gate A false alarm",
		},
		{verb: skip, task: "002.001", text: "No API yet"}: {
			`/build skip 002.001 "No API yet"`, "/build Skip task 002.001: “No API yet”.", "/build skip `002.001` No API yet",
		},
		{verb: draft}:                         {"/spec", "/Spec.", "`/spec`"},
		{verb: draft, text: "Keep it\nsmall"}: {"/spec Keep it\r\nsmall", "/spec:\nKeep it\nsmall"},
	} {
		for _, comment := range comments {
			if got, _ := parse(comment); !reflect.DeepEqual(got, want) {
				t.Errorf("%q gave %+v, want %+v", comment, got, want)
			}
		}
	}
}

func TestTalkOfACommandIsNoCommand(t *testing.T) {
	for name, comment := range map[string]string{
		"nothing":                      "",
		"a sentence":                   "Try /build approve",
		"a sentence that opens so":     "`/build` starts a run",
		"a folder":                     "/build/output\n/builds\n/build-tools\n/bin",
		"a quote":                      "> /build",
		"a quote's lazy line":          "> They wrote:\n/build",
		"a lazy line after no HTML":    "> <!a\n/build",
		"a list":                       "- /build\n1. /build",
		"a list item's later line":     "- Then:\n\n  /build",
		"a heading":                    "# /build",
		"an indented heading":          "  ## `/build`\n\n    /build",
		"a fence":                      "```\n/build\n```\n~~~\n/build\n~~~",
		"an unclosed fence":            "\ufeff```\n\n/build",
		"indented code":                "    /build",
		"a code span over lines":       "Type `this\n/build\nthere`",
		"an HTML block":                "<div>\n/build\n</div>",
		"an HTML comment":              "<!--\n\n/build\n\n-->",
		"an HTML comment in a line":    "Hello <!--\n/build\n-->",
		"an HTML comment in a block":   "<div><!--\n\n/build\n\n--></div>",
		"an HTML quote":                "<blockquote>\n\n/build\n\n</blockquote>",
		"HTML code in a line":          "Type <code>\n/build\n</code>",
		"a folded log":                 "<details><summary>Log</summary>\n\n/build\n\n</details>",
		"a link's title":               "[a](b '\n/build\n')",
		"a link's definition":          "[a]:\n/build",
		"a huge comment with no order": strings.Repeat("[a](", 1<<20),
	} {
		if got, _ := parse(comment); got != nil {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}

func TestACommandThatMakesNoSenseSaysWhy(t *testing.T) {
	for comment, want := range map[string]string{
		"/build aprove":                        "there is no command `aprove`, but there is `/build approve`",
		"/build Cancle now":                    "there is no command `cancle`, but there is `/build cancel`",
		"/build cancel?":                       "there is no command `cancel?`, but there is `/build cancel`",
		"/build fxi the flag":                  "there is no command `fxi`, but there is `/build fix`",
		"/build autonomous":                    "there is no command `autonomous`, but there is `/build --autonomous`",
		"/biuld approve":                       "there is no command `/biuld`, but there is `/build`",
		"/build --autonomus":                   "`/build` has no option `--autonomus`, but there is `/build --autonomous`",
		"/build --fast":                        "`/build` has no option `--fast`",
		"/build --first-wave":                  "`/build` has no option `--first-wave`, but there is `/build approve --first-wave`",
		"/build --flow":                        "`--flow` needs a value after it",
		"/build --max-turns 201":               "`--max-turns` takes a number from 1 to 200",
		"/build resume --budget 1,500":         "`--budget` takes the run's whole cap in dollars, such as 50 or 12.50",
		"/build --extend":                      "`--extend` needs some text in quotes after it",
		"/build --triage light":                "`--triage` goes with `--extend \"problem\"`",
		"/build --extend slow --triage big":    "`--triage` takes light, medium or heavy",
		"/build a.md --extend slow":            "an extension takes no spec file: put all of the problem in quotes after `--extend`",
		"/build resume --skip-review-gate “ ”": "`--skip-review-gate` needs some text in quotes after it",
		"/build skip 003":                      "`/build skip` takes a task and a reason, as in `/build skip 003 \"it needs the new API\"`",
		"/sepc":                                "there is no command `/sepc`, but there is `/spec`",
		"/build cancel tomorrow":               "`/build cancel` takes no text on its line",
		"/build --autonomous approve":          "`/build approve` takes no such options, and comes first",
		"/build cancel\n/build":                "the comment holds two commands, and each needs its own",

		"/build fix\n" + strings.Repeat("a", maxCommandComment): "a comment with a command can hold at most 64 KiB",
	} {
		if got, _ := parse(comment); got == nil || got.err == nil || got.err.Error() != want {
			t.Errorf("%.40q gave %+v, want the error %q", comment, got, want)
		}
	}
}

func TestTheOtherTextIsKeptWordForWord(t *testing.T) {
	const spec = "## Spec\n\n- 入力／出力\u3000is 5\u00a0kg"
	for comment, want := range map[string]string{
		spec:                       spec,
		spec + "\n\n/build":        spec,
		"/build\r\n\r\n" + spec:    spec,
		"above\n/build  \nbelow":   "above\nbelow",
		"above\n\n/build\n\nbelow": "above\n\n\nbelow",
		"/build":                   "",
	} {
		if _, got := parse(comment); got != want {
			t.Errorf("%q left %q, want %q", comment, got, want)
		}
	}
}

func TestACommandIsFoundBelowALongLog(t *testing.T) {
	got, _ := parse("```\n" + strings.Repeat("/build cancel\n", 4000) + "```\n/build resume")
	if !reflect.DeepEqual(got, &command{verb: resume}) {
		t.Errorf("got %+v", got)
	}
}
