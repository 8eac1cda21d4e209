package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/git"
)

// specLanguage ends the files in which a "spec" is a test. In others it is more often a specification.
const specLanguage = `\.(rb|[cm]?[jt]sx?|coffee|lua|sh|cr|exs)$`

var (
	testFolder = anyOf(
		`(?i:(^|/)(tests?|testdata|__(tests|snapshots|mocks|fixtures)__|step_definitions)/|^fixtures/)`,
		`(^|/)(cypress/(e2e|integration|component)|(cypress|e2e|specs?)/(support|fixtures|cassettes))/`,
		`^spec/(data|resources)/`, `^specs?/.*`+specLanguage, `(^|/)specs?/.*(\.rb|[a-z]Spec\.\w+)$`)
	testName = anyOf(
		`(?i:(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-]tests?\.\w+$|[._-]specs?`+specLanguage+`)`,
		`[a-z]Tests?\.\w+$`, `\.(cy\.[jt]sx?|feature|bats)$`, `(^|/)x?t/.*\.t$`)
	dataFolder = regexp.MustCompile(`(?i)(^|/)(testdata|__snapshots__|__fixtures__|fixtures)/`)
	sourceFile = regexp.MustCompile(`\.([cm]?[jt]sx?|vue|svelte|go|py|rb|rs|java|kt|cs|php)$`)
	helperPath = regexp.MustCompile(`(?i)(^|/)(__mocks__|support|helpers?|resources|data)/` +
		`|(^|/)((test|spec|rails)_?)?(conftest|__init__|helpers?|utils?|common|setup)(_test)?\.\w+$`)
	inlineTest = regexp.MustCompile(`(?m)^\s*(#\[(\w+::)?test\b|#\[cfg\(test\)\]|>>> |/// ` + "```" + `|iex> |test "|unittest\s*\{|def test_)|import\.meta\.vitest`)
)

// IsTest reports whether the path is that of a test, or of a file that serves tests.
func IsTest(file string) bool {
	return testFolder.MatchString(file) || HasTestName(file) || IsTestData(file)
}

// HasTestName reports whether the file would be a test in any folder.
func HasTestName(file string) bool { return testName.MatchString(file) }

// IsTestData reports whether the file is a fixture or an expected output, which no runner takes for a test.
// Code in a folder of fixtures among the product's files is the product's.
func IsTestData(file string) bool {
	return dataFolder.MatchString(file) && (testFolder.MatchString(file) || !sourceFile.MatchString(file))
}

// supports reports whether the file is a fixture or a helper that the tests may need.
func supports(file string, tests []string) bool {
	if !IsTestData(file) || testFolder.MatchString(file) {
		return IsTestData(file) || IsTest(file) && helperPath.MatchString(file)
	}
	// Fixtures among the product's files serve the tests beside them, except that Django keeps an app's own data there.
	parent := file[:dataFolder.FindStringIndex(file)[0]]
	return slices.ContainsFunc(tests, func(test string) bool { return strings.HasPrefix(test, parent+"/") && path.Ext(test) != ".py" })
}

// Cited is what a claim's files turn out to be, with the change.
type Cited struct {
	// Tests are test files, and Sources are not. Missing ones are not there.
	Tests, Sources, Missing []string
	// Inline are those Sources that hold tests, or that the command runs.
	Inline []string
	// Runs are the test files that the command names, cited or not.
	Runs  []string
	Stubs []Stub
}

// Cite sorts a claim's files, given all paths of the commit. A folder stands for the files in it.
func (c Claim) Cite(paths []string) Cited {
	var cited Cited
	for _, entry := range c.Files {
		name, _, _ := strings.Cut(entry, "::") // pytest's way to name one test
		name = path.Clean(strings.TrimSpace(name))
		found := false
		for _, file := range paths {
			if file != name && !strings.HasPrefix(file, name+"/") {
				continue
			}
			if found = true; IsTest(file) {
				cited.Tests = append(cited.Tests, file)
			} else {
				cited.Sources = append(cited.Sources, file)
			}
		}
		if !found {
			cited.Missing = append(cited.Missing, entry)
		}
	}
	words := c.words()
	for _, file := range paths {
		if slices.Contains(words, file) && IsTest(file) {
			cited.Runs = append(cited.Runs, file)
		}
	}
	return cited
}

func (c Claim) words() []string {
	words := strings.FieldsFunc(c.Command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"=:", r) })
	for i, word := range words {
		words[i] = path.Clean(word)
	}
	return words
}

// HoldsTests reports whether a file that is no test by its path may still be what the command tries.
func (c Claim) HoldsTests(file string, content []byte) bool {
	return inlineTest.Match(content) || slices.Contains(c.words(), file)
}

// Carried lists the changed files to take to the base. Beside the claim's tests these are
// the fixtures and helpers, for want of which even an empty test could fail there, and the
// deletion of what may be a test's old name, which would clash with its new one.
//
// Other tests stay behind, as their failures would say nothing of this criterion. So do
// lists of dependencies, since a new dependency may be the change itself.
func (c Cited) Carried(changes []git.Change) []string {
	tests := slices.Concat(c.Tests, c.Runs)
	var carried []string
	for _, change := range changes {
		file := change.Path
		renamed := change.Deleted && IsTest(file) && slices.ContainsFunc(tests, func(test string) bool {
			return path.Dir(test) == path.Dir(file) || path.Base(test) == path.Base(file)
		})
		if renamed || slices.Contains(tests, file) || supports(file, tests) && !change.Deleted {
			carried = append(carried, file)
		}
	}
	return carried
}
