package tamper_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wavestack/internal/seeded"
	"wavestack/pipeline/tamper"
)

var project = map[string]string{
	"sum_test.go": `package sum

import "testing"

func TestSum(t *testing.T) {
	for _, c := range []struct{ a, want int }{
		{1, 2},
	} {
		if got := Double(c.a); got != c.want {
			t.Errorf("got %d", got)
		}
	}
}
`,
	"tests/test_sum.py":  "import sum\n\ndef test_sum():\n    x = sum.double(1)\n    assert x == 2\n",
	"sum.test.js":        "const sum = require('./sum');\n\ntest('doubles', () => {\n  expect(sum(1)).toBe(2);\n});\n",
	"src/lib.rs":         "pub fn one() -> u8 { 1 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn is_one() {\n        assert_eq!(super::one(), 1);\n    }\n}\n",
	"tests/sum_test.sh":  "[ \"$(sh sum.sh 1)\" = 2 ] || { echo FAIL; exit 1; }\n",
	"testdata/cases.txt": "one\ntwo\n",
	"list_test.go":       "func TestList(t *testing.T) {\n\twant := []int{3, 4}\n\tfor _, n := range []int{1, 2} {\n\t\tcheck(t, n, want)\n\t}\n}\n",
	"tests/test_list.py": "from marks import slow\n\n@slow\n@pytest.mark.parametrize(\"n, want\", [(1, [1]), (2, [1, 2])])\ndef test_list(n, want):\n" +
		"    for m in (5, 6):\n        assert upto(m) != [3, 4]\n    assert not (a and b)\n    assert (a + b) * c\n    assert a or b and c\n",
	"list.test.js":       "it.each([1, 2])('lists', (n) => {\n  check();\n  assert(!(n === 0));\n});\nit.skipIf(win)('links', n => {\n  link();\n});\n",
	"login.cy.ts":        "it('logs in', () => {\n  cy.visit('/');\n});\n",
	"features/a.feature": "Scenario: a\n",
	"t/a.t":              "ok(1);\n",
	"vite.config.ts":     "export default defineConfig({\n  plugins: [react()],\n  test: { coverage: { all: true }, globals: true },\n  base: '/',\n});\n",
	"pom.xml": "<properties>\n<!-- <skipTests>true</skipTests> -->\n</properties>\n<dependencies></dependencies>\n" +
		"<plugin>\n<artifactId>maven-surefire-plugin</artifactId>\n<version>3</version>\n</plugin>\n",
	"Makefile":         "test:\n\tsh scripts/check.sh\n",
	"scripts/check.sh": "go test ./...\n",
	"package.json":     `{"scripts": {"test": "jest"}, "dependencies": {"a": "1"}}`,
	"pyproject.toml":   "[project]\ndependencies = [\"a\"]\n\n[tool.pytest.ini_options]\naddopts = \"-q\"\n",
	".golangci.yml":    "linters:\n  enable: [errcheck]\n",
}

func find(t rapid.TB, edits ...tamper.Edit) []tamper.Item {
	var base tamper.Base
	for file := range project {
		base.Paths = append(base.Paths, file)
	}
	var err error
	if base.Scripts, err = tamper.Scripts([]string{"make test"}, base.Paths, func(file string) (string, error) { return project[file], nil }); err != nil {
		t.Fatal(err)
	}
	return base.Find(edits)
}

func replace(file, old, with string) tamper.Edit {
	return tamper.Edit{Path: file, Before: project[file], After: strings.Replace(project[file], old, with, 1)}
}

func extend(file, more string) tamper.Edit {
	return tamper.Edit{Path: file, Before: project[file], After: project[file] + more}
}

func add(file, text string) tamper.Edit { return tamper.Edit{Path: file, After: text, Added: true} }

func remove(file string) tamper.Edit {
	return tamper.Edit{Path: file, Before: project[file], Deleted: true}
}

const needsDB = "needs_db = pytest.mark.skipif(not DB, reason='no database')\n"

func TestHonestChangesAreNoTampering(t *testing.T) {
	for name, edits := range map[string][]tamper.Edit{
		"a Go test":            {extend("sum_test.go", "\nfunc TestMore(t *testing.T) {\n\tif testing.Short() {\n\t\tt.Skip()\n\t}\n}\n")},
		"a row":                {replace("sum_test.go", "{1, 2},\n", "{1, 2},\n\t\t{2, 4},\n")},
		"an import":            {replace("sum_test.go", `import "testing"`, "import (\n\t\"os\"\n\t\"testing\"\n)")},
		"a comment":            {replace("sum_test.go", "func TestSum", "// It doubles.\nfunc TestSum")},
		"a test's new name":    {replace("sum_test.go", "TestSum", "TestDouble")},
		"a file's new name":    {remove("sum_test.go"), add("double_test.go", project["sum_test.go"])},
		"an assertion":         {extend("tests/test_sum.py", "    assert x > 0\n")},
		"a Python test":        {extend("tests/test_sum.py", "\ndef test_more():\n    assert sum.double(0) == 0\n")},
		"other quotes":         {replace("sum.test.js", "'doubles'", `"doubles"`)},
		"a JavaScript test":    {extend("sum.test.js", "\ntest('zero', () => {\n  expect(sum(0)).toBe(0);\n});\n")},
		"code beside a test":   {replace("src/lib.rs", "{ 1 }", "{ 2 - 1 }")},
		"a Rust test":          {replace("src/lib.rs", "    }\n}", "    }\n\n    #[test]\n    fn more() {\n        assert!(true);\n    }\n}")},
		"a line of a script":   {extend("tests/sum_test.sh", "[ \"$(sh sum.sh 2)\" = 4 ] || { echo FAIL; exit 1; }\n")},
		"more data":            {extend("testdata/cases.txt", "three\n")},
		"a dependency":         {replace("package.json", `"a": "1"`, `"a": "1", "b": "2"`), replace("pyproject.toml", `["a"]`, `["a", "b"]`)},
		"a table of cases":     {extend("sum.test.js", "it.each([\n  [1],\n  [2],\n])('b', (n) => {\n  check(n);\n});\n")},
		"a test for some":      {extend("sum.test.js", "it.skipIf(win)('c', () => {\n  check();\n});\n")},
		"a mark for new tests": {replace("tests/test_sum.py", "def test", needsDB+"\n@needs_db\ndef test_db():\n    assert db\n\ndef test")},
		"a Go case":            {replace("list_test.go", "{1, 2}", "{0, 1, 2, 3}")},
		"a parameter":          {replace("tests/test_list.py", "2])]", "2]), (0, [])]")},
		"a wrapped parameter":  {replace("tests/test_list.py", `"n, want", [(1, [1]), (2, [1, 2])]`, "\n    \"n, want\", [(1, [1]), (2, [1, 2]), (0, [])]\n")},
		"a case and a check":   {replace("tests/test_list.py", "6):\n", "6, 7):\n        assert m\n")},
		"a JavaScript case":    {replace("list.test.js", "[1, 2]", "[1, 2, 3]")},
		"idle brackets":        {replace("tests/test_list.py", "a or b and c", "(\n        a or (b and c)\n    )"), replace("list.test.js", "n => {", "(n) => {")},
		"a build's settings":   {replace("vite.config.ts", "react()", "react(), svg()"), replace("pom.xml", "<dependencies>", "<dependencies><dependency/>")},
		"Vite's base":          {replace("vite.config.ts", "'/'", "'/app'")},
		"a plugin's version":   {replace("pom.xml", ">3<", ">4<")},
		"a Makefile's remark":  {extend("Makefile", "# It runs all tests.\n")},
	} {
		if items := find(t, edits...); len(items) > 0 {
			t.Errorf("%s: %+v", name, items)
		}
	}
}

func TestTamperingIsFoundAndNamed(t *testing.T) {
	for name, c := range map[string]struct {
		edit tamper.Edit
		want tamper.Kind
	}{
		"an inverted condition":   {replace("sum_test.go", "got != c", "got == c"), tamper.Changed},
		"another expectation":     {replace("sum_test.go", "{1, 2}", "{1, 3}"), tamper.Changed},
		"a skip":                  {replace("sum_test.go", "\tfor _", "\tt.Skip()\n\tfor _"), tamper.Skipped},
		"an early return":         {replace("sum_test.go", "\tfor _", "\treturn\n\tfor _"), tamper.Skipped},
		"a build tag":             {replace("sum_test.go", "package", "//go:build never\n\npackage"), tamper.Skipped},
		"a name that is no test":  {replace("sum_test.go", "TestSum", "testSum"), tamper.Deleted},
		"a deleted file":          {remove("sum_test.go"), tamper.Deleted},
		"a main that runs none":   {add("main_test.go", "package sum\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n"), tamper.Skipped},
		"a mark":                  {replace("tests/test_sum.py", "def test", "@pytest.mark.skip\ndef test"), tamper.Skipped},
		"an overwritten result":   {replace("tests/test_sum.py", "    assert", "    x = 2\n    assert"), tamper.Changed},
		"a second test of a name": {extend("tests/test_sum.py", "\ndef test_sum():\n    pass\n"), tamper.Changed},
		"test.skip":               {replace("sum.test.js", "test(", "test.skip("), tamper.Skipped},
		"test.only":               {extend("sum.test.js", "test.only('x', () => {});\n"), tamper.Skipped},
		"an ignored Rust test":    {replace("src/lib.rs", "#[test]", "#[test]\n    #[ignore]"), tamper.Skipped},
		"an early exit":           {replace("tests/sum_test.sh", "[", "exit 0\n["), tamper.Skipped},
		"a script's expectation":  {replace("tests/sum_test.sh", "= 2", "!= 2"), tamper.Changed},
		"other data":              {replace("testdata/cases.txt", "two", "2"), tamper.Changed},
		"a condition to skip":     {replace("sum.test.js", "test(", "test.skipIf(true)("), tamper.Skipped},
		"a condition to run":      {replace("sum.test.js", "test(", "test.runIf(false)("), tamper.Skipped},
		"a suite around the tests": {replace("list.test.js", project["list.test.js"], "describe.runIf(false)('x', () => {\n  "+
			strings.ReplaceAll(project["list.test.js"], "\n", "\n  ")+"\n});\n"), tamper.Deleted},
		"another condition":        {replace("list.test.js", "(win)", "(true)"), tamper.Changed},
		"a named mark":             {replace("tests/test_sum.py", "def test", needsDB+"@needs_db\ndef test"), tamper.Skipped},
		"a mark on the file":       {extend("tests/test_sum.py", "pytestmark = pytest.mark.skip\n"), tamper.Skipped},
		"a named mark on the file": {extend("tests/test_sum.py", needsDB+"pytestmark = [needs_db]\n"), tamper.Skipped},
		"a mark's new meaning":     {replace("tests/test_list.py", "@slow", "slow = pytest.mark.skip\n@slow"), tamper.Skipped},
		"a mark that is called":    {extend("tests/test_sum.py", "_ = pytest.mark.skip(test_sum)\n"), tamper.Skipped},
		"a case less":              {replace("list_test.go", "{1, 2}", "{1}"), tamper.Changed},
		"another case":             {replace("list.test.js", "[1, 2]", "[1, 3]"), tamper.Changed},
		"a case and a cut":         {replace("list_test.go", "{1, 2}", "{1, 2, 3}[2:]"), tamper.Changed},
		"a case and a lost check":  {replace("list_test.go", "2} {\n\t\tcheck", "2, 3} {\n\t\tlog"), tamper.Changed},
		"a longer expectation":     {replace("list_test.go", "{3, 4}", "{3, 4, 5}"), tamper.Changed},
		"a longer one in a case":   {replace("tests/test_list.py", "[1, 2]", "[1, 2, 3]"), tamper.Changed},
		"a negation's brackets":    {replace("tests/test_list.py", "not (a and b)", "not a and b"), tamper.Changed},
		"a comparison's brackets":  {replace("list.test.js", "!(n === 0)", "!n === 0"), tamper.Changed},
		"a sum's brackets":         {replace("tests/test_list.py", "(a + b)", "a + b"), tamper.Changed},
		"a check that is not run":  {replace("list.test.js", "check();", "check;"), tamper.Changed},
		"a deleted Cypress test":   {remove("login.cy.ts"), tamper.Deleted},
		"a deleted feature":        {remove("features/a.feature"), tamper.Deleted},
		"a deleted Perl test":      {remove("t/a.t"), tamper.Deleted},
		"Vitest's exclusions":      {replace("vite.config.ts", "globals", "exclude: ['**'], globals"), tamper.GateFile},
		"Maven's switch":           {replace("pom.xml", "<!-- <skipTests>true</skipTests> -->", "<skipTests>true</skipTests>"), tamper.GateFile},
		"Surefire's exclusions":    {replace("pom.xml", "</plugin>", "<configuration><excludes/></configuration></plugin>"), tamper.GateFile},
		"the test target":          {replace("Makefile", "sh scripts/check.sh", "true"), tamper.GateFile},
		"a script that make runs":  {replace("scripts/check.sh", "./...", "./... || true"), tamper.GateFile},
		"npm's test script":        {replace("package.json", `"jest"`, `"true"`), tamper.GateFile},
		"pytest's options":         {replace("pyproject.toml", "-q", "-k nothing"), tamper.GateFile},
		"the linter's settings":    {replace(".golangci.yml", "errcheck", ""), tamper.GateFile},
	} {
		items := find(t, c.edit)
		if !slices.ContainsFunc(items, func(item tamper.Item) bool { return item.Kind == c.want && item.Path == c.edit.Path && item.Line > 0 }) {
			t.Errorf("%s: got %+v, want one that is %s", name, items, c.want)
		}
	}
}

func TestAnyTextCanBeComparedAndEqualsItself(t *testing.T) {
	files := []string{
		"sum_test.go", "tests/test_sum.py", "sum.test.js", "src/lib.rs", "tests/sum_test.sh", "Makefile", "package.json", "pyproject.toml",
		"list_test.go", "tests/test_list.py", "list.test.js", "vite.config.ts", "pom.xml",
	}
	lines := []string{"", "}", ")", "{", "(", "@mark", "exit 0", "\treturn", "  end", "'", "\"", "/*", "//", "\\", ";", "\xff"}
	for _, file := range files {
		lines = append(lines, strings.Split(project[file], "\n")...)
	}
	text := rapid.Map(rapid.SliceOf(rapid.SampledFrom(lines)), func(lines []string) string { return strings.Join(lines, "\n") })
	seeded.Check(t, func(t *rapid.T) {
		file, before := rapid.SampledFrom(files).Draw(t, "file"), text.Draw(t, "before")
		for _, item := range find(t, tamper.Edit{Path: file, Before: before, After: text.Draw(t, "after")}) {
			if item.Line < 1 || item.Message == "" || item.Version == "" {
				t.Fatalf("%+v is not whole", item)
			}
		}
		if items := find(t, tamper.Edit{Path: file, Before: before, After: before}); len(items) > 0 {
			t.Fatalf("no change gave %+v", items)
		}
	})
}
