package rules

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Weight says how much work it is to extend a shipped issue.
type Weight string

// The weights.
const (
	Light  Weight = "light"
	Medium Weight = "medium"
	Heavy  Weight = "heavy"
)

var (
	link = regexp.MustCompile(`\w+://\S+|\S+@\S+\.\w+`)
	// word stops at other scripts than Latin, which may not set a path off with spaces, unless they follow a slash.
	word = regexp.MustCompile(`(?:[\p{Latin}\d_.+@\[\]-]+[/\\])+[\pL\d_+\[\]-]*(?:\.\w+)+|[\p{Latin}\d_./\\+-]+`)
	// fileName wants a folder or a known ending, since user.name has the shape of a file too.
	fileName = regexp.MustCompile(`/.+\.[a-z][a-z\d]{0,9}$|/\.[a-z]{3,}$|^(.*[\pL_\]]{2}\d*|\w)\.(` + endings + `)$` +
		`|(^|/)(Makefile|Dockerfile|Gemfile|Rakefile)$|^\.(env(\.\w+)?|git[a-z]+|htaccess|[a-z]+(rc|ignore|config))$`)
	notAFile = regexp.MustCompile(`(?i)^(e\.g|i\.e|[ap]\.m|(node|next|vue|react|nuxt|express)\.js|(res|resp|response|req|request)\.(json|html)|[\w.-]+\.(com|org|net|io|dev))$`)

	upheaval = regexp.MustCompile(`(?i)\b(re-?design\w*|re-?architect\w*|migrat(e|es|ed|ing|ions?)|rewrit\w+ (it |everything )?from scratch` +
		`|(replac|swap|switch)\w* [^.\n]*\bframework|framework\b[^.\n]* replac\w+` +
		`|(replac|swap|switch)\w* (out |from )?(` + frameworks + `)(\.js)? (with|for|to|by))\b`)
)

// endings leaves out those that more often name a member, as in console.log and process.env.
const endings = `[cm]?[jt]sx?|vue|svelte|astro|html?|css|s[ac]ss|less|svg|png|jpe?g|gif|ico|webp|` +
	`go|mod|rs|pyi?|ipynb|rb|erb|php|java|kts?|scala|groovy|gradle|clj[sc]?|cs|csproj|fs|razor|cshtml|swift|dart|` +
	`[ch](pp|xx)?|cc|mm?|zig|nim|exs?|heex|erl|hs|mli?|elm|lua|p[lm]|jl|sol|(ba|z)?sh|ps1|bat|mk|cmake|nix|tf|hcl|` +
	`sql|prisma|proto|graphql|gql|json[c5l]?|ya?ml|toml|xml|plist|ini|cfg|conf|properties|lock|[ct]sv|` +
	`mdx?|rst|adoc|txt|tex|po|tmpl|tpl|hbs|ejs|j2|twig`

const frameworks = `react|vue|angular|svelte|next|jquery|express|django|flask|fastapi|rails|spring|laravel|gin|echo|bootstrap|tailwind`

// Triage weighs the problem of an extension by rule, and says why.
func Triage(problem string) (Weight, string) {
	var files []string
	// A path is taken out first, since one under db/migrations is no talk of a migration.
	prose := word.ReplaceAllStringFunc(link.ReplaceAllString(problem, " "), func(text string) string {
		file := path.Clean(strings.TrimRight(strings.ReplaceAll(text, `\`, "/"), "."))
		if !fileName.MatchString(file) || notAFile.MatchString(file) {
			return text
		}
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
		return "file"
	})
	switch talk := upheaval.FindString(prose); {
	case talk != "":
		return Heavy, fmt.Sprintf("The problem says %q.", talk)
	case len(files) == 0:
		return Medium, "The problem names no file."
	case len(files) > 3:
		return Medium, fmt.Sprintf("The problem names %d files.", len(files))
	}
	return Light, "The problem names only " + strings.Join(files, ", ") + "."
}
