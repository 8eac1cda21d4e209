package trust

import (
	"context"
	"slices"
	"time"

	"wavestack/forge"
)

// HistoryReader is the part of a forge that Evidence needs.
type HistoryReader interface {
	LastEdits(ctx context.Context, of forge.History) ([]forge.Edit, error)
}

// Evidence is what can be known about the past of one thread's texts:
// the forge's own history where it keeps one, and else what its webhooks showed.
type Evidence struct {
	Judge *Judge
	Forge HistoryReader
	Acts  []forge.Act
}

// Text is an issue, a comment or a review, as it reads now.
type Text struct {
	Author forge.User
	// Parts holds the body, and an issue's title.
	Parts   []string
	History forge.History
	// Edited is set if the text is known to differ from what was first posted.
	Edited bool
}

// Origin says whose words a text holds.
type Origin int

// The origins. Agents may read only the last on its author's word.
const (
	FromStranger Origin = iota
	// Altered is a trusted user's text that someone who is not trusted was the last to edit.
	Altered
	// EditorUnknown is a trusted user's text that was edited, by whom nothing shows.
	EditorUnknown
	FromTrusted
)

// Origin says whose words the text holds. An edit makes them the editor's.
func (e Evidence) Origin(ctx context.Context, text Text) (Origin, error) {
	if trusted, err := e.Judge.Trusts(ctx, text.Author); err != nil || !trusted {
		return FromStranger, err
	}
	edits, err := e.lastEdits(ctx, text)
	if err != nil {
		return FromStranger, err
	}
	for _, edit := range edits {
		if trusted, err := e.Judge.Trusts(ctx, edit.By); err != nil || !trusted {
			return Altered, err
		}
	}
	if text.Edited && text.History == "" && len(edits) == 0 {
		return EditorUnknown, nil
	}
	return FromTrusted, nil
}

func (e Evidence) lastEdits(ctx context.Context, text Text) (edits []forge.Edit, err error) {
	if text.History != "" {
		return e.Forge.LastEdits(ctx, text.History)
	}
	for _, part := range text.Parts {
		result := forge.FingerprintOf(text.Author, part)
		if acts := e.acts(func(a forge.Act) bool { return a.Kind == forge.Edited && a.Text == result }); len(acts) > 0 {
			last := slices.MaxFunc(acts, func(a, b forge.Act) int { return a.At.Compare(b.At) })
			edits = append(edits, forge.Edit{By: last.By, At: last.At})
		}
	}
	return edits, nil
}

func (e Evidence) acts(keep func(forge.Act) bool) []forge.Act {
	return slices.DeleteFunc(slices.Clone(e.Acts), func(a forge.Act) bool { return !keep(a) })
}

// Trigger is the comment or the label with which a trusted user asked for work.
type Trigger struct {
	By forge.Login
	At time.Time
	// Comment is 0 for a label.
	Comment forge.CommentID
}

// shownBy reports whether the act is the trigger's own. Gitea's webhook does not name
// a label's event, so that is known by who and when, in times that are rounded apart.
func (t Trigger) shownBy(act forge.Act) bool {
	if t.Comment != 0 {
		return act.Kind == forge.Commented && act.Comment == t.Comment
	}
	return act.Kind == forge.Labelled && act.By.Login.Is(t.By) && act.At.Sub(t.At).Abs() <= time.Second
}

// Sameness says whether an issue still reads as it did at some moment.
type Sameness int

// The answers.
const (
	NoCopy Sameness = iota
	Changed
	Unchanged
)

// Since says whether the issue is what the trigger's user saw. Read the issue first, so that an edit in between counts.
func (e Evidence) Since(ctx context.Context, trigger Trigger, issue forge.Issue) (Sameness, error) {
	var changed bool
	if issue.History != "" {
		edits, err := e.Forge.LastEdits(ctx, issue.History)
		if err != nil {
			return NoCopy, err
		}
		// Nobody has read an edit in the second in which it was made.
		changed = slices.ContainsFunc(edits, func(edit forge.Edit) bool { return !edit.At.Before(trigger.At) })
	} else {
		copies, now := e.acts(trigger.shownBy), issue.Fingerprint()
		if len(copies) == 0 {
			return NoCopy, nil
		}
		changed = slices.ContainsFunc(copies, func(a forge.Act) bool { return a.Text != now })
	}
	if changed {
		return Changed, nil
	}
	return Unchanged, nil
}
