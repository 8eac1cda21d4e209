package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagValues says what each type of flag takes.
var flagValues = map[string]string{
	"bool":     "no value",
	"uint":     "a whole number that is not negative",
	"uint16":   "a whole number from 0 to 65535",
	"float64":  "a number",
	"duration": "a duration with its unit, like 90s or 5m",
}

// explainFlag replaces the library's words for a bad value, which name Go's parsers.
func explainFlag(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return err
	}
	flag := invalid.GetFlag()
	if takes, known := flagValues[flag.Value.Type()]; known {
		return fmt.Errorf("--%s takes %s, not %q", flag.Name, takes, invalid.GetValue())
	}
	return err
}

// offer has a shell complete a flag with its choices, and not with the names of files.
func offer[Word ~string](cmd *cobra.Command, flag string, words ...Word) {
	var choices []cobra.Completion
	for _, word := range words {
		choices = append(choices, string(word))
	}
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
}
