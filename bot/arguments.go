package bot

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/run"
)

// verb is the word after /build.
type verb string

const (
	build   verb = ""
	approve verb = "approve"
	replan  verb = "replan"
	status  verb = "status"
	cancel  verb = "cancel"
	resume  verb = "resume"
	skip    verb = "skip"
	fix     verb = "fix"
	help    verb = "help"
	// draft is /spec, a command of its own.
	draft verb = "/spec"
)

var verbs = []verb{approve, replan, status, cancel, resume, skip, fix, help}

// command is a line of a comment, understood.
type command struct {
	verb verb
	// text is the path for a build, the reason for a skip, and all that follows the verb where that is free text.
	text string
	task plan.ID

	autonomous, singlePR, firstWave, wait bool
	flow                                  string
	goal                                  run.Goal
	budget                                float64
	// overrule holds the reason for each judgement that is set aside.
	overrule map[run.Overrulable]string

	// err says why the line makes no sense.
	err error
}

// arity is how much of the line an option takes.
type arity int

const (
	nothing arity = iota
	oneWord
	someText
)

type option struct {
	verb  verb
	name  string
	takes arity
	set   func(cmd *command, value string) error
}

var options = []option{
	{build, "autonomous", nothing, func(c *command, _ string) error { c.autonomous = true; return nil }},
	{build, "single-pr", nothing, func(c *command, _ string) error { c.singlePR = true; return nil }},
	{build, "flow", oneWord, setFlow},
	{build, "max-turns", oneWord, setTurns},
	{build, "goal-condition", someText, func(c *command, text string) error { c.goal.Condition = text; return nil }},
	{approve, "first-wave", nothing, func(c *command, _ string) error { c.firstWave = true; return nil }},
	{approve, "wait", nothing, func(c *command, _ string) error { c.wait = true; return nil }},
	{resume, "budget", oneWord, setBudget},
	{resume, "skip-review-gate", someText, overrules(run.ReviewGate)},
}

func setFlow(c *command, name string) error {
	if c.flow = name; name == flow.Spec {
		return errors.New("the flow `spec` builds nothing, but there is `/spec`")
	}
	return nil
}

func setTurns(c *command, number string) (err error) {
	if c.goal.MaxTurns, err = strconv.Atoi(number); err != nil || c.goal.MaxTurns < 1 || c.goal.MaxTurns > run.MaxTurns {
		return fmt.Errorf("`--max-turns` takes a number from 1 to %d", run.MaxTurns)
	}
	return nil
}

// A comma could stand for a point or for thousands, so it is refused.
var dollars = regexp.MustCompile(`^\$?(\d{1,7}(?:\.\d+)?)(?:\$|usd)?$`)

func setBudget(c *command, amount string) error {
	if c.budget, _ = strconv.ParseFloat(dollars.ReplaceAllString(amount, "$1"), 64); !dollars.MatchString(amount) || c.budget == 0 {
		return errors.New("`--budget` takes the run's whole cap in dollars, such as 50 or 12.50")
	}
	return nil
}

func overrules(what run.Overrulable) func(*command, string) error {
	return func(c *command, reason string) error {
		if c.overrule == nil {
			c.overrule = map[run.Overrulable]string{}
		}
		c.overrule[what] = reason
		return nil
	}
}

const (
	dashes  = "-–—−"
	doubles = `"“”„«»`
	singles = `'‘’`
	quotes  = "`" + doubles + singles
	stops   = ".,:;!。"
)

var (
	// A word in quotes may hold spaces and dashes. Phones pair their quotes in any order.
	wordOrQuote = regexp.MustCompile(`[` + doubles + `][^` + doubles + `]*[` + doubles + `]\S*|[` + singles + `].*?[` + singles + `][` + stops + `]*(?:\s|$)|\S+`)
	inQuotes    = regexp.MustCompile(`^(?:[` + doubles + `](.*)[` + doubles + `]|[` + singles + `](.*)[` + singles + "]|`([^`]*)`)[" + stops + `]*$`)
	optionWord  = regexp.MustCompile("^`?[" + dashes + `]+\pL`)
	withEquals  = regexp.MustCompile(`((?:^|\s)[` + dashes + `]+[\pL-]+)=`)
)

// bare is a word without its capitals and the marks around it.
func bare(word string) string { return strings.Trim(strings.ToLower(word), dashes+quotes+stops+" ") }

// freeText joins words again, without the quotes around them all.
func freeText(words []string) string {
	return strings.TrimSpace(inQuotes.ReplaceAllString(strings.Join(words, " "), "$1$2$3"))
}

// interpret reads what follows /build on its line.
func interpret(arguments, below string) *command {
	words := wordOrQuote.FindAllString(withEquals.ReplaceAllString(arguments, "$1 "), -1)
	for i, word := range words {
		words[i] = strings.TrimSpace(word)
	}
	cmd := &command{}
	if len(words) > 0 && slices.Contains(verbs, verb(bare(words[0]))) {
		cmd.verb, words = verb(bare(words[0])), words[1:]
	}
	var err error
	switch cmd.verb {
	case replan, fix:
		cmd.text = strings.TrimSpace(arguments[len(strings.Fields(arguments)[0]):] + "\n" + below)
	case skip:
		err = cmd.readSkip(words)
	default:
		err = cmd.readOptions(words)
	}
	if err != nil {
		return &command{err: err}
	}
	return cmd
}

func (c *command) readSkip(words []string) error {
	if len(words) > 1 && bare(words[0]) == "task" {
		words = words[1:]
	}
	if len(words) > 1 {
		c.task, c.text = plan.ID(strings.Trim(words[0], quotes+stops)), freeText(words[1:])
	}
	if bare(c.text) == "" {
		return errors.New("`/build skip` takes a task and a reason, as in `/build skip 003 \"it needs the new API\"`")
	}
	return nil
}

// readOptions reads the options, and what is left as a build's path.
func (c *command) readOptions(words []string) (err error) {
	var rest []string
	for len(words) > 0 && err == nil {
		if word := words[0]; optionWord.MatchString(word) {
			words, err = c.readOption(bare(word), words[1:])
		} else {
			rest, words = append(rest, word), words[1:]
		}
	}
	path := strings.TrimLeft(strings.TrimRight(strings.Join(rest, " "), quotes+stops+" "), quotes)
	switch {
	case err != nil || bare(path) == "":
		return err
	case c.verb != build:
		return fmt.Errorf("`/build %s` takes no text on its line%s", c.verb, suggestion(bare(rest[0])))
	case strings.ContainsAny(path, `./\`):
	case slices.Contains(verbs, verb(bare(rest[0]))):
		return fmt.Errorf("`/build %s` takes no such options, and comes first", bare(rest[0]))
	case suggestion(bare(rest[0])) != "":
		return fmt.Errorf("there is no command `%s`%s", bare(rest[0]), suggestion(bare(rest[0])))
	}
	c.text = path
	return nil
}

// readOption returns the words that the option leaves.
func (c *command) readOption(name string, words []string) ([]string, error) {
	i := slices.IndexFunc(options, func(o option) bool { return o.name == name && o.verb == c.verb })
	if i < 0 {
		return nil, fmt.Errorf("`%s` has no option `--%s`%s", strings.TrimSpace("/build "+string(c.verb)), name, suggestion(name))
	}
	o, taken := options[i], slices.IndexFunc(words, optionWord.MatchString)
	if taken < 0 {
		taken = len(words)
	}
	value := freeText(words[:taken])
	switch {
	case o.takes == nothing:
		taken = 0
	case bare(value) == "":
		return nil, fmt.Errorf("`--%s` needs %s after it", name, map[arity]string{oneWord: "a value", someText: "some text in quotes"}[o.takes])
	case o.takes == oneWord:
		taken, value = 1, strings.Trim(strings.ToLower(words[0]), quotes+stops)
	}
	return words[taken:], o.set(c, value)
}

// suggestion ends a sentence with the verb or option that a word is a slip for, if there is one.
func suggestion(word string) string {
	for _, known := range verbs {
		if nearly(word, string(known)) {
			return fmt.Sprintf(", but there is `/build %s`", known)
		}
	}
	for _, known := range options {
		if nearly(word, known.name) || strings.HasPrefix(known.name, word+"-") {
			return fmt.Sprintf(", but there is `%s --%s`", strings.TrimSpace("/build "+string(known.verb)), known.name)
		}
	}
	return ""
}

// nearly reports whether two words differ by at most one slip: a letter added, lost or changed, or two swapped.
func nearly(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= 1 || (len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0])
}
