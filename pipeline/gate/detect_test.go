package gate_test

import (
	"maps"
	"slices"
	"testing"

	"wavestack/config"
	"wavestack/pipeline/gate"
)

type files = map[string]string

func detect(given config.Commands, project files) config.Commands {
	return gate.Detect(given, gate.Project{Names: slices.Collect(maps.Keys(project)), Read: func(name string) string { return project[name] }})
}

const (
	scripts = `{"scripts": {"test": "jest", "lint": "eslint ."}}`
	venv    = "python3 -m venv ~/venv && ~/venv/bin/pip install --quiet pytest"
)

func TestEachKindOfProjectGetsItsCommands(t *testing.T) {
	for _, c := range []struct {
		project           files
		setup, test, lint string
	}{
		{files{"README.md": ""}, "", "", ""},
		{files{"go.mod": ""}, "", "go test ./...", "go vet ./..."},
		{files{"go.mod": "", "go.sum": ""}, "go mod download", "go test ./...", "go vet ./..."},
		{files{"go.mod": "", "go.sum": "", "vendor": ""}, "", "go test ./...", "go vet ./..."},
		{files{"go.mod": "", "Makefile": ".PHONY: lint\nlint:\n"}, "", "go test ./...", "make lint"},
		{files{"go.mod": "", "Makefile": ".PHONY: test\ntest:\n"}, "", "make test", ""},
		{files{"go.mod": "", "package.json": scripts, "yarn.lock": ""}, "", "go test ./...", "go vet ./..."},
		{files{"package.json": scripts}, "", "npm run test", "npm run lint"},
		{files{"package.json": "\ufeff" + scripts + "\r\n"}, "", "npm run test", "npm run lint"},
		{files{"package.json": scripts, "package-lock.json": ""}, "npm ci", "npm run test", "npm run lint"},
		{files{"package.json": scripts, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "pnpm run test", "pnpm run lint"},
		{files{"package.json": scripts, "yarn.lock": ""}, "yarn install --frozen-lockfile", "yarn run test", "yarn run lint"},
		{files{"package.json": scripts, "bun.lock": ""}, "bun install --frozen-lockfile", "bun run test", "bun run lint"},
		{files{"package.json": scripts, "package-lock.json": "", "Makefile": ".PHONY: test\ntest:\n"}, "npm ci", "make test", ""},
		{
			files{"package.json": `{"scripts": {"test": "jest"}, "devDependencies": {"jest": "1", "//": ["a note"]}}`},
			"npm install --no-package-lock", "npm run test", "",
		},
		{files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`}, "", "", ""},
		{files{"package.json": "{"}, "", "", ""},
		{files{"Cargo.toml": ""}, "", "cargo test", ""},
		{files{"pyproject.toml": ""}, venv, "~/venv/bin/python -m pytest", ""},
		{files{"pyproject.toml": "[project]\r\n[tool.ruff.lint]\r\n"}, venv + " ruff --editable .", "~/venv/bin/python -m pytest", "~/venv/bin/ruff check"},
		{files{"pyproject.toml": "[tool.ruff]", "uv.lock": ""}, "uv sync --locked", "uv run python -m pytest", "uv run ruff check"},
		{files{"pyproject.toml": "", "poetry.lock": ""}, "poetry install", "poetry run python -m pytest", ""},
		{files{"Rakefile": ""}, "", "rake", ""},
		{files{"Rakefile": "", "Gemfile": ""}, "bundle config set --global path ~/gems && bundle install", "bundle exec rake", ""},
	} {
		if got, want := detect(config.Commands{}, c.project), (config.Commands{Setup: c.setup, Test: c.test, Lint: c.lint}); got != want {
			t.Errorf("%q gave %+v, want %+v", c.project, got, want)
		}
	}
}

func TestOnlyARuleInAMakefileCounts(t *testing.T) {
	for want, makefiles := range map[string][]string{
		"make verify --eval='.PHONY: verify test'": {"test:\nverify: test\n.PHONY: verify\n"},
		"make verify": {"test:\nverify: test\n.PHONY: verify\r\n.PHONY : all test\n"},
		"make test --eval='.PHONY: test'": {
			"test:", "test: build ## Run\n\tgo test\n", "all:\r\n\r\ntest:\r\n\tgo test\r\n", "test :\n", "test::\n", "check\ttest: a\n", "test: ; true\n",
			"test $(OTHERS): a\n", "$(BIN) test: a\n", "\ufefftest:\n", "# caf\xe9\ntest:\n",
		},
		"": {
			".PHONY: test\n", "test := 1\n", "test ::= 1\n", "test = a:b\n", "# test:\n", "all:\n\ttest: x\n", "unit-test:\n", "all: test\n",
			"$(info a test : b)\n", "define test\n: a\nendef\n",
		},
	} {
		for _, makefile := range makefiles {
			if got := detect(config.Commands{}, files{"Makefile": makefile}).Test; got != want {
				t.Errorf("%q gave %q, want %q", makefile, got, want)
			}
		}
	}
	if got := detect(config.Commands{}, files{"GNUmakefile": ".PHONY: test\ntest:", "Makefile": "verify:"}).Test; got != "make test" {
		t.Errorf("make reads GNUmakefile first, but got %q", got)
	}
}

func TestTheSettingsComeFirst(t *testing.T) {
	for _, c := range []struct {
		project     files
		given, want config.Commands
	}{
		{files{"Makefile": ".PHONY: test lint\ntest:\nlint:"}, config.Commands{Test: "t"}, config.Commands{Test: "t", Lint: "make lint"}},
		{files{"go.mod": ""}, config.Commands{Lint: "l"}, config.Commands{Test: "go test ./...", Lint: "l"}},
		{files{"package.json": scripts, "package-lock.json": ""}, config.Commands{Test: "t"}, config.Commands{Setup: "npm ci", Test: "t"}},
		// Another set-up command makes no ~/venv.
		{files{"pyproject.toml": "[tool.ruff]"}, config.Commands{Setup: "s"}, config.Commands{Setup: "s", Test: "python3 -m pytest"}},
	} {
		if got := detect(c.given, c.project); got != c.want {
			t.Errorf("%+v with %q gave %+v, want %+v", c.given, c.project, got, c.want)
		}
	}
}
