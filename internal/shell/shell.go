// Package shell reads the scripts that a repository gives as its commands.
package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func parse(script string) (*syntax.File, error) {
	return syntax.NewParser().Parse(strings.NewReader(script), "")
}

// Strict makes a script stop at a failed "! a" or "a && b", which the shell's -e lets pass on all lines but the last.
// "a && exit 1", and "a && b" in a loop or a branch, are how people write an if, and stay so.
// A script that does not parse is left for the shell to complain of.
func Strict(script string) string {
	file, err := parse(script)
	if err != nil || len(file.Stmts) == 0 {
		return script
	}
	var lax []*syntax.Stmt
	exempt := map[*syntax.Stmt]bool{file.Stmts[len(file.Stmts)-1]: true}
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd: // only the whole of it has a status that counts
			exempt[node.X], exempt[node.Y] = true, true
		case *syntax.Stmt:
			if !exempt[node] && !node.Background && endsNegated(node) {
				lax = append(lax, node)
			}
		}
	}
	for _, stmt := range file.Stmts {
		if !exempt[stmt] && !stmt.Background && !endsNegated(stmt) && isChain(stmt) && !exits(stmt) {
			lax = append(lax, stmt)
		}
	}
	if len(lax) == 0 {
		return script
	}
	guard, _ := parse("(exit $?)") // it fails in a way that -e sees, and keeps the status for a condition
	for _, stmt := range lax {
		*stmt = syntax.Stmt{Position: stmt.Position, Cmd: &syntax.Block{Stmts: slices.Concat([]*syntax.Stmt{new(*stmt)}, guard.Stmts)}}
	}
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, file) // a builder takes all
	return text.String()
}

func endsNegated(stmt *syntax.Stmt) bool {
	list, joined := stmt.Cmd.(*syntax.BinaryCmd)
	return stmt.Negated || (joined && endsNegated(list.Y))
}

func isChain(stmt *syntax.Stmt) bool {
	list, joined := stmt.Cmd.(*syntax.BinaryCmd)
	return joined && (list.Op == syntax.AndStmt || isChain(list.X))
}

func exits(stmt *syntax.Stmt) bool {
	for node := range syntax.Preorder(stmt) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 && call.Args[0].Lit() == "exit" {
			return true
		}
	}
	return false
}

// FirstCommand returns as many lines as a shell would read before it ran any.
func FirstCommand(lines string) string {
	end := 0
	for stmts, err := range syntax.NewParser().InteractiveSeq(strings.NewReader(lines)) {
		if err != nil {
			return lines
		}
		for _, stmt := range stmts {
			for node := range syntax.Preorder(stmt) { // a here-document may end after its statement
				end = max(end, int(node.End().Offset()))
			}
		}
		break
	}
	rest, _, _ := strings.Cut(lines[end:], "\n")
	return lines[:end] + rest + "\n"
}
