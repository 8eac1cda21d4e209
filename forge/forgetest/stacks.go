package forgetest

import (
	"fmt"
	"testing"

	"wavestack/forge"
)

var stackBehaviours = []behaviour{
	{"a stack grows at the top, also after a merge at the bottom", growsStacks},
	{"a stack is made again without a layer that was dropped", rebuildsStacks},
	{"a chain with merge commits is no native stack", loosensStacks},
}

func layer(n int) string { return fmt.Sprint("shop-1-L", n) }

// openChain opens the pull requests of the first layers.
func (s subject) openChain(t *testing.T, layers int) []forge.Number {
	t.Helper()
	pulls := []forge.Number{s.openPull(t, layer(1), Trunk).Number}
	for n := 2; n <= layers; n++ {
		pulls = append(pulls, s.openPull(t, layer(n), layer(n-1)).Number)
	}
	return pulls
}

// stack links a linear chain twice, and checks that each pull request shows it.
func (s subject) stack(t *testing.T, pulls ...forge.Number) {
	t.Helper()
	for range 2 {
		how, err := s.repo.Stack(t.Context(), forge.Chain{Trunk: Trunk, Pulls: pulls, Linear: true})
		check(t, err)
		equal(t, "the stacking", how, s.Has.Stacking)
	}
	for _, n := range pulls {
		equal(t, "whether "+n.String()+" is stacked", s.pull(t, n).Stacked, s.Has.Stacking == forge.Native)
	}
}

func growsStacks(t *testing.T, s subject) {
	ctx := t.Context()
	pulls := s.openChain(t, 3)
	s.stack(t, pulls[:2]...)
	equal(t, "whether the one left out is stacked", s.pull(t, pulls[2]).Stacked, false)
	s.stack(t, pulls...)

	check(t, s.repo.SetPullBody(ctx, pulls[1], "A new body"))
	check(t, s.repo.Retarget(ctx, pulls[1], layer(1)))
	equal(t, "whether it is stacked after edits that change no base", s.pull(t, pulls[1]).Stacked, s.Has.Stacking == forge.Native)

	s.Host.Merge(pulls[0])
	if s.Has.Stacking == forge.Native {
		eventually(t, "the forge retargets the next", func() bool { return s.pull(t, pulls[1]).Base == Trunk })
	}
	check(t, s.repo.Retarget(ctx, pulls[1], Trunk))
	s.stack(t, pulls[1], pulls[2], s.openPull(t, layer(4), layer(3)).Number)
	equal(t, "the base of the lowest", s.pull(t, pulls[1]).Base, Trunk)
}

func rebuildsStacks(t *testing.T, s subject) {
	ctx := t.Context()
	pulls := s.openChain(t, 3)
	s.stack(t, pulls...)
	check(t, s.repo.Unblock(ctx, pulls[1]))
	check(t, s.repo.Close(ctx, pulls[1], forge.Completed))
	check(t, s.repo.Retarget(ctx, pulls[2], layer(1)))
	equal(t, "the base of the top", s.pull(t, pulls[2]).Base, layer(1))
	s.stack(t, pulls[0], pulls[2])

	// No retargeting comes before this one.
	check(t, s.repo.Unblock(ctx, pulls[2]))
	check(t, s.repo.Close(ctx, pulls[2], forge.Completed))
	s.stack(t, pulls[0], s.openPull(t, layer(4), layer(1)).Number)
}

func loosensStacks(t *testing.T, s subject) {
	pulls := s.openChain(t, 2)
	s.stack(t, pulls...)
	how, err := s.repo.Stack(t.Context(), forge.Chain{Trunk: Trunk, Pulls: pulls})
	check(t, err)
	if how == forge.Native || s.pull(t, pulls[0]).Stacked {
		t.Errorf("the stacking is %s, and the lowest is %+v", how, s.pull(t, pulls[0]))
	}
}
