package gitea

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"

	"wavestack/forge"
)

func (r *repo) EnsureLabels(ctx context.Context, labels ...forge.Label) error {
	_, err := r.labelIDs(ctx, labels...)
	return err
}

// labelIDs finds each label in the repository or its organisation, or else creates it.
func (r *repo) labelIDs(ctx context.Context, labels ...forge.Label) ([]int64, error) {
	r.creatingLabels.Lock()
	defer r.creatingLabels.Unlock()
	known, err := untilEmpty("list the labels", func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		return r.api(ctx).ListRepoLabels(r.owner, r.name, sdk.ListLabelsOptions{ListOptions: page})
	})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(labels, func(label forge.Label) bool { return findLabel(known, label.Name) == nil }) {
		shared, err := r.organisationLabels(ctx)
		if err != nil {
			return nil, err
		}
		known = append(known, shared...)
	}
	var ids []int64
	for _, label := range labels {
		found := findLabel(known, label.Name)
		if found == nil {
			var resp *sdk.Response
			found, resp, err = r.api(ctx).CreateLabel(r.owner, r.name,
				sdk.CreateLabelOption{Name: label.Name, Color: label.Color, Description: label.Description})
			if err != nil {
				return nil, explain("create the label "+label.Name, resp, err)
			}
			known = append(known, found)
		}
		ids = append(ids, found.ID)
	}
	return ids, nil
}

// organisationLabels finds none if the owner is a person, or the token lacks read:organization.
func (r *repo) organisationLabels(ctx context.Context) ([]*sdk.Label, error) {
	return untilEmpty("list the organisation's labels", func(page sdk.ListOptions) ([]*sdk.Label, *sdk.Response, error) {
		labels, resp, err := r.api(ctx).ListOrgLabels(r.owner, sdk.ListOrgLabelsOptions{ListOptions: page})
		if hidden(resp) {
			return nil, resp, nil
		}
		return labels, resp, err
	})
}

func findLabel(labels []*sdk.Label, name string) *sdk.Label {
	for _, label := range labels {
		if strings.EqualFold(label.Name, name) {
			return label
		}
	}
	return nil
}

func (r *repo) AddLabel(ctx context.Context, n forge.Number, label forge.Label) error {
	ids, err := r.labelIDs(ctx, label)
	if err != nil {
		return err
	}
	_, resp, err := r.api(ctx).AddIssueLabels(r.owner, r.name, int64(n), sdk.IssueLabelsOption{Labels: ids})
	return explain("label "+n.String(), resp, err)
}

func (r *repo) RemoveLabel(ctx context.Context, n forge.Number, name string) error {
	labels, resp, err := r.api(ctx).GetIssueLabels(r.owner, r.name, int64(n), sdk.ListLabelsOptions{})
	if label := findLabel(labels, name); label != nil {
		resp, err = r.api(ctx).DeleteIssueLabel(r.owner, r.name, int64(n), label.ID)
	}
	return explain("remove a label from "+n.String(), resp, err)
}

// timelineEntry replaces the SDK's type, which cannot decode a label event.
type timelineEntry struct {
	ID      int64      `json:"id"`
	Type    string     `json:"type"`
	Body    string     `json:"body"` // "1" when a label was added
	User    *sdk.User  `json:"user"`
	Label   *sdk.Label `json:"label"`
	Created time.Time  `json:"created_at"`
}

// Labellings reads the timeline, which comes whole when no page is asked for.
func (r *repo) Labellings(ctx context.Context, n forge.Number) ([]forge.Labelling, error) {
	timeline, resp, err := r.request[[]timelineEntry](ctx, http.MethodGet, fmt.Sprintf("/issues/%d/timeline", n), nil)
	var added []forge.Labelling
	for _, entry := range timeline {
		if entry.Type == "label" && entry.Body == "1" && entry.Label != nil {
			added = append(added, forge.Labelling{ID: entry.ID, Label: entry.Label.Name, By: userOf(entry.User), At: entry.Created})
		}
	}
	return added, r.explainOn(ctx, n, "read the timeline of", resp, err)
}
