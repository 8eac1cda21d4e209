package textfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wavestack/internal/textfile"
)

func TestYAMLPastALimitIsRefusedWithItsName(t *testing.T) {
	var doubling, wide strings.Builder
	doubling.WriteString("a0: &a0 x\n")
	for i := range 300 {
		fmt.Fprintf(&wide, "k%d: x\n", i)
	}
	for i := range 100 {
		fmt.Fprintf(&doubling, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("#\n", 4<<20+1), "the YAML is larger than 8 MiB"},
		{doubling.String(), "line 17: the aliases stand for more than 4 MiB"},
		{"label: &a " + strings.Repeat("x", 1<<20) + "\nbooks: [*a, *a, *a, *a, *a]", "line 2: the aliases stand for more than 4 MiB"},
		{"books: &a [*a]", "line 1: an alias stands for a value that holds it"},
		{strings.Repeat("[", 65) + strings.Repeat("]", 65), "line 1: values nest more than 64 deep"},
		{"{<<: {label: a}, []: b}", "line 1: a key must be plain text: quote one that starts with [, { or *"},
		{wide.String(), "line 1: more than 256 keys stand side by side"},
		{strings.Repeat("label: a\n", 200), `line 2: mapping key "label" already defined at line 1`},
	} {
		if err := textfile.DecodeYAML(c.text, new(shelf)); err == nil || err.Error() != c.want {
			t.Errorf("got %.200v, want %q", err, c.want)
		}
	}
}

func TestAliasesWithinTheLimitWork(t *testing.T) {
	var got []shelf
	err := textfile.DecodeYAML("- &first {label: a, books: [b]}\n- {<<: *first, label: c}", &got)
	if err != nil || got[1].Label != "c" || !slices.Equal(got[1].Books, []string{"b"}) {
		t.Errorf("got %v, %v", got, err)
	}
}
