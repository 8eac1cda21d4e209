package gate_test

import (
	"testing"

	"wavestack/pipeline/checkout/checkouttest"
	"wavestack/pipeline/gate"
)

func TestAMarkerThatMovesToANewFileIsNoStub(t *testing.T) {
	p := checkouttest.New(t, `echo '// TODO: speed up' >old.go; echo '// TODO: elsewhere' >other.go`)
	moved := p.Commit(`mv old.go new.go; echo '// TODO: elsewhere' >>new.go`)
	stubs, err := gate.Stubs(t.Context(), p.Git, p.Published, moved, []string{"new.go"})
	if err != nil || len(stubs) != 1 || stubs[0].Line != 2 {
		t.Errorf("got %v, %v; want only the second line", stubs, err)
	}
}
