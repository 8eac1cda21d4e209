package github

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/internal/git"
)

// GitHub's caps on a check run.
const (
	maxCheckTitle       = 255
	maxCheckText        = 65535
	annotationsEachCall = 50
)

// postCheckRun can be repeated after a failure at any point. A run carries a digest
// of what it is to show, and GitHub counts the annotations that have arrived.
func (r *repo) postCheckRun(ctx context.Context, commit git.ID, status forge.Status) error {
	runs, err := r.checkRuns(ctx, commit, url.Values{"check_name": {status.Name}, "app_id": {strconv.FormatInt(r.options.AppID, 10)}})
	if err != nil {
		return err
	}
	var last *sdk.CheckRun
	if len(runs) > 0 {
		last = runs[len(runs)-1]
	}
	check, annotations := checkOf(status)
	id, sent := last.GetID(), last.GetOutput().GetAnnotationsCount()
	switch {
	case last.GetExternalID() == *check.ExternalID:
		if sent >= len(annotations) {
			return nil
		}
		annotations = annotations[sent:]
	case sent > 0, last.GetStatus() == "completed" && status.State == forge.StatusPending:
		id = 0 // neither annotations nor a conclusion can be taken back, but a new run hides the old
	}
	batches := slices.Collect(slices.Chunk(annotations, annotationsEachCall))
	if len(batches) == 0 {
		batches = append(batches, nil)
	}
	for _, batch := range batches {
		check.Output.Annotations = batch
		if id, err = r.writeCheckRun(ctx, commit, id, check); err != nil {
			return explain("post a check run on "+commit.Short(), err)
		}
	}
	return nil
}

// writeCheckRun updates a run, or creates one if id is 0.
func (r *repo) writeCheckRun(ctx context.Context, commit git.ID, id int64, check sdk.UpdateCheckRunOptions) (int64, error) {
	if id != 0 {
		_, _, err := r.api.Checks.UpdateCheckRun(ctx, r.owner, r.name, id, check)
		return id, err
	}
	run, _, err := r.api.Checks.CreateCheckRun(ctx, r.owner, r.name, sdk.CreateCheckRunOptions{
		HeadSHA: string(commit), Name: check.Name, DetailsURL: check.DetailsURL, ExternalID: check.ExternalID,
		Status: check.Status, Conclusion: check.Conclusion, Output: check.Output,
	})
	return run.GetID(), err
}

// checkOf puts the findings that name no file into the text, because an annotation needs one.
func checkOf(status forge.Status) (sdk.UpdateCheckRunOptions, []*sdk.CheckRunAnnotation) {
	var annotations []*sdk.CheckRunAnnotation
	var text strings.Builder
	for _, finding := range status.Findings {
		if finding.Path == "" {
			fmt.Fprintf(&text, "### %s\n\n%s\n\n", finding.Title, finding.Message)
			continue
		}
		annotations = append(annotations, &sdk.CheckRunAnnotation{
			Path: &finding.Path, StartLine: new(max(finding.Line, 1)), EndLine: new(max(finding.Line, 1)), AnnotationLevel: new("warning"),
			Title:   optional(clip(finding.Title, maxCheckTitle)),
			Message: new(clip(cmp.Or(finding.Message, finding.Title, status.Name), maxCheckText)),
		})
	}
	title := cmp.Or(status.Description, status.Name)
	check := sdk.UpdateCheckRunOptions{
		Name: status.Name, DetailsURL: optional(status.URL), Status: new("in_progress"),
		ExternalID: new(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", status)))),
		Output: &sdk.CheckRunOutput{
			Title:   new(clip(title, maxCheckTitle)),
			Summary: new(clip(cmp.Or(status.Summary, title), maxCheckText)),
			Text:    new(clip(text.String(), maxCheckText)),
		},
	}
	if status.State != forge.StatusPending {
		check.Status, check.Conclusion = new("completed"), new(results[status.State])
	}
	return check, annotations
}
