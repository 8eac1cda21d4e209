package textfile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/internal/textfile"
)

func TestAByteOrderMarkPicksTheEncodingAndIsDropped(t *testing.T) {
	for _, data := range []string{"é", "\xef\xbb\xbfé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		if got, err := textfile.Decode("a.md", []byte(data)); got != "é" || err != nil {
			t.Errorf("Decode(%q) = %q, %v, want é", data, got, err)
		}
	}
}

func TestEveryLineEndingBecomesANewline(t *testing.T) {
	if got, err := textfile.Decode("a.md", []byte("a\r\nb\rc\n")); got != "a\nb\nc\n" || err != nil {
		t.Errorf("got %q and %v, want three lines", got, err)
	}
}

func TestAFileThatCannotBeReadIsNamedWithTheCause(t *testing.T) {
	for want, content := range map[string]string{
		"a.md is not UTF-8 text":     "caf\xe9 noir",
		"a.md is larger than 16 MiB": strings.Repeat("a", textfile.MaxSize+1),
	} {
		file := filepath.Join(t.TempDir(), "a.md")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := textfile.Read(file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Read fails with %v, want %q", err, want)
		}
	}
}

type shelf struct {
	Label string   `yaml:"label"`
	Books []string `yaml:"books"`
}

func TestYAMLAndJSONKeepTheTextOfTheirValues(t *testing.T) {
	for text, want := range map[string]shelf{
		"":                          {},
		"# nothing yet\n":           {},
		"---\nlabel: 007\n---\n":    {Label: "007"},
		"books: [1.10, no, 0x1f]":   {Books: []string{"1.10", "no", "0x1f"}},
		`label: a\/b`:               {Label: `a\/b`},
		"{\n\t\"label\":\"a\"\n}\n": {Label: "a"},
		`{"books": ["a\/b", "a\\/b", "\ud83d\udcda"]}`: {Books: []string{"a/b", `a\/b`, "📚"}},
	} {
		var got shelf
		if err := textfile.DecodeYAML(text, &got); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestBadYAMLIsExplainedInTheWritersTerms(t *testing.T) {
	for text, want := range map[string]string{
		"lable: a":                `line 1: unknown key "lable": did you mean "label"?`,
		"\nBooks: [a]":            `line 2: unknown key "Books": did you mean "books"?`,
		"width: 3":                `line 1: unknown key "width": the keys here are books, label`,
		"<<: {width: 3}":          `line 1: unknown key "width"`,
		"- a":                     `line 1: the file must be a set of "key: value" pairs`,
		"label: [a]\nbooks: b":    "line 1: label must be text\nline 2: books must be a list, like [a, b]",
		"books:\n- a\n- b: c":     "line 3: books[1] must be text",
		"label: a\nlabel: b":      `line 2: mapping key "label" already defined at line 1`,
		"label: a\n---\nlabel: b": "more follows the first document: join the parts into one",
	} {
		if err := textfile.DecodeYAML(text, new(shelf)); err == nil || err.Error() != want {
			t.Errorf("%q fails with %v, want %q", text, err, want)
		}
	}
}

func TestASyntaxErrorComesWithItsLikelyCause(t *testing.T) {
	for text, want := range map[string]string{
		"books:\n\t- a":     "indent with spaces",
		"label: Dune: part": "quote a value that holds a colon",
		"books: [**/*.md]":  "quote a value that starts with *",
		"l\x00a\x00:\x00":   "save it as plain UTF-8",
		"label: a\nbooks:\n  one:\n    a: b\n   c: d":  "line 2: the indentation is uneven in the block that starts here",
		"label: a\nbooks:\n  - a:\n      b: c\n  d: e": "line 2: the indentation is uneven in the block that starts here",
	} {
		if err := textfile.DecodeYAML(text, new(shelf)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q fails with %v, want %q in it", text, err, want)
		}
	}
}
