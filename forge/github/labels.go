package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
)

const maxLabelDescription = 100

func (r *repo) EnsureLabels(ctx context.Context, labels ...forge.Label) error {
	_, err := r.labelNames(ctx, labels...)
	return err
}

// labelNames returns the labels as the repository spells them. It creates the
// missing ones, which GitHub would otherwise do with no colour or description.
func (r *repo) labelNames(ctx context.Context, labels ...forge.Label) ([]string, error) {
	listed, err := r.list[*sdk.Label](ctx, r.path("/labels"), nil)
	if err != nil {
		return nil, explain("list the labels", err)
	}
	known := convert(listed, (*sdk.Label).GetName)
	var names []string
	for _, label := range labels {
		name, found := spelling(known, label.Name)
		if !found {
			if err := r.createLabel(ctx, label); err != nil {
				return nil, explain("create the label "+name, err)
			}
			known = append(known, name)
		}
		names = append(names, name)
	}
	return names, nil
}

func spelling(known []string, name string) (spelled string, found bool) {
	if i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, name) }); i >= 0 {
		return known[i], true
	}
	return name, false
}

func (r *repo) createLabel(ctx context.Context, label forge.Label) error {
	_, _, err := r.api.Issues.CreateLabel(ctx, r.owner, r.name, &sdk.Label{
		Name: &label.Name, Color: new(strings.TrimPrefix(label.Color, "#")), Description: new(clip(label.Description, maxLabelDescription)),
	})
	if e := refusalIn(err); e != nil && strings.Contains(e.message, "already_exists") { // another run was quicker
		return nil
	}
	return err
}

func (r *repo) AddLabel(ctx context.Context, n forge.Number, label forge.Label) error {
	names, err := r.labelNames(ctx, label)
	if err != nil {
		return err
	}
	_, err = r.call(ctx, http.MethodPost, r.path("/issues/%d/labels", n), map[string][]string{"labels": names}, nil)
	return explain("label "+n.String(), err)
}

func (r *repo) RemoveLabel(ctx context.Context, n forge.Number, name string) error {
	issue, err := r.Issue(ctx, n)
	name, found := spelling(issue.Labels, name)
	if !found {
		return err
	}
	_, err = r.api.Issues.RemoveLabelForIssue(ctx, r.owner, r.name, int(n), url.PathEscape(name))
	if statusOf(err) == http.StatusNotFound { // someone was quicker
		return nil
	}
	return explain("remove a label from "+n.String(), err)
}

func (r *repo) Labellings(ctx context.Context, n forge.Number) ([]forge.Labelling, error) {
	events, err := r.list[*sdk.IssueEvent](ctx, r.path("/issues/%d/events", n), nil)
	var added []forge.Labelling
	for _, event := range events {
		if event.GetEvent() == "labeled" {
			added = append(added, forge.Labelling{ID: event.GetID(), Label: event.Label.GetName(), By: userOf(event.Actor), At: event.GetCreatedAt().Time})
		}
	}
	return added, explain("read the events of "+n.String(), err)
}
