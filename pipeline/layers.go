package pipeline

import (
	"context"
	"errors"
	"slices"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// gateStatus names the status that the bot sets.
const gateStatus = "wavestack/gate"

const observeStack chore = "read the stack"

// Observe reads what people have done to the run's stack.
func (s *Session) Observe(ctx context.Context) error {
	if !s.Run.Live() || !s.Run.Started() {
		return nil
	}
	return s.attempt(ctx, observeStack, (*Session).observe)
}

func (s *Session) observe(ctx context.Context) error {
	if err := s.withKeeper(ctx, (*stack.Keeper).Observe); err != nil {
		return err
	}
	layers := slices.DeleteFunc(s.Run.Stack.Open(), func(l *stack.Layer) bool { return l.Pull.State != forge.PullOpen || l.Remote == "" })
	statuses := forge.ReadEach(forge.ReadsAtOnce, layers, func(l *stack.Layer) ([]forge.Status, error) { return s.Statuses(ctx, l.Remote) })
	for i, read := range statuses {
		if read.Err != nil {
			return read.Err
		}
		if err := s.takeChecks(ctx, layers[i], read.Value); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) withKeeper(ctx context.Context, do func(*stack.Keeper, context.Context) error) error {
	k := &stack.Keeper{Stack: &s.Run.Stack, Mirror: s.mirror, Pulls: s.Repo}
	k.Scan = func(ctx context.Context, commits []git.ID) error { return s.scan(ctx, k.Git, commits...) }
	var opened, signed, found error
	k.Git, opened = s.commits(ctx, s.Run.ID)
	k.Bot, signed = s.signature(ctx)
	k.Remote, found = s.Remote(ctx)
	if err := errors.Join(opened, signed, found); err != nil {
		return err
	}
	return do(k, ctx)
}

func (s *Session) proposeStack(ctx context.Context) error {
	before := s.Run.Stack.Conflict
	err := s.withKeeper(ctx, (*stack.Keeper).Propose)
	if after := s.Run.Stack.Conflict; before == nil || after == nil || before.Marked != after.Marked {
		s.Run.Resolving = run.Attempts{}
	}
	return err
}

func (s *Session) followTrunk(context.Context) error {
	s.Run.Stack.FollowTrunk()
	return nil
}

func (s *Session) retargetPulls(ctx context.Context) error {
	return s.withKeeper(ctx, (*stack.Keeper).Retarget)
}

func (s *Session) pushLayers(ctx context.Context) error {
	return s.withKeeper(ctx, func(k *stack.Keeper, ctx context.Context) error {
		return k.Publish(ctx, k.Publishable(s.Run.Proven))
	})
}

func (s *Session) pruneBranches(ctx context.Context) error {
	return s.withKeeper(ctx, (*stack.Keeper).Prune)
}

func (s *Session) openPull(ctx context.Context) error {
	r, l := s.Run, unopened(&s.Run.Stack)
	key := report.PullKey(r, l)
	number, err := s.filed(ctx, key)
	if err != nil {
		return err
	}
	if number != 0 {
		// It may have been merged by now, which only a whole look can follow up.
		l.Pull = forge.Pull{Number: number}
		return s.observe(ctx)
	}
	body := key.Mark(report.Pull(r, l))
	l.Pull, err = s.CreatePull(ctx, forge.PullDraft{Head: l.Branch, Base: r.Stack.Target(l), Title: report.Title(l.Title), Body: body})
	r.Review(l.Number).BodyDigest = run.DigestOf(body)
	return err
}

// findLostPull learns of a pull request whose opening had no reply.
func (s *Session) findLostPull(ctx context.Context) error {
	l := unopened(&s.Run.Stack)
	if l == nil {
		return nil
	}
	number, err := s.filed(ctx, report.PullKey(s.Run, l))
	if number != 0 {
		l.Pull, err = s.Pull(ctx, number)
	}
	return err
}

func statusDigest(l *stack.Layer, gate *run.Gate) run.Digest {
	return run.DigestOf(string(l.Remote), report.GateLine(gate))
}

func (s *Session) linkPulls(ctx context.Context) error {
	chain, _ := s.Run.Stack.Unlinked()
	how, err := s.Stack(ctx, chain)
	s.Run.Stack.RecordLink(chain, how)
	return err
}

// markLayers shows the gate's result on each layer's head.
func (s *Session) markLayers(ctx context.Context) error {
	r := s.Run
	for _, l := range r.Stack.Open() {
		if !unmarked(r, l) {
			continue
		}
		gate := r.LayerGate(l)
		status := forge.Status{
			Name: gateStatus, State: forge.StatusPassed, Description: report.GateLine(gate), URL: r.Issue.URL,
			Summary: report.GateSummary(r, l), Findings: report.Findings(r, l),
		}
		if !gate.Passed() {
			status.State = forge.StatusFailed
		}
		if err := s.SetStatus(ctx, l.Remote, status); err != nil {
			return err
		}
		r.Review(l.Number).Marked = statusDigest(l, gate)
	}
	return nil
}

func (s *Session) closeEmptyPulls(ctx context.Context) error {
	for _, l := range s.Run.Stack.Layers {
		if !leftOpen(l) {
			continue
		}
		if err := s.closeWith(ctx, l.Pull.Number, forge.NotPlanned, report.Emptied(s.Run, l)); err != nil {
			return err
		}
		l.Pull.State = forge.PullClosed
	}
	return nil
}
