package trust_test

import (
	"context"
	"testing"
	"time"

	"wavestack/forge"
	"wavestack/internal/trust"
)

var (
	ann, ben = forge.User{Login: "ann"}, forge.User{Login: "ben"}
	app      = forge.User{Login: "tidy[bot]", Bot: true}
	noon     = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
)

func second(n int) time.Time { return noon.Add(time.Duration(n) * time.Second) }

type history []forge.Edit

func (h history) LastEdits(context.Context, forge.History) ([]forge.Edit, error) { return h, nil }

func TestAnEditMakesATextItsEditors(t *testing.T) {
	edit := func(by, author forge.User, at int) forge.Act {
		return forge.Act{Kind: forge.Edited, By: by, At: second(at), Text: forge.FingerprintOf(author, "words")}
	}
	for name, c := range map[string]struct {
		acts []forge.Act
		want trust.Origin
	}{
		"nobody was seen":                      {nil, trust.EditorUnknown},
		"its author":                           {[]forge.Act{edit(ann, ann, 0)}, trust.FromTrusted},
		"another trusted user":                 {[]forge.Act{edit(ben, ann, 0)}, trust.FromTrusted},
		"an app":                               {[]forge.Act{edit(app, ann, 0)}, trust.Altered},
		"an app, which put old words back":     {[]forge.Act{edit(app, ann, 9), edit(ann, ann, 0)}, trust.Altered},
		"an app, in a copy under its own name": {[]forge.Act{edit(ann, ann, 0), edit(app, app, 9)}, trust.FromTrusted},
	} {
		evidence := trust.Evidence{Judge: trust.NewJudge(nil, forge.User{}, []forge.Login{"ann", "ben"}), Acts: c.acts}
		if got, err := evidence.Origin(t.Context(), trust.Text{Author: ann, Parts: []string{"words"}, Edited: true}); got != c.want || err != nil {
			t.Errorf("edited by %s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
}

func TestOnlyTheTriggersOwnCopyShowsThatAnIssueIsUnchanged(t *testing.T) {
	issue := forge.Issue{Title: "Pears", Body: "    <!-- shown as code -->"}
	before := forge.Issue{Title: "Pears", Body: "<!-- shown as code -->"}
	label := func(by forge.User, at int, of forge.Issue) forge.Act {
		return forge.Act{Kind: forge.Labelled, By: by, At: second(at), Text: of.Fingerprint()}
	}
	for name, c := range map[string]struct {
		act  forge.Act
		want trust.Sameness
	}{
		"the same text":        {label(ann, 1, issue), trust.Unchanged},
		"other spaces":         {label(ann, 0, before), trust.Changed},
		"a later label":        {label(ann, 2, issue), trust.NoCopy},
		"someone else's label": {label(ben, 0, issue), trust.NoCopy},
		"a comment":            {forge.Act{Kind: forge.Commented, By: ann, At: noon, Comment: 7, Text: issue.Fingerprint()}, trust.NoCopy},
	} {
		evidence := trust.Evidence{Acts: []forge.Act{c.act}}
		if got, err := evidence.Since(t.Context(), trust.Trigger{By: ann.Login, At: noon}, issue); got != c.want || err != nil {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, c.want)
		}
	}
}

func TestAnEditInTheTriggersOwnSecondWasNotSeen(t *testing.T) {
	for at, want := range map[int]trust.Sameness{-1: trust.Unchanged, 0: trust.Changed, 1: trust.Changed} {
		evidence := trust.Evidence{Forge: history{{At: second(at)}}}
		if got, err := evidence.Since(t.Context(), trust.Trigger{At: noon}, forge.Issue{History: "kept"}); got != want || err != nil {
			t.Errorf("an edit at %d: got %v, %v, want %v", at, got, err, want)
		}
	}
}
