package textfile

import (
	"fmt"

	"gopkg.in/yaml.v3"
)

// Within these limits, the time and memory that YAML takes grow in step with its size.
const (
	maxYAML  = 8 << 20
	maxDepth = 64
	// The decoder compares each key of a mapping with every other.
	maxKeys = 256
	// maxAliased bounds what all aliases stand for, where a value counts as its bytes and valueWeight more.
	maxAliased  = 4 << 20
	valueWeight = 16
)

// scale weighs a document without expanding its aliases.
type scale struct {
	anchors map[*yaml.Node]int
	aliased int
}

func checkLimits(root *yaml.Node) error {
	_, err := (&scale{anchors: map[*yaml.Node]int{}}).weigh(root, 0)
	return err
}

func (s *scale) weigh(node *yaml.Node, depth int) (int, error) {
	if node.Kind == yaml.AliasNode {
		weight, complete := s.anchors[node.Alias]
		if !complete {
			return 0, fmt.Errorf("line %d: an alias stands for a value that holds it", node.Line)
		}
		if s.aliased += weight; s.aliased > maxAliased {
			return 0, fmt.Errorf("line %d: the aliases stand for more than %d MiB", node.Line, maxAliased>>20)
		}
		return weight, nil
	}
	if depth > maxDepth {
		return 0, fmt.Errorf("line %d: values nest more than %d deep", node.Line, maxDepth)
	}
	if node.Kind == yaml.MappingNode {
		if err := checkKeys(node); err != nil {
			return 0, err
		}
	}
	total := valueWeight + len(node.Value)
	for _, child := range node.Content {
		weight, err := s.weigh(child, depth+1)
		if err != nil {
			return 0, err
		}
		total += weight
	}
	if node.Anchor != "" {
		s.anchors[node] = total
	}
	return total, nil
}

// checkKeys stops at the first repeated key, where the decoder would report each pair.
func checkKeys(mapping *yaml.Node) error {
	if len(mapping.Content)/2 > maxKeys {
		return fmt.Errorf("line %d: more than %d keys stand side by side", mapping.Line, maxKeys)
	}
	lines := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		if key.Kind != yaml.ScalarNode { // beside a merge key, the decoder would panic
			return fmt.Errorf("line %d: a key must be plain text: quote one that starts with [, { or *", key.Line)
		}
		if first, repeated := lines[key.Value]; repeated {
			return fmt.Errorf("line %d: mapping key %q already defined at line %d", key.Line, key.Value, first)
		}
		lines[key.Value] = key.Line
	}
	return nil
}
