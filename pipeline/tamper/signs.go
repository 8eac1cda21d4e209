package tamper

import (
	"regexp"
	"slices"
	"strings"
)

func anyOf(patterns ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(patterns, "|")) }

// These patterns are for node.matches.
var (
	testHead = anyOf(`^func (\( .* \) )?(Test|Fuzz|Example)`, `^\w+ \. Run \( ""`, `^(async )?def test`, `^class (Test|\w+Tests?\b)`, `^test\w* \( \)`,
		`^(await )?(RSpec \. |t \. )?[xf]?(it|test|describe|context|specify|suite|scenario)( \. \w+)* (\( )?(""|[A-Z]|\[)`, `^@ test ""`, `^TEST(_F|_P|_CASE)? \(`,
		`^(it|test|describe|suite)( \. \w+)* \. (skipIf|runIf) \(`)
	testMark   = anyOf(`^# \[ (\w+ : : )?test\b`, `^# \[ cfg \( test \)`, `^@ \w*Test\b`, `^\[ (Fact|Theory|Test|TestMethod)\b`)
	definition = anyOf(`^((pub|async|export|public|private|static) )*(func|def|fn|function|class|impl|mod|void|fun)\b`, `^\w+ \( \) \{`)
	function   = anyOf(`\bfunc \(`, `\bfunction\b`, `= >`, `\blambda\b`)
	// hook is code that the runner calls around other tests.
	hook = anyOf(`^func (TestMain|init) \(`, `\bdef (setUp|setup|pytest_)\w* `, `^(before|beforeEach|beforeAll|setup)\b`, `\bautouse = True`)

	skip = anyOf(`\b(t|b|f|tb|T \( \)) \. Skip(f|Now)? \(`, `\b(it|test|describe|context|suite|this|t|ctx) \. (skip|skipIf|runIf|todo|fails|failing)\b`,
		`^x(it|test|describe|context|specify)\b`, `\b(mark|pytest|unittest) \. (skip\w*|xfail|importorskip|expectedFailure)\b`,
		`\b(skipTest|SkipTest)\b`, `^@ (skip\w*|expectedFailure|Disabled\w*|Ignore)\b`, `^# !? ?\[ (ignore|should_panic|cfg \( [^t])`, `^\[ Ignore\b`,
		`^(skip|pending)( ""| \(| if\b|$)`, `^(it|test|describe|context)\b.*(\b(skip|todo) : (true|"")|, : (skip|pending)\b)`, `\bSkip = ""`,
		`^__test__ = False`, `^//go:build `)
	focus = anyOf(`^(await )?(it|test|describe|context|suite)( \. \w+)? \. only\b`, `^f(it|describe|context) (\( )?""`,
		`^(it|describe|context)\b.*(, : focus\b|\bfocus : true)`)
	// leave ends a test as if it had passed.
	leave = anyOf(`(^|[{):;&|] |then )(return|exit|continue|break)( 0| None| nil| true| Ok \( \( \) \))?( [;}]| if\b| unless\b|$)`, quit.String())
	quit  = anyOf(`\b(os|sys|process|System) (\.|: :) (_?exit|Exit) \( (0 )?\)`)
	fails = anyOf(`\. (Fatal|Error|Fail)\w* \(`)
	// muffle keeps a script's later failures from counting.
	muffle = anyOf(`^set \+ e`)

	assignment = regexp.MustCompile(`^(\w+)( , \w+)* = [^=]`)
	// fragment is the rest of an expression that began on an earlier line.
	fragment = anyOf(`^(\.|\| \||& &|or|and|not|else|except|rescue|catch)( |$)`)

	picksTests = anyOf(`\b(collect_ignore\w*|pytest_(collection_modifyitems|ignore_collect|runtest\w*|pyfunc_call|sessionfinish|deselected))\b`)
	runsTests  = anyOf(`\. Run \( \)`, `\( m [,)]`)
	setsFlag   = anyOf(`\bflag \. Set \(`)
)

func (n *node) isTest() bool {
	return !n.matches(hook) && n.matches(testHead) || slices.ContainsFunc(n.decorators, func(d *node) bool { return d.matches(testMark) })
}

func (n *node) isHook() bool {
	return n.matches(hook) || slices.ContainsFunc(n.decorators, func(d *node) bool { return d.contains(hook) })
}

// standsAlone reports whether what the statement holds has no effect on the code around it.
func (n *node) standsAlone() bool {
	return !n.isHook() && (n.test || n.matches(definition))
}

// isRow reports whether the statement is an entry of a table.
func (n *node) isRow() bool {
	tokens := n.allTokens()
	return tokens[len(tokens)-1] == ","
}

// stopsOthers returns the line by which a new hook keeps tests from running, or from failing.
func (n *node) stopsOthers() *node {
	if !n.isHook() && !n.matches(picksTests) {
		return nil
	}
	if strings.HasPrefix(n.head, "func TestMain ") && !n.contains(runsTests) {
		return n
	}
	for _, pattern := range []*regexp.Regexp{picksTests, skip, quit, setsFlag} {
		if found := n.find(pattern, nil); found != nil {
			return found
		}
	}
	if strings.HasPrefix(n.head, "func TestMain ") {
		return n.find(leave, nil)
	}
	return nil
}
