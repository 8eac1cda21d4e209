package tamper

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// manifests hold the gates' settings beside others, such as lists of dependencies. Each function returns the former by name.
var manifests = map[string]func(text string) map[string]setting{
	"package.json":    packageSettings,
	"pyproject.toml":  sections,
	"setup.cfg":       sections,
	"Cargo.toml":      sections,
	"pom.xml":         mavenSettings,
	"vite.config.js":  viteSettings,
	"vite.config.mjs": viteSettings,
	"vite.config.cjs": viteSettings,
	"vite.config.ts":  viteSettings,
	"vite.config.mts": viteSettings,
	"vite.config.cts": viteSettings,
}

var packageTools = []string{"jest", "mocha", "ava", "nyc", "c8", "eslintConfig", "eslintIgnore", "prettier", "xo", "standard"}

func packageSettings(text string) map[string]setting {
	var manifest, scripts map[string]json.RawMessage
	// A manifest that cannot be read has lost all of its settings.
	_ = json.Unmarshal([]byte(strings.TrimPrefix(text, "\ufeff")), &manifest)
	_ = json.Unmarshal(manifest["scripts"], &scripts)
	settings := map[string]setting{}
	add := func(prefix, key string, value json.RawMessage) {
		at := max(0, strings.Index(text, `"`+key+`":`))
		settings[prefix+key] = setting{1 + strings.Count(text[:at], "\n"), strings.Join(strings.Fields(string(value)), "")}
	}
	for name, script := range scripts {
		add("scripts.", name, script)
	}
	for _, tool := range packageTools {
		add("", tool, manifest[tool])
	}
	return settings
}

var (
	sectionHead = regexp.MustCompile(`^\s*\[+\s*([\w.:"' -]+?)\s*\]+\s*(#.*)?$`)
	toolSection = regexp.MustCompile(`^(tool[.:])?(pytest|ruff|mypy|pyright|ty|coverage|black|isort|flake8|pylint|tox|poe)\b|^tool\.(pdm|hatch)\b.*\.scripts$|^(workspace\.)?lints\b`)
	layout      = strings.NewReplacer(" ", "", "\t", "", ",", "", "'", `"`)
)

// sections reads TOML and INI alike.
func sections(text string) map[string]setting {
	settings, name := map[string]setting{}, ""
	for _, line := range meaningful(text) {
		if match := sectionHead.FindStringSubmatch(line.value); match != nil {
			name = match[1]
			continue
		}
		// Under [tool], a dotted key names the tool.
		if toolSection.MatchString(name) || name == "tool" && toolSection.MatchString(line.value) {
			section, seen := settings[name]
			if !seen {
				section.line = line.line
			}
			section.value += layout.Replace(line.value)
			settings[name] = section
		}
	}
	return settings
}

// viteSettings reads the object under the key test, which is Vitest's.
func viteSettings(text string) map[string]setting {
	var tokens []string
	var numbers []int
	for _, line := range lex("vite.config.js", text) {
		tokens = append(tokens, line.tokens...)
		numbers = append(numbers, slices.Repeat([]int{line.number}, len(line.tokens))...)
	}
	var test setting
	for i := 2; i < len(tokens); i++ {
		if strings.Trim(tokens[i-2], `"`) != "test" || tokens[i-1] != ":" || tokens[i] != "{" {
			continue
		}
		if _, end := enclosed(tokens, i); end >= 0 {
			test = setting{numbers[i], test.value + join(tokens[i:end+1])}
		}
	}
	return map[string]setting{"test": test}
}

var (
	// mavenSetting matches comments too, to pass over what is in them.
	mavenSetting = regexp.MustCompile(`(?s)<!--.*?-->|<(skipTests|skipITs|testFailureIgnore|maven\.test\.[\w.]+)>[^<]*` +
		`|<artifactId>(maven-(?:surefire|failsafe)-plugin)<.*?</plugin>`)
	mavenNoise = regexp.MustCompile(`(?s)<!--.*?-->|<version>[^<]*</version>|\s`)
)

func mavenSettings(text string) map[string]setting {
	settings := map[string]setting{}
	for _, match := range mavenSetting.FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[2]; name != "" {
			before, _, _ := strings.Cut(text, match[0])
			settings[name] = setting{1 + strings.Count(before, "\n"), settings[name].value + mavenNoise.ReplaceAllString(match[0], "")}
		}
	}
	return settings
}
