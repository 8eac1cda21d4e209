package stack_test

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/stack"
)

// world is a forge and a bot, which drives its Keeper in the pipeline's order. Every gate passes.
type world struct {
	*host
	k *stack.Keeper
	// dir is the run's repository.
	dir string
	// authors has each change made so far.
	authors map[string]string
	// pushes counts the branches moved by the bot, conflicts the calls of an agent.
	pushes, conflicts int
	// needless counts the conflicts in which one side had all that the other had.
	needless int
	// crash loses the record of the next push. The bot is then down, and starts again with a look at the forge.
	crash, down bool
}

func newWorld(t *testing.T, mergeOnly bool) *world {
	t.Helper()
	w := &world{host: newHost(t), dir: filepath.Join(t.TempDir(), "run"), authors: map[string]string{"start": person}}
	mirror := git.NewMirror(filepath.Join(t.TempDir(), "mirror"))
	repo, err := mirror.Borrow(t.Context(), w.dir)
	w.check(err)
	tip := w.tip(trunk)
	w.k = &stack.Keeper{
		Stack: &stack.Stack{Trunk: trunk, Slug: "work-1", MergeOnly: mergeOnly, TrunkTip: tip, Floor: tip},
		Git:   repo, Mirror: mirror, Remote: git.Remote{URL: w.bare}, Pulls: w.host,
		Scan: func(context.Context, []git.ID) error { return nil },
		Bot:  git.Signature{Name: botID, Email: botID + "@example.invalid", When: time.Unix(1_700_000_000, 0).UTC()},
	}
	w.observe()
	return w
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) equal(what string, got, want any) {
	w.t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

// change commits a named change to a file.
func (w *world) change(dir string, parent git.ID, author, name, file string) git.ID {
	w.authors[name] = author
	line := slices.Sorted(slices.Values(append(w.read(dir, parent)[file], name)))
	return w.write(dir, parent, author, name, files{file: line})
}

// push is a person's.
func (w *world) push(branch, name, file string) git.ID {
	id := w.change(w.bare, w.tip(branch), person, name, file)
	w.set(branch, id)
	return id
}

// add hands the stack an agent's work, which began at base.
func (w *world) add(l *stack.Layer, base git.ID, name, file string) {
	w.k.Add(l, name, stack.Change{Key: stack.ChangeKey(name), Commit: w.change(w.dir, base, botID, name, file)})
}

func (w *world) observe() {
	w.t.Helper()
	w.down, w.k.Bot.When = false, w.k.Bot.When.Add(4*time.Second)
	w.check(w.k.Observe(w.t.Context()))
}

// step does the next thing that is due, and reports whether there was one.
func (w *world) step() bool {
	w.t.Helper()
	k, ctx := w.k, w.t.Context()
	ready := k.Publishable(func(git.ID) bool { return true })
	unopened := slices.IndexFunc(k.Open(), func(l *stack.Layer) bool { return l.Pull.Number == 0 && !l.Outdated() })
	leftOpen := slices.IndexFunc(k.Layers, func(l *stack.Layer) bool { return l.Retired() && l.Pull.State == forge.PullOpen })
	var err error
	switch {
	case k.Stale:
		err = k.Propose(ctx)
	case k.Conflict != nil && k.Settled():
		w.resolve()
	case len(k.Mistargeted()) > 0:
		err = k.Retarget(ctx)
	case len(ready) > 0:
		err = w.publish(ready)
	case unopened >= 0:
		l := k.Open()[unopened]
		base := k.Target(l)
		l.Pull = w.create(l.Branch, base)
	case leftOpen >= 0:
		l := k.Layers[leftOpen]
		l.Pull.State = forge.PullClosed
		if p := w.pulls[l.Pull.Number-1]; p.State == forge.PullOpen {
			p.State = forge.PullClosed
		}
	case len(k.Prunable()) > 0:
		err = k.Prune(ctx)
		w.followDeletions()
	default:
		return false
	}
	if errors.Is(err, git.ErrStale) {
		w.observe()
	} else {
		w.check(err)
	}
	return true
}

func (w *world) publish(layers []*stack.Layer) error {
	w.t.Helper()
	saved, err := json.Marshal(w.k.Stack)
	w.check(err)
	before := w.tips()
	if err := w.k.Publish(w.t.Context(), layers); err != nil {
		return err
	}
	for branch, tip := range w.tips() {
		old := before[branch]
		if tip == old {
			continue
		}
		w.pushes++
		switch {
		case branch == trunk:
			w.t.Fatal("the bot pushed to the trunk")
		case old == "" || w.contains(tip, old):
		case w.k.MergeOnly:
			w.t.Fatalf("the bot force-pushed %s", branch)
		case w.refs("refs/wavestack/")[branch+"/"+string(old)] != old:
			w.t.Fatalf("the old tip of %s was not kept", branch)
		}
	}
	if w.crash {
		w.crash, w.k.Stack = false, &stack.Stack{}
		w.check(json.Unmarshal(saved, w.k.Stack))
		w.down = true
	}
	return nil
}

// resolve keeps the changes of both sides, as a correct agent would.
func (w *world) resolve() {
	conflict := w.k.Conflict
	marked, resolved := w.read(w.dir, conflict.Marked), files{}
	for _, name := range conflict.Files {
		words := slices.DeleteFunc(marked[name], func(word string) bool { return word != "=======" && w.authors[word] == "" })
		if ours, theirs, both := strings.Cut(strings.Join(words, " "), "======="); both {
			a, b := strings.Fields(ours), strings.Fields(theirs)
			if len(without(a, b)) == 0 || len(without(b, a)) == 0 {
				w.needless++
			}
		}
		resolved[name] = slices.Compact(slices.Sorted(slices.Values(without(words, []string{"======="}))))
	}
	w.conflicts++
	w.t.Logf("  an agent resolves %q in layer %d: %v", conflict.Subject, conflict.Layer, resolved)
	w.k.Resolve(w.write(w.dir, conflict.Marked, botID, "resolution", resolved))
}

// act has the bot work on what it saw last, until it is idle or crashes. It returns the number of steps.
func (w *world) act() (steps int) {
	w.t.Helper()
	for !w.down && w.step() {
		if steps++; steps > 100 {
			w.t.Fatal("the bot goes round in circles")
		}
	}
	return steps
}

// settle lets the bot work until a look at the forge finds nothing to do.
func (w *world) settle() {
	w.t.Helper()
	for range 12 {
		lagging := slices.ContainsFunc(w.pulls, func(p *pull) bool { return p.lag > 0 })
		w.observe()
		if w.act() == 0 && !lagging {
			return
		}
	}
	w.t.Fatal("the bot never settles")
}
