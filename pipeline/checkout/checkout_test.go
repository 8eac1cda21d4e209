package checkout_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/checkout"
	"wavestack/pipeline/checkout/checkouttest"
)

var must = checkouttest.Must

const files = "echo a >a; echo b >b; mkdir src; echo c >src/c; echo '*.log' >.gitignore"

// do runs a script in the clone, which must pass.
func do(t *testing.T, clone *checkout.Checkout, script string) {
	t.Helper()
	check, err := clone.Check(t.Context(), script)
	must(t, err)
	if check.Failure != "" {
		t.Fatal(check.String())
	}
}

// expectChanges captures the clone, and compares the paths that differ from the base.
func expectChanges(t *testing.T, p *checkouttest.Project, clone *checkout.Checkout, base git.ID, want ...string) git.ID {
	t.Helper()
	tree, err := clone.Capture(t.Context())
	must(t, err)
	changes, err := p.Git.Changes(t.Context(), base, tree)
	must(t, err)
	var got []string
	for _, change := range changes {
		got = append(got, change.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("the changes are %q, want %q", got, want)
	}
	return tree
}

func TestACloneHoldsItsCommitAndNoOtherUnpublishedWork(t *testing.T) {
	p := checkouttest.New(t, files)
	first, second := p.Commit("echo first >a"), p.Commit("echo second >a")
	clone := p.Clone(first)
	do(t, clone, `test "$(cat a) $(git rev-parse HEAD) $(git rev-list --count HEAD)" = "first `+string(first)+` 2"`)
	do(t, clone, "! git cat-file -e "+string(second))
	expectChanges(t, p, clone, first)
}

func TestAnUnknownCommitIsAnErrorAndLeavesNoBox(t *testing.T) {
	p := checkouttest.New(t, files)
	_, err := p.Open(t.Context(), git.ID(strings.Repeat("1", 40)))
	if boxes, _ := os.ReadDir(p.Sandbox.Dir); err == nil || len(boxes) > 0 {
		t.Errorf("got the error %v and the boxes %v", err, boxes)
	}
}

func TestCaptureTakesEveryKindOfChange(t *testing.T) {
	p := checkouttest.New(t, files)
	const change = `rm b; chmod +x src/c; echo new >>a; ln -s /etc/passwd link; printf '\0\r\n\377' >binary
		for name in -rf 'a b ' 'é"*\' 'two
lines'; do echo x >"./$name"; done`
	clone := p.Clone(p.Published)
	do(t, clone, change+"; echo x >debug.log; mkdir node_modules; echo x >node_modules/x")
	got := expectChanges(t, p, clone, p.Published, "-rf", "a", "a b ", "b", "binary", "link", "src/c", "two\nlines", `é"*\`)
	if want, err := p.Git.Tree(t.Context(), p.Commit(change)); err != nil || got != want {
		t.Errorf("the tree is %s, but the same change outside gives %s (%v)", got, want, err)
	}
}

func TestCaptureGoesByTheFilesWhateverTheAgentDidWithGit(t *testing.T) {
	p := checkouttest.New(t, files)
	base := p.Commit("echo base >b")
	for name, script := range map[string]string{
		"commits":            "echo x >a; git commit -qam one; echo x >new",
		"switches branch":    "git switch -qc other; echo x >a; echo x >new; git add .; git commit -qm one",
		"rewrites history":   "git checkout -q --orphan other; echo x >a; echo x >new; git add .; git commit -qm one",
		"amends the base":    "echo x >a; git commit -qa --amend -m one; echo x >new",
		"is killed in git":   "echo x >a; echo x >new; touch .git/index.lock",
		"empties its config": "echo x >a; echo x >new; git config --remove-section user",
	} {
		t.Run(name, func(t *testing.T) {
			clone := p.Clone(base)
			do(t, clone, script)
			expectChanges(t, p, clone, base, "a", "new")
		})
	}
}

func TestANewRepositoryInsideIsCapturedAsFilesAndASubmoduleStays(t *testing.T) {
	p := checkouttest.New(t, files+"; git init -q module; git -C module commit -q --allow-empty -m one")
	clone := p.Clone(p.Published)
	do(t, clone, "git init -q 'new app'; echo x >'new app/main'")
	expectChanges(t, p, clone, p.Published, "new app/main")
}

func TestACloneWithoutItsRepositoryCannotBeCaptured(t *testing.T) {
	p := checkouttest.New(t, files)
	clone := p.Clone(p.Published)
	do(t, clone, "rm -rf .git")
	if _, err := clone.Capture(t.Context()); err == nil || !strings.Contains(err.Error(), "not a git repository") {
		t.Errorf("got %v", err)
	}
}

func TestWhatSetUpLeftIsNotCaptured(t *testing.T) {
	p := checkouttest.New(t, files)
	clone := p.Clone(p.Published)
	check, err := clone.Prepare(t.Context(), `echo x >>a; mkdir deps; touch deps/x src/made 'src/*' '[x] é ' 'say "hi"' 'back\slash'; exit 3`)
	if err != nil || check.Failure != "exit status 3" {
		t.Fatalf("set-up gave %+v, %v", check, err)
	}
	do(t, clone, "test -e deps/x; echo x >src/new; echo x >made; echo x >deps/new")
	expectChanges(t, p, clone, p.Published, "deps/new", "made", "src/new")
}

func TestFilesCommittedWithTheWrongLineEndsAreNoChange(t *testing.T) {
	p := checkouttest.New(t, `printf 'a\r\n' >gradlew.bat; printf 'a\r\nb\n' >'my [1].bat'; printf 'a\n' >right.bat; git add .; git commit -qm one
		echo '*.bat text eol=crlf' >.gitattributes; git update-index --assume-unchanged ./*.bat`)
	clone := p.Clone(p.Published)
	do(t, clone, `test "$(wc -c <right.bat)" = 3; touch -d 2001-01-01 ./*.bat`)
	expectChanges(t, p, clone, p.Published)
}

func TestHooksAndFiltersNeverRunOnTheHost(t *testing.T) {
	p := checkouttest.New(t, files)
	marker := filepath.Join(t.TempDir(), "ran")
	clone := p.Clone(p.Published)
	do(t, clone, `mkdir .git/hooks
		printf '#!/bin/sh\ntouch ~/ran "%s" 2>/dev/null\ncat\n' '`+marker+`' >.git/hooks/reference-transaction
		chmod +x .git/hooks/reference-transaction
		git config filter.mark.clean .git/hooks/reference-transaction
		echo '* filter=mark' >.gitattributes`)
	expectChanges(t, p, clone, p.Published, ".gitattributes")
	do(t, clone, "test -e ~/ran")
	if _, err := os.Stat(marker); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the hook ran on the host: %v", err)
	}
}

func TestAFailedCheckKeepsTheEndOfItsOutput(t *testing.T) {
	p := checkouttest.New(t, files)
	check, err := p.Clone(p.Published).Check(t.Context(), "seq 100000\necho why >&2\nfalse\necho unreached")
	if err != nil || check.Failure != "exit status 1" || !strings.HasSuffix(check.Output, "100000\nwhy") || len(check.Output) > 8<<10 {
		t.Errorf("got %q with %d bytes of output, and %v", check.Failure, len(check.Output), err)
	}
}

func TestAFailureOnAnyLineFailsACheck(t *testing.T) {
	p := checkouttest.New(t, files)
	clone := p.Clone(p.Published)
	for _, line := range []string{"false", "false && true", "! true"} {
		if check, err := clone.Check(t.Context(), line+"\ntrue"); err != nil || check.Failure != "exit status 1" {
			t.Errorf("%s gave %+v, %v", line, check, err)
		}
	}
}

func TestAPassingCheckCountsItsTests(t *testing.T) {
	p := checkouttest.New(t, "echo apples >fruit.txt")
	check, err := p.Clone(p.Published).Check(t.Context(), "echo '===== 212 passed in 0.12s ====='")
	if err != nil || check.Tests != 212 || check.Output != "" {
		t.Errorf("got %+v and %v", check, err)
	}
}

func TestACheckThatHangsFails(t *testing.T) {
	p := checkouttest.New(t, files)
	p.Timeout = 100 * time.Millisecond
	check, err := p.Clone(p.Published).Check(t.Context(), "tail -f /dev/null")
	if err != nil || check.Failure != "still running after 100ms" {
		t.Errorf("got %+v, %v", check, err)
	}
}

func TestAStoppedCheckIsNoVerdict(t *testing.T) {
	p := checkouttest.New(t, files)
	ctx, stop := context.WithCancel(t.Context())
	stop()
	if check, err := p.Clone(p.Published).Check(ctx, "true"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", check, err)
	}
}
