package proof_test

import (
	"reflect"
	"strings"
	"testing"

	"wavestack/internal/git"
	"wavestack/pipeline/proof"
)

func TestARunnersOutputGivesItsResultAndCounts(t *testing.T) {
	for _, c := range []struct {
		output    string
		succeeded bool
		result    proof.Result
		counts    string
	}{
		{"=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tsum\t0.1s\n", true, proof.Passed, "1 passed"},
		{"ok  \tsum\t0.1s\n", true, proof.Passed, ""},
		{"testing: warning: no tests to run\nPASS\nok  \tsum\t0.1s [no tests to run]\n", true, proof.NoTests, ""},
		{"?   \tsum\t[no test files]\n", true, proof.NoTests, ""},
		{"=== RUN   TestA\n--- SKIP: TestA (0.00s)\nPASS\nok  \tsum\t0.1s\n", true, proof.NoTests, "0 passed, 1 skipped"},
		{"=== RUN   TestA\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tsum\t0.1s\n", true, proof.Failed, "0 passed, 1 failed"},
		{"./a_test.go:3:2: undefined: Sum\nFAIL\tsum [build failed]\n", false, proof.Unbuilt, ""},
		{`{"Action":"output","Package":"sum","Test":"TestA","Output":"--- PASS: TestA (0.00s)\n"}
{"Action":"output","Package":"sum","Test":"TestB","Output":"--- PASS: TestB (0.00s)\n"}
{"Action":"output","Package":"sum","Output":"ok  \tsum\t0.1s\n"}`, true, proof.Passed, "2 passed"},
		{`<testsuite><testcase name="a"/><testcase name="b"><skipped/></testcase></testsuite>`, true, proof.Passed, "1 passed, 1 skipped"},
		{`<testsuite><testcase name="a"><failure message="1 > 2"/></testcase></testsuite>`, false, proof.Failed, "0 passed, 1 failed"},
		{"E   assert 1 == 2\n==== 1 failed, 2 passed in 0.1s ====\n", false, proof.Failed, "2 passed, 1 failed"},
		{"E   ImportError: cannot import name 'x'\n==== 1 error in 0.1s ====\n", false, proof.Unbuilt, "0 passed, 1 failed"},
		{"no tests ran in 0.01s\n", false, proof.NoTests, ""},
		{"Ran 0 tests in 0.000s\n\nOK\n", true, proof.NoTests, ""},
		{"Tests:       1 skipped, 3 passed, 4 total\n", true, proof.Passed, "3 passed, 1 skipped"},
		{"test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 4 filtered out\n", true, proof.NoTests, ""},
		{"1..2\nok 1 a\nnot ok 2 b\n", false, proof.Failed, "1 passed, 1 failed"},
		{"1 passed, 3 deselected, 2 subtests passed in 0.01s\n", true, proof.Passed, "1 passed"},
		{"==== 2 failed, 1 subtests passed in 0.03s ====\n", false, proof.Failed, "0 passed, 2 failed"},
		{"\x1b[32m1 passed\x1b[0m\r\n", true, proof.Passed, "1 passed"},
		{"3 passed, 1 failed\n", true, proof.Failed, "3 passed, 1 failed"},
		{"=== RUN   TestA\n3 passed, 1 failed\n--- PASS: TestA (0.00s)\nPASS\nok  \tsum\t0.1s\n", true, proof.Passed, "1 passed"},
		{"=== RUN   TestA\n3 passed\n--- SKIP: TestA (0.00s)\nPASS\nok  \tsum\t0.1s\n", true, proof.NoTests, "0 passed, 1 skipped"},
		{"2 failed\nok 1 a\n1..1\n", true, proof.Passed, "1 passed"},
		{"▶ lib/a.js\n  ✔ quotes (0.6ms)\n✔ lib/a.js (1.6ms)\nℹ pass 1\nℹ fail 0\n", true, proof.Passed, "1 passed"},
		{"▶ lib/a.js\n  ✔ quotes (0.6ms)\n✔ lib/a.js (1.6ms)\n✔ test/b.js (35ms)\nℹ pass 2\n", true, proof.Passed, "1 passed"},
		{"✔ test/b.js (35ms)\nℹ pass 1\n✔ quotes (0.6ms)\nℹ pass 1\n", true, proof.Passed, "1 passed"},
		{"✔ test/b.js (35ms)\nℹ pass 1\nℹ fail 0\n", true, proof.NoTests, ""},
		{"# Subtest: lib/a.js\n    # Subtest: quotes\n    ok 1 - quotes\n    1..1\nok 1 - lib/a.js\n1..1\n# pass 1\n", true, proof.Passed, "1 passed"},
		{"1..0\n# Subtest: test/b.js\nok 1 - test/b.js\n1..1\n# pass 1\n", true, proof.NoTests, ""},
		{"sh: 0: cannot open new.sh: No such file\n", false, proof.Unbuilt, ""},
		{"", false, proof.Failed, ""},
	} {
		if got := proof.Read(c.output, c.succeeded); got.Result != c.result || got.Counts.String() != c.counts {
			t.Errorf("%q: got %s (%s), want %s (%s)", c.output, got.Result, got.Counts, c.result, c.counts)
		}
	}
}

func TestOnlyAFailedAssertionProves(t *testing.T) {
	paths := []string{"a_test.go", "src/lib.rs", "a.go"}
	passed := proof.Outcome{Result: proof.Passed, Reported: true}
	for _, c := range []struct {
		name, command, file string
		with                proof.Outcome
		without             proof.Result
		want                proof.Verdict
	}{
		{"fails, then passes", "go test", "a_test.go", passed, proof.Failed, proof.Proved},
		{"does not build", "go test", "a_test.go", passed, proof.Unbuilt, proof.Weak},
		{"tests in the source file", "cargo test", "src/lib.rs", passed, proof.NoTests, proof.Weak},
		{"product code as a test file", "go test", "a.go", passed, proof.Failed, proof.Weak},
		{"a command that looks for a file", "test -f a.go", "a_test.go", proof.Outcome{Result: proof.Passed}, proof.Failed, proof.Weak},
		{"passes both times", "go test", "a_test.go", passed, proof.Passed, proof.Refused},
		{"runs no test", "go test -run None", "a_test.go", proof.Outcome{Result: proof.NoTests}, "", proof.Refused},
		{"a file that is not there", "go test", "b_test.go", passed, proof.Failed, proof.Refused},
	} {
		e := proof.Evidence{Command: c.command, Files: []string{c.file}, With: c.with, Without: proof.Outcome{Result: c.without}}
		cited := e.Cite(paths)
		if c.file == "src/lib.rs" && e.HoldsTests(c.file, []byte("#[test]\nfn a() {}\n")) {
			cited.Inline = cited.Sources
		}
		if got, reason := e.Judge(cited, "make test"); got != c.want || (reason == "") != (got == proof.Proved) {
			t.Errorf("%s: got %s (%s), want %s", c.name, got, reason, c.want)
		}
	}
}

func TestAnExportSurvivesAComment(t *testing.T) {
	commit := git.ID(strings.Repeat("a", 40))
	want := proof.NewExport("", "make test", []proof.Evidence{{
		Criterion: "AC-1", Command: "echo '\n```\n</details> {\"criterion\":'", Base: commit, Commit: commit, Verdict: proof.Proved,
	}})
	quoted := "> " + strings.ReplaceAll(want.Markdown(), "\n", "\r\n> ")
	for _, text := range []string{want.JSON(), "## Resolution\n\n" + want.Markdown() + "\n", quoted} {
		if got, err := proof.ParseExport(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %+v, %v", text, got, err)
		}
	}
	for text, fault := range map[string]string{
		"": "no evidence", `{"wavestack_evidence": 2}`: "version 2", `{"wavestack_evidence": 1}`: "no proof", want.JSON()[:60]: "damaged",
		strings.ReplaceAll(want.JSON(), string(commit), "--all"): "full commit IDs",
	} {
		if _, err := proof.ParseExport(text); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("%q: got %v, want %q", text, err, fault)
		}
	}
}
