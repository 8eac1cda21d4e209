package rules

import (
	"errors"
	"strings"

	"wavestack/internal/markdown"
	"wavestack/internal/textfile"
)

type baseline struct {
	Status string `yaml:"status"`
	Reason string `yaml:"reason"`
	Rules  []struct {
		Name    string `yaml:"name"`
		Command string `yaml:"command"`
	} `yaml:"rules"`
}

// decode fills into from a YAML document, and names the file in an error of one line.
func decode[T any](file document, into *T) error {
	if file.fault != nil {
		return file.fault
	}
	if err := textfile.DecodeYAML(file.text, into); err != nil {
		return errors.New(file.path + " is malformed: " + strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return nil
}

func (r *Rules) readBaseline() ([]Command, []Result) {
	file := r.baseline
	if file.path == "" {
		return nil, nil
	}
	var b baseline
	if err := decode(file, &b); err != nil {
		return nil, Baseline.says(Block, "%s.", err)
	}
	switch status := plain(b.Status); {
	case status == "exempt" && saysSomething(b.Reason):
		return nil, Baseline.says(Pass, "The project is exempt: \"%s\"", markdown.Flatten(b.Reason))
	case status == "exempt":
		return nil, Baseline.says(Block, "%s claims an exemption, and gives no reason for it.", file.path)
	case status != "ratified":
		return nil, Baseline.says(Block, "%s is not ratified: its status is %q. Set it to ratified, or to exempt with a reason.", file.path, b.Status)
	}
	var commands []Command
	for i, rule := range b.Rules {
		if strings.TrimSpace(rule.Command) == "" {
			return nil, Baseline.says(Block, "%s is malformed: rule %d has no command, so its result is unknown.", file.path, i+1)
		}
		commands = append(commands, Command{Check: Baseline, Name: rule.Name, Run: strings.TrimSpace(rule.Command)})
	}
	return commands, Baseline.says(Pass, "%s is ratified.", file.path)
}
