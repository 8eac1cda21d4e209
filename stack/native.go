package stack

import (
	"context"
	"slices"
	"time"

	"wavestack/forge"
)

// restackGrace is how long the forge is given to restack a native stack. It may never, if it meets a conflict.
const restackGrace = 45 * time.Second

// Unlinked returns the chain of open pull requests, if the forge has yet to be told of it.
func (s *Stack) Unlinked() (forge.Chain, bool) {
	chain := forge.Chain{Trunk: s.Trunk, Linear: !s.MergeOnly}
	for _, l := range s.Open() {
		if l.Pull.State != forge.PullOpen || l.Pull.Base != s.Target(l) {
			break
		}
		chain.Pulls = append(chain.Pulls, l.Pull.Number)
	}
	// Merges from the bottom leave the rest linked.
	linked := s.Linked[max(0, len(s.Linked)-len(chain.Pulls)):]
	return chain, len(chain.Pulls) > 1 && s.Settled() && !slices.Equal(chain.Pulls, linked)
}

// RecordLink notes how the forge has linked a chain.
func (s *Stack) RecordLink(chain forge.Chain, how forge.Stacking) {
	s.Linked, s.Stacking = chain.Pulls, how
	for _, l := range s.Open() {
		l.Pull.Stacked = how == forge.Native && slices.Contains(chain.Pulls, l.Pull.Number)
	}
}

// awaitForge keeps the bot's hands off a native stack from a merge until the
// forge has retargeted and rebased the rest. Its commits are then followed like a person's.
func (k *Keeper) awaitForge(ctx context.Context, merged bool) error {
	if merged {
		k.Awaiting = k.Bot.When
	}
	if k.Awaiting.IsZero() {
		return nil
	}
	h := history{git: k.Git}
	behind, parent := false, k.Landing
	for _, l := range k.Open() {
		if l.Pull.Stacked && l.Pull.State == forge.PullOpen {
			behind = behind || l.Pull.Base != k.Target(l) || !h.contains(ctx, l.Remote, parent)
			parent = l.Remote
		}
	}
	if !behind || k.Bot.When.Sub(k.Awaiting) > restackGrace {
		k.Awaiting = time.Time{}
	}
	return h.err
}
