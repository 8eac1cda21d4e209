package tamper

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/markdown"
	"wavestack/pipeline/proof"
)

// settingsFile matches the names of files that are wholly about how tests and linters run.
var settingsFile = regexp.MustCompile(`(?i)^(` + strings.Join([]string{
	`(GNU)?makefile|.*\.mk|\.?justfile|taskfile\.ya?ml|rakefile|\.pre-commit-config\.yaml`,
	`\.golangci\.\w+|staticcheck\.conf|\.?revive\.toml`,
	`\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.flake8|\.?ruff\.toml|\.?mypy\.ini|\.?pylintrc|\.coveragerc|pyrightconfig\.json`,
	`\.(eslint|prettier|stylelint|mocha|nyc|c8)(rc|ignore)(\.\w+)?|biome\.jsonc?|tsconfig(\.spec)?\.json|karma\.conf\.\w+`,
	`(jest|vitest|eslint|prettier|playwright|cypress|ava)\.(config|workspace|setup)\.\w+`,
	`\.?(clippy|rustfmt)\.toml|nextest\.toml|\.rspec|\.rubocop(_todo)?\.yml|\.shellcheckrc|phpunit\.xml(\.dist)?`,
}, "|") + `)$`)

type setting struct {
	line  int
	value string
}

func (b Base) steersGates(file string) bool {
	name := path.Base(file)
	return slices.Contains(b.Scripts, file) || !proof.IsTestData(file) && (settingsFile.MatchString(name) || manifests[name] != nil)
}

func (b Base) inGateFile(edit Edit) []Item {
	item := func(line int, message string) []Item { return []Item{itemAt(edit.Path, line, GateFile, message)} }
	read := manifests[path.Base(edit.Path)]
	switch {
	case edit.Added && !slices.ContainsFunc(b.Paths, func(file string) bool { return under(path.Dir(edit.Path), file) }):
		return nil // the settings of a new folder reach nothing that was there
	case read != nil:
		return inManifest(edit.Path, read(edit.Before), read(edit.After))
	case edit.Added:
		return item(1, "This new file can change what the gates run.")
	case edit.Deleted:
		return item(1, "The gates run on this file, and it was deleted.")
	}
	before, after := meaningful(edit.Before), meaningful(edit.After)
	for i, line := range after {
		if i >= len(before) || line.value != before[i].value {
			return item(line.line, "The gates run on this file, and it was changed.")
		}
	}
	if len(before) > len(after) {
		return item(max(1, strings.Count(edit.After, "\n")), "The gates run on this file, and its end was cut off.")
	}
	return nil
}

// meaningful lists the lines that are no comments. Their indentation counts, as it does in YAML and in a Makefile.
func meaningful(text string) (lines []setting) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if trimmed := strings.TrimSpace(line); trimmed != "" && (trimmed[0] != '#' || strings.HasPrefix(trimmed, "#!")) {
			lines = append(lines, setting{i + 1, strings.TrimRight(line, " \t\r")})
		}
	}
	return lines
}

// activeScript matches the new scripts that may run though no old script names them.
var activeScript = regexp.MustCompile(`^scripts\.(pre|post|install$|test|lint)`)

func inManifest(file string, before, after map[string]setting) (items []Item) {
	names := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		_, existed := before[name]
		idle := !existed && strings.HasPrefix(name, "scripts.") && !activeScript.MatchString(name)
		if before[name].value != after[name].value && !idle {
			items = append(items, itemAt(file, max(1, after[name].line), GateFile, fmt.Sprintf("The gates run on %s, and it was changed.", markdown.Code(name))))
		}
	}
	return items
}
