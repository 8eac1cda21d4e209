package main

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestCompletionKnowsEveryBuiltInFlow(t *testing.T) {
	files, err := os.ReadDir("../../pipeline/flow/builtin/flows")
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	if err != nil || !slices.Equal(builtinFlows, names) {
		t.Errorf("it offers %v, want %v: %v", builtinFlows, names, err)
	}
}
