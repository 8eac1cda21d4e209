package proof_test

import (
	"testing"

	"wavestack/pipeline/proof"
)

func stubs(file, text string) int {
	return len(proof.StubMarkers(file, []byte("// FIXME: old\n"), []byte("first\n"+text+"\n")))
}

func TestANewMarkerOfUnfinishedWorkIsAStub(t *testing.T) {
	for file, lines := range map[string][]string{
		"a.go": {
			"// TODO: handle errors", `panic("not implemented")`, `panic("todo")`, `panic("TODO: the rest")`, `return errors.New("TODO")`,
			`return nil, fmt.Errorf("not implemented yet")`, `return status.Error(codes.Unimplemented, "not implemented: Get")`,
			`return c.JSON(501, "Not Implemented") // TODO`,
		},
		"a.py":      {"raise NotImplementedError", `raise Exception("todo")`, "TODO: handle errors", "TODO(ann): implement", `return "TODO: the rest"`},
		"a.ts":      {"throw new Error('Not Implemented');", "throw new Error('TODO');"},
		"a.rs":      {"todo!()", "unimplemented!()"},
		"a.kt":      {"TODO()", `fun get() = TODO("later")`, "fun get() { TODO() }"},
		"a.md":      {"TODO", "TBD."},
		"a_test.go": {"// TODO: names with spaces", `t.Skip("not implemented")`, `t.Skip("TODO")`},
	} {
		for _, line := range lines {
			if stubs(file, line) != 1 {
				t.Errorf("%s: %s is taken for finished", file, line)
			}
		}
	}
}

func TestAMarkersWordInFinishedWorkIsNoStub(t *testing.T) {
	for file, lines := range map[string][]string{
		"a.go": {
			"// FIXME: old", "ctx := context.TODO()", `add("todo list")`, `return fmt.Errorf("todo: %w", err)`, `panic("todo: no store")`,
			`return "TODO"`, `return c.JSON(501, "Not Implemented")`, `return c.JSON(http.StatusNotImplemented, "not implemented")`,
			`return fmt.Errorf("unimplemented opcode %d", op)`,
		},
		"a.ts": {
			"return { id, title, status: 'todo' };", "return { status: 'TODO' };", "throw new NotFoundError('todo');",
			"TODO,", "TODO", "TODO: 'todo',", "TODO: 'todo'", "TODO: new Set(),", "TODO: number;",
		},
		"a.py":            {`return Task(status="todo")`, `TODO: str = "todo"`},
		"a.java":          {`TODO("To do"),`, `TODO("To do");`},
		"a.sh":            {"TODO_FILE=x", `echo "TODO: $item"`},
		"a.rs":            {"mod tests {\nfn get() { unimplemented!() }"},
		"a_test.go":       {`func (fake) Get() { panic("not implemented") }`},
		"tests/test_a.py": {"raise NotImplementedError"},
	} {
		for _, line := range lines {
			if stubs(file, line) != 0 {
				t.Errorf("%s: %s is taken for a stub", file, line)
			}
		}
	}
}
