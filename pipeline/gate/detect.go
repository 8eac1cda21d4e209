package gate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/textfile"
)

// Project is the top folder of a repository.
type Project struct {
	Names []string
	// Read returns the text of one of the files.
	Read func(name string) string
}

func (p Project) has(name string) bool { return slices.Contains(p.Names, name) }

// Detect fills in the commands that the settings leave out, from the obvious.
func Detect(given config.Commands, p Project) config.Commands {
	made, node := makeCommands(p), nodeCommands(p)
	found := config.Commands{Setup: cmp.Or(given.Setup, node.Setup), Test: cmp.Or(given.Test, made.Test), Lint: cmp.Or(given.Lint, made.Lint)}
	// A language's own commands only work together, so they are taken together.
	for _, own := range []config.Commands{goCommands(p), node, rustCommands(p), pythonCommands(p, given), rubyCommands(p)} {
		if found.Test == "" && own.Test != "" {
			found = config.Commands{Setup: cmp.Or(given.Setup, own.Setup), Test: own.Test, Lint: cmp.Or(found.Lint, own.Lint)}
		}
	}
	return found
}

// makeRule matches the targets before a colon, on a line that is no recipe, comment or assignment.
var makeRule = regexp.MustCompile(`(?m)^\x{feff}?((?:[\w.%/-]|\$[({]\w+[)}])(?:[\w.%/ \t-]|\$[({]\w+[)}])*)::?([^=:]|$)`)

var phonyRule = regexp.MustCompile(`(?m)^\.PHONY\s*:([^#\n]*)`)

// words lists those in the first group of every match.
func words(pattern *regexp.Regexp, text string) (all []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.Fields(match[1])...)
	}
	return all
}

func makeCommands(p Project) (commands config.Commands) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	i := slices.IndexFunc(names, p.has)
	if i < 0 {
		return commands
	}
	text := p.Read(names[i])
	rules, phony := words(makeRule, text), words(phonyRule, text)
	present := slices.DeleteFunc([]string{"verify", "test", "lint"}, func(target string) bool { return !slices.Contains(rules, target) })
	// Once a change adds a folder called test, make would find that target up to date, and pass with nothing run.
	force := ""
	if slices.ContainsFunc(present, func(target string) bool { return !slices.Contains(phony, target) }) {
		force = fmt.Sprintf(" --eval='.PHONY: %s'", strings.Join(present, " "))
	}
	targets := map[string]string{}
	for _, target := range present {
		targets[target] = "make " + target + force
	}
	return config.Commands{Test: cmp.Or(targets["verify"], targets["test"]), Lint: targets["lint"]}
}

func goCommands(p Project) (commands config.Commands) {
	if p.has("go.mod") {
		commands = config.Commands{Test: "go test ./...", Lint: "go vet ./..."}
	}
	if p.has("go.sum") && !p.has("vendor") { // only set-up fills the cache of downloads
		commands.Setup = "go mod download"
	}
	return commands
}

func nodeCommands(p Project) (commands config.Commands) {
	var manifest struct {
		Scripts                       struct{ Test, Lint string }
		Dependencies, DevDependencies map[string]json.RawMessage
	}
	if !p.has("package.json") {
		return commands
	}
	text, err := textfile.Decode("package.json", []byte(p.Read("package.json")))
	if err != nil || json.Unmarshal([]byte(text), &manifest) != nil {
		return commands
	}
	tool := "npm"
	switch {
	case p.has("pnpm-lock.yaml"):
		tool, commands.Setup = "pnpm", "pnpm install --frozen-lockfile"
	case p.has("yarn.lock"):
		tool, commands.Setup = "yarn", "yarn install --frozen-lockfile"
	case p.has("bun.lock"), p.has("bun.lockb"):
		tool, commands.Setup = "bun", "bun install --frozen-lockfile"
	case p.has("package-lock.json"), p.has("npm-shrinkwrap.json"):
		commands.Setup = "npm ci"
	case len(manifest.Dependencies)+len(manifest.DevDependencies) > 0:
		commands.Setup = "npm install --no-package-lock"
	}
	// npm init writes a test script that only says that there is none.
	if test := manifest.Scripts.Test; test != "" && !strings.Contains(test, "no test specified") {
		commands.Test = tool + " run test"
	}
	if manifest.Scripts.Lint != "" {
		commands.Lint = tool + " run lint"
	}
	return commands
}

func rustCommands(p Project) (commands config.Commands) {
	if p.has("Cargo.toml") {
		commands.Test = "cargo test"
	}
	return commands
}

func pythonCommands(p Project, given config.Commands) (commands config.Commands) {
	if !p.has("pyproject.toml") {
		return commands
	}
	manifest := p.Read("pyproject.toml")
	prefix := "~/venv/bin/"
	commands.Setup = "python3 -m venv ~/venv && ~/venv/bin/pip install --quiet pytest"
	usesRuff := strings.Contains(manifest, "[tool.ruff")
	if usesRuff {
		commands.Setup += " ruff"
	}
	switch {
	case p.has("uv.lock"):
		prefix, commands.Setup = "uv run ", "uv sync --locked"
	case p.has("poetry.lock"):
		prefix, commands.Setup = "poetry run ", "poetry install"
	case given.Setup != "": // it takes the place of the command that makes ~/venv
		return config.Commands{Test: "python3 -m pytest"}
	case strings.Contains(manifest, "[project]"), strings.Contains(manifest, "[build-system]"):
		commands.Setup += " --editable ."
	}
	commands.Test = prefix + "python -m pytest"
	if usesRuff {
		commands.Lint = prefix + "ruff check"
	}
	return commands
}

func rubyCommands(p Project) (commands config.Commands) {
	switch {
	case p.has("Rakefile") && p.has("Gemfile"):
		commands = config.Commands{Setup: "bundle config set --global path ~/gems && bundle install", Test: "bundle exec rake"}
	case p.has("Rakefile"):
		commands.Test = "rake"
	}
	return commands
}
