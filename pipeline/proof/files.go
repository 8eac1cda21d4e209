package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/git"
)

var (
	testFolder = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|testdata|__tests__|__snapshots__|__mocks__|fixtures)/`)
	testName   = regexp.MustCompile(`(?i)(^|/)(test_[^/]*|conftest\.py|tests?\.\w+)$|[._-](test|spec)s?\.\w+$|(?-i:[a-z]Tests?\.\w+$)`)
	dataFolder = regexp.MustCompile(`(?i)(^|/)(testdata|__snapshots__|fixtures)/`)
	helperPath = regexp.MustCompile(`(?i)(^|/)(__mocks__|support|helpers?|resources|data)/` +
		`|(^|/)((test|spec|rails)_?)?(conftest|__init__|helpers?|utils?|common|setup)(_test)?\.\w+$`)
	inlineTest = regexp.MustCompile(`(?m)^\s*(#\[(\w+::)?test\b|#\[cfg\(test\)\]|>>> |/// ` + "```" + `|iex> |test "|unittest\s*\{|def test_)|import\.meta\.vitest`)
)

// IsTest reports whether the path is that of a test, or of a file that serves tests.
func IsTest(file string) bool { return testFolder.MatchString(file) || HasTestName(file) }

// HasTestName reports whether the file would be a test in any folder.
func HasTestName(file string) bool { return testName.MatchString(file) }

// IsTestData reports whether the file is a fixture or an expected output, which no runner takes for a test.
func IsTestData(file string) bool { return dataFolder.MatchString(file) }

func isSupport(file string) bool {
	return IsTestData(file) || IsTest(file) && helperPath.MatchString(file)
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
// all fixtures and helpers, for want of which even an empty test could fail there, and the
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
		if renamed || slices.Contains(tests, file) || isSupport(file) && !change.Deleted {
			carried = append(carried, file)
		}
	}
	return carried
}
