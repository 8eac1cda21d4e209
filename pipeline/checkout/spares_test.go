package checkout_test

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"wavestack/pipeline/checkout"
	"wavestack/pipeline/checkout/checkouttest"
)

// withSpare returns a project that has one spare, and the spare's folder.
func withSpare(t *testing.T, script string) (*checkouttest.Project, string) {
	t.Helper()
	t.Parallel()
	p := checkouttest.New(t, script)
	p.Spares = checkout.NewSpares()
	ctx, stop := context.WithCancel(t.Context())
	var keeping sync.WaitGroup
	keeping.Go(func() { p.Spares.Keep(ctx) })
	defer keeping.Wait()
	defer stop()
	used, err := p.Open(ctx, p.Published)
	must(t, err)
	do(t, used, "touch left-behind")
	used.Remove()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); { // the spare is ready before the used clone goes
		left, err := filepath.Glob(filepath.Join(p.Sandbox.Dir, "box-*", "repo", "left-behind"))
		must(t, err)
		if now := boxes(t, p); len(now) == 1 && len(left) == 0 {
			return p, now[0]
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("no spare took the used clone's place: %v", boxes(t, p))
	return nil, ""
}

func boxes(t *testing.T, p *checkouttest.Project) []string {
	t.Helper()
	found, err := filepath.Glob(filepath.Join(p.Sandbox.Dir, "box-*"))
	must(t, err)
	return found
}

func TestASpareBecomesTheCloneOfAnotherCommit(t *testing.T) {
	p, spare := withSpare(t, files)
	commit := p.Commit("echo new >a; rm -r b src; echo file >src; chmod +x src")
	clone := p.Clone(commit)
	do(t, clone, `test "$(ls | xargs) $(cat a) $(git rev-parse HEAD) $(git status --porcelain)" = "a src new `+string(commit)+` " && test -x src`)
	expectChanges(t, p, clone, commit)
	if now := boxes(t, p); len(now) != 1 || now[0] != spare {
		t.Errorf("the boxes are %q, want only the spare", now)
	}
}

func TestASpareGivesTheLineEndingsOfANewClone(t *testing.T) {
	for name, c := range map[string]struct{ trunk, change, check string }{
		"new attributes": {files, `echo 'a eol=crlf' >.gitattributes`, `test "$(wc -c <a)" -eq 3`},
		"a file against its attributes": {
			files + `; echo '*.txt text' >.gitattributes`,
			`mkdir -p .git/info; echo '*.txt -text' >.git/info/attributes; printf 'x\r\n' >dos.txt`, `touch dos.txt`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p, _ := withSpare(t, c.trunk)
			commit := p.Commit(c.change)
			clone := p.Clone(commit)
			do(t, clone, c.check)
			expectChanges(t, p, clone, commit)
		})
	}
}

func TestASpareThatWasDeletedIsPassedOver(t *testing.T) {
	p, _ := withSpare(t, files)
	must(t, os.RemoveAll(p.Sandbox.Dir))
	do(t, p.Clone(p.Published), "test -f a")
}
