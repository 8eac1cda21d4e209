package rules_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"wavestack/config"
	"wavestack/internal/shell"
	"wavestack/pipeline/rules"
)

// obey runs the trunk's only rule as a checkout does.
func obey(t *testing.T, trunk files) (result rules.Result, output string) {
	t.Helper()
	r, err := rules.Load(config.Checks{}, trunk, "")
	commands := append(r.WaveCommands(), r.StackCommands()...)
	if err != nil || len(commands) != 1 {
		t.Fatalf("%q has the commands %v: %v", trunk, commands, err)
	}
	sh := exec.CommandContext(t.Context(), "sh", "-ec", shell.Strict(commands[0].Script()))
	sh.Dir = t.TempDir()
	printed, err := sh.CombinedOutput()
	failure := ""
	if err != nil {
		failure = err.Error()
	}
	return commands[0].Judge(failure, string(printed)), string(printed)
}

func invariant(language, block string) files {
	return files{"INVARIANTS.md": "~~~" + language + "\n" + block + "\n~~~\n"}
}

func TestAViolationCountsWhereverItStands(t *testing.T) {
	for _, violation := range []string{
		"! echo bad | grep bad",
		"! true # it's wrong",
		"! true; true",
		"! echo bad |\n  grep \\\n  bad",
		"! grep bad <<EOF\nbad\nEOF",
		"! true >/dev/null 2>&1",
		"! { true; }",
		"false || ! true",
		"test -f nothing && echo ok",
		"false &&\n  # why\n  true",
		"false && {\n  true\n}",
		"false && echo exit",
		"for a in bad fine; do ! test $a = bad; done",
		"if true; then\n  ! true\n  true\nfi",
		"case a in\n  a) ! true;;\nesac",
		"check() {\n  ! true\n  true\n}\ncheck",
		"(\n  ! true\n  true\n)",
	} {
		for _, language := range []string{"sh", "bash"} {
			result, output := obey(t, invariant(language, violation+"\necho reached"))
			if result.Status != rules.Block || strings.Contains(output, "reached") || !strings.HasSuffix(result.Reason, "reached` failed (exit status 1).") {
				t.Errorf("%s %q: %s\n%s", language, violation, result.Reason, output)
			}
		}
	}
	baseline := "status: ratified\nrules: [{command: " + strconv.Quote("! true\n! false") + "}]"
	result, _ := obey(t, files{".wavestack/baseline.yaml": baseline})
	expect(t, baseline, []rules.Result{result}, "block: `! true ! false` failed")
}

// Each script prints ok. A violation after it must still count, which shows that it was read to its end.
func TestAScriptKeepsItsMeaning(t *testing.T) {
	check := func(language, script string) {
		t.Helper()
		if result, output := obey(t, invariant(language, script+"\ntrue")); result.Status != rules.Pass || output != "ok\n" {
			t.Errorf("%s %q: %s\n%s", language, script, result.Reason, output)
		}
		if result, _ := obey(t, invariant(language, script+"\nfalse && true\ntrue")); result.Status != rules.Block {
			t.Errorf("%s %q hides what follows it", language, script)
		}
	}
	for _, script := range []string{
		"! false\na=ok\nmkdir d && cd d\ntest -d ../d && echo $a",
		"if ! true; then echo no; elif false && true\nthen echo no; else echo ok; fi",
		"while false && ! true; do :; done\necho ok",
		"for a in no ok; do\n  [ $a = ok ] && echo $a\n  ! true && continue\n  :\ndone",
		"false && exit 1\nfalse && { echo no; exit 1; }\necho ok",
		"true && for a in ok; do echo $a; done",
		"true && case a in\n  (b) ;;\n  for|a) echo ok;;\nesac",
		"! true || echo ok",
		"false && true &\nwait\necho ok",
		"set +e\n! true\ntest $? = 1 && echo ok\nset -e",
		"cat <<-'A' >a; cat <<B >b\n\t! it's\n\tA\n! b\nB\ngrep -qx '! b' b && echo ok",
		"a='\n! a\n'\"\n! b\n\"\ntest ${#a} = 10 && echo ok",
		"a=\"$(cat <<EOF\nit's \"\nEOF\n)\"\necho \"$(echo \"ok\" # it's\n)\"",
		"echo $((1 << 2 && (1))) \\' \"a\"#' ' `true && echo b` ${a:-;} >a\necho ok",
		"a=`echo \\`echo ok\\`` b=\"`echo '\"'`\"\necho $a",
		"b=o\necho ${a:-\"${b}k\"}",
		"find . ! -name . -exec false {} \\;\ntest ! -f a\necho ok",
	} {
		check("sh", script)
		check("bash", script)
	}
	for _, language := range []string{"bash", "zsh"} {
		check(language, "set -euo pipefail\n[[ a == a && b == b\n]]\na=(ok $'it\\'s')\nfor ((i = 0; i < 1 && 1; i++)); do cat <<<ok; done")
	}
}

func TestASessionGivesItsCommandsWhole(t *testing.T) {
	for _, session := range []string{
		"$ echo \\\n    ok\nok",
		"$ echo ok |\n> cat\nok",
		"$ for a in ok; do\n>   echo $a\n> done\nok",
		"$ # greet\n$ echo ok;\nok",
		"$ cat <<EOF\nok\nEOF\nok",
		"It's a session.\n$ a=ok\n\n> app@1.0 isn't run\n$ echo $a",
	} {
		if result, output := obey(t, invariant("console", session)); result.Status != rules.Pass || output != "ok\n" {
			t.Errorf("%q: %s\n%s", session, result.Reason, output)
		}
	}
}

func FuzzInvariant(f *testing.F) {
	f.Add("$ ! a \"$(b <<E\nE\n)\" && case $((1)) in (c) { d; };; esac # e\n$ ) } ' \\")
	f.Add("! a\f\xff <<\n(( \"")
	f.Fuzz(func(t *testing.T, block string) {
		r, err := rules.Load(config.Checks{}, invariant("sh", block), "")
		if err != nil || len(r.StackCommands())+len(r.BeforePlan()) == 0 {
			t.Errorf("%q gives neither a command nor a result: %v", block, err)
		}
	})
}
