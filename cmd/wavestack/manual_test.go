package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"

	"wavestack/config"
)

func readPage(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func manualPages() []string {
	top, _ := filepath.Glob("../../*.md") // the patterns are well formed
	docs, _ := filepath.Glob("../../docs/*.md")
	return append(top, docs...)
}

// captures lists what the pattern's first group matches.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func renderPage(t *testing.T, file string) string {
	t.Helper()
	var out strings.Builder
	source := []byte(readPage(t, file))
	document := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(source)
	if err := html.New(html.WithExtensions(extension.NewTableHTMLRenderer())).Render(&out, source, document); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(html string) (anchors []string) {
	dropped := regexp.MustCompile(`<[^>]*>|&\w+;|[^\pL\pN _-]`)
	for _, heading := range captures(`<h\d>(.*)</h\d>`, html) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualLeadsSomewhere(t *testing.T) {
	readme := readPage(t, "../../README.md")
	patterns := strings.Fields(captures(`MANUAL='([^']*)'`, readPage(t, "../../packaging/dist.sh"))[0])
	shipped := func(target string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := filepath.Match("../../"+pattern, target)
			return matches || target == filepath.Dir("../../"+pattern)
		})
	}
	for _, page := range manualPages() {
		if name := "docs/" + filepath.Base(page); strings.HasSuffix(page, name) && !strings.Contains(readme, "("+name+")") {
			t.Errorf("the README does not link to %s", name)
		}
		for _, link := range captures(`<(?:a href|img src)="([^":]*)"`, renderPage(t, page)) {
			path, anchor, _ := strings.Cut(link, "#")
			target := page
			if path != "" {
				target = filepath.Join(filepath.Dir(page), path)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link)
			} else if !shipped(target) {
				t.Errorf("%s links to %s, which packaging/dist.sh does not ship", page, link)
			} else if anchor != "" && !slices.Contains(anchorsOf(renderPage(t, target)), anchor) {
				t.Errorf("%s links to %s, which has no such heading", page, link)
			}
		}
	}
}

func TestTheManualListsEveryCommandAndFlag(t *testing.T) {
	documented := map[string][]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(wavestack .+?)` \\|(.*?)\\|").FindAllStringSubmatch(readPage(t, "../../docs/cli.md"), -1) {
		documented[row[1]] = slices.Sorted(slices.Values(captures("`--([\\w-]+)", row[2])))
	}
	offered := map[string][]string{}
	var walk func(*cobra.Command)
	walk = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.Name() == "completion" { // its subcommands are cobra's own
				offered[cmd.CommandPath()] = nil
				continue
			}
			flags := captures(`(?m)^ +(?:-\w, )?--([\w-]+)`, cmd.LocalFlags().FlagUsages())
			if !cmd.HasSubCommands() || flags != nil {
				offered[parent.CommandPath()+" "+cmd.Use] = flags
			}
			walk(cmd)
		}
	}
	walk(newRootCommand())
	if diff := cmp.Diff(offered, documented); diff != "" {
		t.Errorf("docs/cli.md differs from the program (-program +page):\n%s", diff)
	}
}

// example returns the first block of code in a language that a page of the docs has.
func example(t *testing.T, page, language string) string {
	t.Helper()
	blocks := captures("(?s)```"+language+"\n(.*?)```", readPage(t, "../../docs/"+page))
	if blocks == nil {
		t.Fatalf("%s has no example in %s", page, language)
	}
	return blocks[0]
}

func TestTheManualsExamplesWork(t *testing.T) {
	spec, session, _ := strings.Cut(strings.TrimPrefix(example(t, "specs.md", "console"), "$ cat night.md\n"), "$ wavestack spec night.md\n")
	const flowFile = ".wavestack/flows/standard.yaml"
	files := map[string]string{
		"night.md": spec, "plan.yaml": example(t, "cli.md", "yaml"),
		flowFile: example(t, "flows.md", "yaml"), ".wavestack/roles/threat-modeller.md": example(t, "flows.md", "markdown"),
	}
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	execute := func(out io.Writer, args ...string) error {
		root := newRootCommand()
		root.SetOut(out)
		root.SetArgs(args)
		return root.ExecuteContext(t.Context())
	}
	for _, args := range [][]string{{"plan", "plan.yaml"}, {"flow", "check", flowFile}} {
		if err := execute(io.Discard, args...); err != nil {
			t.Errorf("%v: %v", args, err)
		}
	}
	var out bytes.Buffer
	err := execute(&out, "spec", "night.md")
	if diff := cmp.Diff(fmt.Sprintf("%swavestack: %v\n", &out, err), session); diff != "" {
		t.Errorf("docs/specs.md differs from the program (-program +page):\n%s", diff)
	}
}

func TestTheManualsExamplesOfAgentsAndRulesLoad(t *testing.T) {
	const forge = "forges: {gitea: {url: 'https://git.example.com', repositories: [acme/shop]}}\n"
	file := filepath.Join(t.TempDir(), "wavestack.yaml")
	for _, block := range captures("(?s)```yaml\n(.*?)```", readPage(t, "../../docs/agents.md")) {
		if err := os.WriteFile(file, []byte(forge+block), 0o600); err != nil {
			t.Fatal(err)
		}
		settings, err := config.LoadStorage(file)
		if err != nil {
			t.Fatalf("%v, in:\n%s", err, block)
		}
		if _, err := settings.Repository([]byte(example(t, "rules.md", "yaml"))); err != nil {
			t.Fatalf("docs/rules.md: %v", err)
		}
	}
}
