package flow

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/config"
	"wavestack/internal/textfile"
	"wavestack/pipeline/plan"
)

// Access says whether a role may change files.
type Access string

// The kinds of access.
const (
	ReadOnly Access = "read-only"
	Writes   Access = "writing"
)

// Role is a kind of agent: a Markdown file, whose front matter holds all but the prompt.
type Role struct {
	// Title is the role's name in reports, and Description tells the planner what it is for.
	Title       string      `json:"title" yaml:"title"`
	Description string      `json:"description,omitempty" yaml:"description"`
	Tier        config.Tier `json:"tier" yaml:"tier"`
	Access      Access      `json:"access" yaml:"access"`
	// Agent is one of the server's agents. The default is the server's own.
	Agent  string `json:"agent,omitempty" yaml:"agent"`
	Prompt string `json:"prompt" yaml:"-"`
}

// Roles holds a repository's own roles. The built-in ones stand behind them.
type Roles map[plan.Role]Role

// Get returns the role with that name.
func (own Roles) Get(name plan.Role) (Role, bool) {
	role, found := own[name]
	if !found {
		role, found = builtinRoles()[name]
	}
	return role, found
}

// Names lists all the roles.
func (own Roles) Names() []plan.Role { return sortedKeys(own, builtinRoles()) }

const maxPrompt = 32 << 10

// The opening line is left in the match, where it keeps the line numbers right and YAML takes it for the start of a document.
var frontMatter = regexp.MustCompile(`(?s)\A(\s*---[ \t]*\n(?:.*?\n)??)---[ \t]*(?:\n|\z)`)

// readRole reads a role file over the role that it replaces, so that a file can change the prompt alone, or only the tier.
func readRole(name plan.Role, text string, role Role) (Role, error) {
	if found := frontMatter.FindStringSubmatch(text); found != nil {
		if err := textfile.DecodeYAML(found[1], &role); err != nil {
			return role, err
		}
		text = text[len(found[0]):]
	} else if strings.HasPrefix(strings.TrimSpace(text), "---") {
		return role, errors.New("line 1: the front matter has no closing ---")
	}
	words := strings.ReplaceAll(string(name), "-", " ")
	role.Title = cmp.Or(role.Title, strings.ToUpper(words[:1])+words[1:])
	role.Tier, role.Access = cmp.Or(role.Tier, config.Execution), cmp.Or(role.Access, ReadOnly)
	switch role.Prompt = cmp.Or(strings.TrimSpace(text), role.Prompt); {
	case role.Prompt == "":
		return role, errors.New("the role has no prompt: write it below the front matter")
	case len(role.Prompt) > maxPrompt:
		return role, fmt.Errorf("the prompt is larger than %d KiB", maxPrompt>>10)
	case role.Access != ReadOnly && role.Access != Writes:
		return role, fmt.Errorf("access is %q: use %s or %s", role.Access, ReadOnly, Writes)
	}
	return role, checkTier(role.Tier)
}

func checkTier(tier config.Tier) error {
	if !slices.Contains(config.Tiers, tier) {
		return fmt.Errorf("tier is %q: use %s", tier, oneOf(config.Tiers))
	}
	return nil
}

func oneOf[Word ~string](words []Word) string {
	var first []string
	for _, word := range words[:len(words)-1] {
		first = append(first, string(word))
	}
	return strings.Join(first, ", ") + " or " + string(words[len(words)-1])
}
