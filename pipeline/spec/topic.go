package spec

import (
	_ "embed"
	"strings"
)

// A topic is what a section is about.
type topic string

const (
	unknown  topic = ""
	criteria topic = "criteria"
	blockers topic = "blockers"
	other    topic = "other" // about the work, but not what it must achieve
	aside    topic = "aside" // not about what is to be built
)

//go:embed topics.txt
var topicsFile string

// topics maps the key of a section's name to its topic.
var topics = func() map[string]topic {
	m := map[string]topic{}
	var current topic
	for line := range strings.Lines(topicsFile) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			current = topic(strings.Trim(line, "[]"))
		default:
			for name := range strings.SplitSeq(line, ",") {
				m[key(name)] = current
			}
		}
	}
	return m
}()

// weakNames mean criteria only at the start of a title: not in "Tasks (AC 1, 2)".
var weakNames = map[string]bool{"ac": true, "acs": true, "criteria": true, "acceptance checklist": true}
