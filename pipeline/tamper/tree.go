package tamper

import (
	"regexp"
	"slices"
	"strings"
)

// node is a statement: a line, the lines below it that are indented further or close it, and its decorators.
type node struct {
	line
	decorators, children []*node
	// head is the line's tokens, body those of the rest, and all those of both.
	head, body, all string
	test            bool
}

var (
	importLine = regexp.MustCompile(`^(import\b|from \S+ import\b|(pub )?use [\w:{]|using [\w.]+;|package \w|#include|require(_relative)?[ (]["']|['"]use strict)`)
	required   = regexp.MustCompile(`^(const|let|var) [^=]*= require "[^"]*"( \. \w+| \( \))*$`)
	decorator  = regexp.MustCompile(`^(@[\w.]+(\(.*|\s*(#.*|//.*)?)$|#\[|\[[A-Z]\w+(\(.*\))?\]$)`)
)

// parse returns a file's top statements. Imports are left out, as they follow from the rest.
func parse(file, text string) []*node {
	nodes, _ := nest(lex(file, text), -1)
	return nodes
}

// nest takes the lines that are indented further than their parent.
func nest(lines []line, parent int) (nodes []*node, rest []line) {
	var decorators []*node
	for len(lines) > 0 && lines[0].indent > parent {
		n := &node{line: lines[0]}
		n.children, lines = nest(lines[1:], n.indent)
		for len(lines) > 0 && lines[0].indent == n.indent && n.goesOnWith(lines[0]) {
			more := &node{line: lines[0]}
			more.children, lines = nest(lines[1:], n.indent)
			n.children = append(n.children, more.sum())
		}
		if len(lines) > 0 && lines[0].indent > parent && decorator.MatchString(n.source) {
			decorators = append(decorators, n.sum())
			continue
		}
		n.decorators, decorators = decorators, nil
		if n.sum(); !importLine.MatchString(n.source) && !required.MatchString(n.all) {
			nodes = append(nodes, n)
		}
	}
	return nodes, lines
}

// goesOnWith reports whether a line at the same depth closes the statement, or is its brace on a line of its own.
func (n *node) goesOnWith(next line) bool {
	// A word such as end may also be a variable's name.
	assigns := len(next.tokens[0]) > 1 && slices.Contains(next.tokens, "=")
	return isCloser(next.tokens[0]) && !assigns ||
		len(n.children) == 0 && slices.Equal(next.tokens, []string{"{"}) && !strings.ContainsAny(n.tokens[len(n.tokens)-1], ",;}")
}

func (n *node) sum() *node {
	n.head, n.body, n.all = join(n.tokens), join(flatten(n.children)), join(n.allTokens())
	n.test = n.isTest()
	return n
}

func (n *node) allTokens() []string { return flatten([]*node{n}) }

func flatten(nodes []*node) (tokens []string) {
	for _, n := range nodes {
		tokens = append(tokens, flatten(n.decorators)...)
		tokens = append(tokens, n.tokens...)
		tokens = append(tokens, flatten(n.children)...)
	}
	return tokens
}

// find returns the first of the node and its parts whose line matches. It does not look into those that are opaque.
func (n *node) find(pattern *regexp.Regexp, opaque func(*node) bool) *node {
	if opaque != nil && opaque(n) {
		return nil
	}
	if n.matches(pattern) {
		return n
	}
	for _, part := range slices.Concat(n.decorators, n.children) {
		if found := part.find(pattern, opaque); found != nil {
			return found
		}
	}
	return nil
}

// matches tries the pattern on the shape of the line.
func (n *node) matches(pattern *regexp.Regexp) bool { return pattern.MatchString(shape(n.tokens)) }

// shape gives the tokens with a space between them and with strings emptied.
func shape(tokens []string) string {
	tokens = slices.Clone(tokens)
	for i, token := range tokens {
		if len(token) > 1 && (token[0] == '"' || token[0] == '`') {
			tokens[i] = `""`
		}
	}
	return strings.Join(tokens, " ")
}

func (n *node) contains(pattern *regexp.Regexp) bool { return n.find(pattern, nil) != nil }
