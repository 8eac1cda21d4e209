package pipeline

import (
	"context"
	"errors"
	"fmt"
	"time"

	"wavestack/internal/git"
	"wavestack/pipeline/report"
	"wavestack/stack"
)

func (c *conductor) keepCheckpoints() {
	if len(c.DueCheckpoints()) > 0 {
		c.do(makeCheckpoints)
	}
	if len(c.UnpushedCheckpoints()) > 0 {
		c.do(pushCheckpoints)
	}
}

// makeCheckpoints fixes each one's time and note, so that pushing it twice pushes the same commit.
func (s *Session) makeCheckpoints(context.Context) error {
	for _, point := range s.Run.DueCheckpoints() {
		point.At, point.Note = time.Now().UTC().Truncate(time.Second), report.Checkpoint(s.Run, point)
		s.Run.Checkpoints = append(s.Run.Checkpoints, point)
	}
	return nil
}

func (s *Session) pushCheckpoints(ctx context.Context) error {
	r := s.Run
	var marks []stack.Mark
	for _, point := range r.UnpushedCheckpoints() {
		mark := stack.Mark{Name: r.RecordName() + "/" + point.Name, On: point.Commit, At: point.At, Note: point.Note}
		if point.Final && r.Settings.Tag {
			mark.Tag = fmt.Sprintf("wavestack/%s-%s", r.Stack.Slug, point.Name)
		}
		marks = append(marks, mark)
	}
	err := s.withKeeper(ctx, func(k *stack.Keeper, ctx context.Context) error { return k.Record(ctx, marks) })
	if errors.Is(err, git.ErrStale) { // reading the stack again would not help
		return fault{errors.New("the forge has another checkpoint or tag by the same name, and the bot moves neither")}
	}
	for i := range r.Checkpoints {
		r.Checkpoints[i].Pushed = true
	}
	return err
}
