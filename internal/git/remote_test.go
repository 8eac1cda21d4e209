package git_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"wavestack/internal/git"
)

type tips = map[string]git.ID

func TestFetchFollowsTheForgeAndKeepsWhatItHad(t *testing.T) {
	f := newForge(t)
	dropped := f.commit("topic", f.first, files{"c.txt": "c\n"})
	f.git("branch", "-D", "topic")
	f.git("branch", "topic/next", string(f.first))
	f.git("tag", "v1")
	equal(t, "the branches", f.fetch(), tips{"main": f.first, "topic/next": f.first})
	equal(t, "a deleted branch's commit is kept", f.repo.Has(t.Context(), dropped), true)
}

func TestFetchGetsOverTheLockOfAKilledOne(t *testing.T) {
	f := newForge(t)
	check(t, os.WriteFile(filepath.Join(filepath.Dir(f.mirror.Objects()), "refs/heads/main.lock"), nil, 0o600))
	moved := f.unfetched("c.txt")
	f.git("branch", "--force", "main")
	if _, err := f.mirror.Fetch(t.Context(), f.remote); err == nil {
		t.Fatal("the lock had no effect")
	}
	equal(t, "the branches at the second try", f.fetch(), tips{"main": moved})
}

func TestTheTokenIsSentAndNeverShown(t *testing.T) {
	var sent atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, token, _ := r.BasicAuth()
		sent.Store(user + ":" + token)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	_, err := git.NewMirror(t.TempDir()+"/mirror").Fetch(t.Context(), git.Remote{URL: server.URL + "/a/b.git", User: "bot", Token: "the-token"})
	if sent.Load() != "bot:the-token" || err == nil || !strings.Contains(err.Error(), "403") || strings.Contains(err.Error(), "the-token") {
		t.Errorf("sent %v and got %v", sent.Load(), err)
	}
}

func TestAForgeThatIsDownIsToldFromOneThatRefuses(t *testing.T) {
	f := newForge(t)
	var status atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if status.Load() == 0 {
			panic(http.ErrAbortHandler)
		}
		w.WriteHeader(int(status.Load()))
	}))
	remote := git.Remote{URL: server.URL + "/a/b.git"}
	expect := func(what string, down bool) {
		_, fetched := f.mirror.Fetch(t.Context(), remote)
		for _, err := range []error{fetched, f.repo.Push(t.Context(), remote, []git.Update{{Ref: "refs/heads/L1", New: f.first}})} {
			if err == nil || errors.Is(err, git.ErrUnreachable) != down {
				t.Errorf("%s gave %v", what, err)
			}
		}
	}
	for code, down := range map[int64]bool{0: true, 429: true, 500: true, 503: true, 401: false, 403: false, 404: false} {
		status.Store(code)
		expect(fmt.Sprint("the status ", code), down)
	}
	server.Close()
	expect("a closed port", true)
}

func TestPushCreatesRewritesAndDeletesAndCanBeRepeated(t *testing.T) {
	f := newForge(t)
	old, rewritten := f.child(f.first, "Old"), f.child(f.first, "Rewritten")
	check(t, f.repo.Push(t.Context(), f.remote, []git.Update{{Ref: "refs/heads/L1", New: old}, {Ref: "refs/heads/L2", New: old}}))
	for range 2 {
		check(t, f.repo.Push(t.Context(), f.remote, []git.Update{
			{Ref: "refs/heads/L1", Old: old, New: rewritten}, {Ref: "refs/wavestack/old", New: old},
		}))
	}
	check(t, f.repo.Push(t.Context(), f.remote, []git.Update{{Ref: "refs/heads/L2", Old: old}}))
	check(t, f.repo.Push(t.Context(), f.remote, nil))
	equal(t, "the branches", f.fetch(), tips{"main": f.first, "L1": rewritten})
	equal(t, "the checkpoint", git.ID(f.git("rev-parse", "refs/wavestack/old")), old)
}

func TestOneStaleLeaseStopsTheWholePush(t *testing.T) {
	f := newForge(t)
	theirs := f.commit("L1", f.first, files{"c.txt": "c\n"})
	ours := f.child(theirs, "Ours")
	for name, stale := range map[string]git.Update{
		"moving a branch that moved":    {Ref: "refs/heads/L1", Old: f.first, New: ours},
		"creating a branch that exists": {Ref: "refs/heads/L1", New: ours},
		"deleting a branch that moved":  {Ref: "refs/heads/L1", Old: f.first},
		"moving a branch that is gone":  {Ref: "refs/heads/gone", Old: f.first, New: ours},
	} {
		if err := f.repo.Push(t.Context(), f.remote, []git.Update{{Ref: "refs/heads/L2", New: ours}, stale}); !errors.Is(err, git.ErrStale) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	equal(t, "the branches", f.fetch(), tips{"main": f.first, "L1": theirs})
}

func TestAPersonsPushDuringOursIsKept(t *testing.T) {
	for name, update := range map[string]git.Update{"to a branch that we move": {Ref: "refs/heads/main"}, "of a branch that we create": {Ref: "refs/heads/L1"}} {
		t.Run(name, func(t *testing.T) {
			f := newForge(t)
			theirs := f.unfetched("c.txt")
			branch := strings.TrimPrefix(update.Ref, "refs/heads/")
			update.Old, update.New = f.fetch()[branch], f.child(f.first, "Ours")
			// The hook runs after our lease was checked against what the forge announced.
			f.hook("pre-receive", "env -u GIT_QUARANTINE_PATH git update-ref "+update.Ref+" "+string(theirs))
			if err := f.repo.Push(t.Context(), f.remote, []git.Update{update}); !errors.Is(err, git.ErrStale) {
				t.Errorf("got %v", err)
			}
			equal(t, "the branch", f.fetch()[branch], theirs)
		})
	}
}

func TestARefusedPushGivesTheForgesReasonAndChangesNothing(t *testing.T) {
	f := newForge(t)
	f.hook("update", `test "$1" != refs/heads/L2 || { echo "L2 is protected"; exit 1; }`)
	ours := f.child(f.first, "Ours")
	err := f.repo.Push(t.Context(), f.remote, []git.Update{{Ref: "refs/heads/L1", New: ours}, {Ref: "refs/heads/L2", New: ours}})
	for _, want := range []string{"L2 is protected", "refs/heads/L2 [remote rejected] (hook declined)"} {
		if _, refused := errors.AsType[*git.Error](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	equal(t, "the branches", f.fetch(), tips{"main": f.first})
}
