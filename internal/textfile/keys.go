package textfile

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// keysOf returns the type of the value under each of a struct's keys.
func keysOf(t reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if field.IsExported() && !field.Anonymous && name != "-" {
			keys[cmp.Or(name, strings.ToLower(field.Name))] = field.Type
		}
	}
	return keys
}

// typeUnder returns the type of a map's or a struct's value for a key, or nil.
func typeUnder(t reflect.Type, key string) reflect.Type {
	if t.Kind() == reflect.Map {
		return t.Elem()
	}
	return keysOf(t)[key]
}

// unknownKey names the struct's nearest key or, if none is near, all of them.
func unknownKey(key *yaml.Node, t reflect.Type) error {
	known := slices.Sorted(maps.Keys(keysOf(t)))
	advice := "the keys here are " + strings.Join(known, ", ")
	if meant := nearest(key.Value, known); meant != "" {
		advice = fmt.Sprintf("did you mean %q?", meant)
	}
	return fmt.Errorf("line %d: unknown key %q: %s", key.Line, key.Value, advice)
}

// nearest returns the word that a slip or a short form stands for, or nothing.
func nearest(written string, words []string) (meant string) {
	const longest = 64 // beyond any key, and the work grows with the length
	written = strings.ToLower(written[:min(len(written), longest)])
	fewest := longest
	for _, word := range words {
		lower := strings.ToLower(word)
		n, shorter := edits(written, lower), min(len(written), len(lower))
		overlap := shorter >= 3 && (strings.Contains(lower, written) || strings.Contains(written, lower))
		if n < fewest && (overlap || n <= (shorter+1)/2) {
			meant, fewest = word, n
		}
	}
	return meant
}

// edits counts the bytes to add, drop or change, to turn one word into another.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
