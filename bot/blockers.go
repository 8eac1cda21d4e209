package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"wavestack/forge"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

// readBlockers finds the open issues that the run must wait for, until its first task starts.
func (l *look) readBlockers(ctx context.Context) error {
	r := l.Run
	if !r.Live() || r.Started() || r.DraftsSpec {
		return nil
	}
	linked, err := l.linked()
	if err != nil {
		return err
	}
	open, err := l.Awaited(ctx)
	if err != nil {
		return err
	}
	for _, issue := range linked {
		if issue.Open {
			open = append(open, l.ref(issue.Repo, issue.Number))
		}
	}
	documents := []spec.Document{r.Spec.Document}
	// A stranger could go on editing their issue, to stall the run or to probe other repositories.
	if trusted, err := l.judge.Trusts(ctx, l.issue.Author); err != nil {
		return err
	} else if trusted {
		documents = append(documents, spec.Read(l.issue.Body))
	}
	for _, named := range l.namedBlockers(documents...) {
		issue, err := l.repo.host.Repo(cmp.Or(named.Repo, l.repo.name)).Issue(ctx, named.Number)
		if err != nil && !errors.Is(err, forge.ErrNotFound) { // one that the bot cannot see would block for ever
			return fmt.Errorf("the blocker %s: %w", named, err)
		}
		if issue.Open && !slices.Contains(open, named) {
			open = append(open, named)
		}
	}
	if r.Blockers = open; len(open) > 0 {
		r.SetUp = false // the trunk will have moved by the time that they close
	}
	return nil
}

func (l *look) ref(repo string, n forge.Number) run.Ref {
	if strings.EqualFold(repo, l.repo.name) {
		repo = ""
	}
	return run.Ref{Repo: repo, Number: n}
}

// namedBlockers lists the issues on this forge that the documents name, each once.
func (l *look) namedBlockers(documents ...spec.Document) []run.Ref {
	here, err := url.Parse(l.issue.URL)
	if err != nil {
		here = &url.URL{}
	}
	var named []run.Ref
	add := func(b run.Ref) {
		if b != (run.Ref{Number: l.issue.Number}) && !slices.Contains(named, b) {
			named = append(named, b)
		}
	}
	for _, document := range documents {
		for _, n := range document.BlockedBy {
			add(run.Ref{Number: forge.Number(n)})
		}
		for _, ref := range document.BlockedByRefs {
			// A name with .. in it would lead the API's address somewhere else.
			if fs.ValidPath(ref.Repo) && (ref.Host == "" || strings.EqualFold(ref.Host, here.Host)) {
				add(l.ref(ref.Repo, forge.Number(ref.Number)))
			}
		}
	}
	return named
}
