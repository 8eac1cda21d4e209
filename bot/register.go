package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/pipeline"
)

const (
	// lookBack is how old a trigger may be when the bot first meets a repository.
	// Older ones are left alone, so that a first start does not build a whole backlog.
	lookBack = time.Minute
	// firstAnswer is how long a start waits for a new repository's forge.
	firstAnswer = 20 * time.Second
)

// register checks a repository that is new in the settings, where a fault is likely a mistake in them.
// One that was served before is left to the sweep, so that its trouble keeps no other from being served.
func (r *repository) register(ctx context.Context) (err error) {
	var known bool
	if r.firstSeen, known, err = r.Store.FirstSeen(ctx, r.Key); known || err != nil {
		return err
	}
	// Servers that start together would each create the labels, and Gitea would let them.
	return r.Store.Exclusively(ctx, func() error {
		brief, cancel := context.WithTimeout(ctx, firstAnswer)
		defer cancel()
		if err := r.check(brief); err != nil && (errors.Is(err, forge.ErrUnavailable) || brief.Err() != nil) {
			r.Log.Warn("the forge does not answer, and will be tried again", "repository", r.Key, "error", err)
		} else if err != nil {
			return err
		}
		r.unlisted = true
		r.firstSeen, err = r.Store.Register(ctx, r.Key, time.Now().Add(-lookBack))
		return err
	})
}

// check makes sure that the bot can work in the repository, and creates its labels.
func (r *repository) check(ctx context.Context) error {
	if _, err := r.Self(ctx); err != nil {
		return advise(err, "check the url and the login")
	}
	if _, err := r.Describe(ctx); err != nil {
		return advise(err, "check its name, and that the bot's account has write access")
	}
	settings, err := r.settings(ctx)
	if err != nil {
		return err
	}
	if err := r.EnsureLabels(ctx, pipeline.OwnLabels(settings.Labels)...); err != nil {
		return advise(err, "give the bot's account write access to "+r.name)
	}
	r.checked = true
	return nil
}

// listBacklog logs the issues that had the starting label before the bot came.
func (r *repository) listBacklog(ctx context.Context) error {
	settings, err := r.settings(ctx)
	if err != nil {
		return err
	}
	ready := settings.Labels.Ready
	issues, err := r.Labelled(ctx, string(ready))
	if err != nil {
		return err
	}
	var backlog []forge.Number
	for _, issue := range issues {
		recent := false
		if !issue.Updated.Before(r.firstSeen) {
			labellings, err := r.Labellings(ctx, issue.Number)
			if err != nil {
				return err
			}
			recent = slices.ContainsFunc(labellings, func(l forge.Labelling) bool { return ready.Is(l.Label) && !l.At.Before(r.firstSeen) })
		}
		if !recent && !issue.IsPull {
			backlog = append(backlog, issue.Number)
		}
	}
	if slices.Sort(backlog); len(backlog) > 0 {
		r.Log.Warn("these issues were labelled before the bot came, and are not started: set the label again, or comment /build --autonomous",
			"repository", r.Key, "label", ready, "issues", backlog)
	}
	r.unlisted = false
	return nil
}
