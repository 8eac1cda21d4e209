package stack_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/stack"
)

// For a longer search: go test ./stack -run AnyHistory -timeout 0 -seed 100 -histories 1000.
var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random history")
	histories = flag.Uint64("histories", 12, "how many random histories to play")
)

func TestAnyHistoryBringsEachChangeToTheTrunkOnce(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := &game{world: newWorld(t, seed%2 == 0), Rand: rand.New(rand.NewPCG(seed, 0)), owners: map[string]int{}}
			g.play()
		})
	}
}

// game plays one random history. A failure prints its moves.
type game struct {
	*world
	*rand.Rand
	// owners has the layer for which each change was made.
	owners map[string]int
	// blind is set once the forge has hidden something: a merge, for a time, or commits that it deleted unseen.
	blind bool
}

func pick[T any](g *game, list []T) T { return list[g.IntN(len(list))] }
func (g *game) oneIn(n int) bool      { return g.IntN(n) == 0 }

func (g *game) play() {
	for range 3 {
		g.newLayer()
		g.rest()
	}
	moves := []func(){
		g.newLayer, g.fix, g.fix, g.personPushes, g.personPushes, g.personUpdates, g.personUpdates,
		g.trunkMoves, g.trunkMoves, g.mergeBottom, g.mergeBottom, g.mergeAny, g.botStarts, g.botStarts, g.botRaces, g.botCrashes,
	}
	for range 4 {
		for range 1 + g.IntN(6) {
			pick(g, moves)()
		}
		g.rest()
	}
	for len(g.k.Open()) > 0 {
		if p := g.pulls[g.k.Open()[0].Pull.Number-1]; !g.press(p, pick(g, styles)) && !g.press(p, byMerge) {
			g.t.Fatalf("%s cannot be merged", p.head)
		}
		g.rest()
	}
	g.equal("the changes on the trunk", g.holds(trunk), slices.Sorted(maps.Keys(g.authors)))
	g.equal("the branches left", slices.Collect(maps.Keys(g.tips())), []string{trunk})
}

// next names a change, and picks a file for it: a new one, or one that earlier changes made.
func (g *game) next(dir string, base git.ID) (name, file string) {
	name = fmt.Sprintf("c%02d", len(g.authors))
	if g.oneIn(2) {
		return name, "file-" + name
	}
	return name, pick(g, slices.Sorted(maps.Keys(g.read(dir, base))))
}

func (g *game) newLayer() {
	if base := g.k.Tip(); base != "" && !g.down {
		name, file := g.next(g.dir, base)
		l := g.k.Push(name)
		g.t.Logf("new layer %d: %s in %s", l.Number, name, file)
		g.add(l, base, name, file)
		g.owners[name] = l.Number
	}
}

// fix may be for a layer that has been merged while the agent worked.
func (g *game) fix() {
	if l := pick(g, g.k.Layers); l.Published.Head != "" && !g.down {
		name, file := g.next(g.dir, l.Published.Head)
		g.t.Logf("fix for layer %d: %s in %s", l.Number, name, file)
		g.add(l, l.Published.Head, name, file)
		g.owners[name] = l.Number
	}
}

// personPushes may push to a branch that is merged.
func (g *game) personPushes() {
	l := pick(g, g.k.Layers)
	if tip := g.tip(l.Branch); tip != "" {
		name, file := g.next(g.bare, tip)
		g.t.Logf("a person pushes to %s: %s in %s", l.Branch, name, file)
		g.push(l.Branch, name, file)
		g.owners[name] = l.Number
	}
}

func (g *game) personUpdates() {
	if open := g.open(); len(open) > 0 {
		p, how := pick(g, open), pick(g, []style{byMerge, byRebase})
		base := p.Base
		if how == byMerge && g.oneIn(3) {
			base = trunk
		}
		if g.update(p, base, how) {
			g.t.Logf("a person updates %s from %s by %s", p.head, base, how)
		}
	}
}

func (g *game) trunkMoves() {
	name, file := g.next(g.bare, g.tip(trunk))
	g.t.Logf("the trunk moves: %s in %s", name, file)
	g.push(trunk, name, file)
}

func (g *game) press(p *pull, how style) bool {
	deleteBranch, tip := g.oneIn(2), g.tip(p.head)
	if !g.merge(p, how, deleteBranch) {
		return false
	}
	g.blind = g.blind || (deleteBranch && !slices.ContainsFunc(g.k.Layers, func(l *stack.Layer) bool { return l.Remote == tip }))
	if g.oneIn(4) {
		p.lag, g.blind = 1, true
	}
	g.t.Logf("%s is merged into %s by %s (deleted: %t, lag: %d)", p.head, p.Base, how, deleteBranch, p.lag)
	return true
}

func (g *game) mergeBottom() {
	for _, l := range g.k.Open() {
		if n := l.Pull.Number; n != 0 && g.pulls[n-1].State == forge.PullOpen {
			g.press(g.pulls[n-1], pick(g, styles))
			return
		}
	}
}

func (g *game) mergeAny() {
	if open := g.open(); len(open) > 0 {
		g.press(pick(g, open), pick(g, styles))
	}
}

// botStarts leaves the bot part of the way through its work, for the next move to race with.
func (g *game) botStarts() {
	steps := g.IntN(4)
	g.t.Logf("the bot looks and takes %d steps", steps)
	g.observe()
	for range steps {
		g.step()
	}
}

// botRaces has the bot act on what it saw last.
func (g *game) botRaces() {
	g.t.Log("the bot works without looking")
	g.act()
}

func (g *game) botCrashes() {
	g.t.Log("the bot works, and crashes if it pushes")
	g.crash = true
	g.act()
	g.crash = false
}

// rest lets the bot settle, and checks all that must hold then.
func (g *game) rest() {
	g.t.Helper()
	g.t.Log("the bot settles")
	g.settle()
	g.checkDiffs()
	g.checkAuthors()
	if !g.blind {
		g.equal("the conflicts over work that was there already", g.needless, 0)
	}
	pushes := g.pushes
	g.k.Stale = true
	g.settle()
	g.equal("the pushes when nothing had changed", g.pushes-pushes, 0)
}

// checkDiffs finds each change either on the trunk or in the diff of one pull request, its own layer's.
func (g *game) checkDiffs() {
	g.t.Helper()
	found, base := g.holds(trunk), trunk
	for _, l := range g.k.Open() {
		if l.Outdated() || l.Pull.State != forge.PullOpen {
			g.t.Fatalf("layer %d is stuck: %+v", l.Number, l)
		}
		p := g.pulls[l.Pull.Number-1]
		g.equal("the base of "+p.head, p.Base, base)
		added, removed := g.shown(p)
		g.t.Logf("  %s shows %v", p.head, added)
		g.equal("what "+p.head+" removes", removed, []string{})
		if len(added) == 0 || g.join(p.Base, p.head, byMerge) == "" {
			g.t.Fatalf("%s is empty or in conflict", p.head)
		}
		for _, change := range added {
			if number := g.owners[change]; number == 0 || (number != l.Number && !g.everMerged(number)) {
				g.t.Fatalf("%s shows %s, which was made for layer %d", p.head, change, number)
			}
		}
		found, base = append(found, added...), p.head
	}
	slices.Sort(found)
	g.equal("the changes on the trunk and in diffs", found, slices.Sorted(maps.Keys(g.authors)))
	g.equal("the number of open pull requests", len(g.open()), len(g.k.Open()))
}

// everMerged reports whether a layer's changes have had cause to move to another.
func (g *game) everMerged(number int) bool {
	l := g.k.Layer(number)
	return l.Retired() || len(l.Former) > 0
}

// checkAuthors finds the commit of each change under its author's name, unless people have squashed it.
func (g *game) checkAuthors() {
	g.t.Helper()
	found := map[string]bool{}
	for line := range strings.Lines(g.git("log", "--branches", "--no-merges", "--format=%an %s")) {
		author, change, _ := strings.Cut(strings.TrimSpace(line), " ")
		if want := g.authors[change]; want != "" {
			g.equal("the author of "+change, author, want)
			found[change] = true
		}
	}
	for change, author := range g.authors {
		if author == person && !found[change] && !g.squashed[change] {
			g.t.Fatalf("the commit of %s is lost", change)
		}
	}
}
