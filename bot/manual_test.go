package bot

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wavestack/pipeline/report"
)

func TestTheManualListsTheCommandsAsTheHelpDoes(t *testing.T) {
	page, err := os.ReadFile("../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented, offered []report.Usage
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\| (.+?) \\|").FindAllStringSubmatch(string(page), -1) {
		documented = append(documented, report.Usage{Command: row[1], Does: row[2]})
	}
	for _, h := range handlers() {
		offered = append(offered, h.usage...)
	}
	if diff := cmp.Diff(offered, documented); diff != "" {
		t.Errorf("docs/commands.md differs from /build help (-help +page):\n%s", diff)
	}
}

func TestTheHelpNamesEveryVerbAndOption(t *testing.T) {
	text := helpText()
	for _, v := range verbs {
		if !strings.Contains(text, "/build "+string(v)) {
			t.Errorf("the help leaves out %s", v)
		}
	}
	for _, o := range options {
		if !strings.Contains(text, "--"+o.name) {
			t.Errorf("the help leaves out --%s", o.name)
		}
	}
}
