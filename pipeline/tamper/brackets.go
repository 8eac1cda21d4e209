package tamper

import "slices"

func isCloser(token string) bool {
	return slices.Contains([]string{")", "]", "}", "end", "fi", "done", "esac"}, token)
}

// enclosed returns the places of the tokens that are directly inside the bracket at open, and that of its partner, or -1.
func enclosed(tokens []string, open int) (inside []int, end int) {
	depth := 0
	for i := open + 1; i < len(tokens); i++ {
		switch tokens[i] {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			if depth--; depth < 0 {
				return inside, i
			}
		default:
			if depth == 0 {
				inside = append(inside, i)
			}
		}
	}
	return nil, -1
}

// binding is how tightly an operator binds. Comparisons are left out, as their tokens are also those of = and =>.
var binding = map[string]int{"or": 1, "|": 1, "and": 2, "&": 2, "not": 3, "+": 4, "-": 4, "*": 5, "/": 5, "%": 5}

// neededBrackets marks the round brackets that no formatter adds or removes: those of
// a call without arguments, and those that keep an operator from one that binds tighter.
func neededBrackets(tokens []string) map[int]bool {
	needed := map[int]bool{}
	for open, token := range tokens {
		if token != "(" || open == 0 {
			continue
		}
		inside, end := enclosed(tokens, open)
		if end < 0 {
			continue
		}
		beside := binding[tokens[open-1]]
		if end+1 < len(tokens) {
			beside = max(beside, binding[tokens[end+1]])
		}
		looser := func(i int) bool { return binding[tokens[i]] > 0 && binding[tokens[i]] < beside }
		if end == open+1 || tokens[open-1] == "!" || slices.ContainsFunc(inside, looser) {
			needed[open], needed[end] = true, true
		}
	}
	return needed
}
