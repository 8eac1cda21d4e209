package demo

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	sdk "code.gitea.io/sdk/gitea"
)

// play labels the issue and follows the run to its end.
func (d *demo) play(ctx context.Context) error {
	if d.Agent == StandIn && !d.Attended {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, 5*time.Minute, errors.New("the run did not end within five minutes"))
		defer cancel()
	}
	if err := poll(ctx, d.botIsUp); err != nil {
		return err
	}
	if err := d.introduce(); err != nil {
		return err
	}
	if err := d.repo.Label(ctx, d.Issue, startLabel); err != nil {
		return err
	}
	d.say(fmt.Sprintf("\nLabelled #%d %s.", d.Issue, startLabel))
	if err := poll(ctx, d.follow); err != nil {
		return err
	}
	if err := d.verify(ctx); err != nil || !d.Attended {
		return err
	}
	d.say("\nGitea stays up for you to look around. Press Ctrl-C to stop.")
	<-ctx.Done()
	return nil
}

func poll(ctx context.Context, done func(context.Context) (bool, error)) error {
	for tick := time.Tick(200 * time.Millisecond); ; {
		if finished, err := done(ctx); finished || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-tick:
		}
	}
}

func (d *demo) botIsUp(ctx context.Context) (bool, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, d.AdminURL+"/healthz", nil)
	if err != nil {
		return false, err
	}
	resp, err := http.DefaultClient.Do(req)
	return err == nil && resp.Body.Close() == nil, nil
}

func (d *demo) sayOnce(line string) {
	if !d.shown[line] {
		d.shown[line] = true
		d.say(line)
	}
}

// follow shows what is new on the forge, merges a layer if it is the demo's turn, and reports whether the issue is closed.
func (d *demo) follow(ctx context.Context) (bool, error) {
	issues, err := d.repo.Issues(ctx)
	if err != nil {
		return false, err
	}
	pulls, err := d.repo.Pulls(ctx)
	if err != nil {
		return false, err
	}
	var parent *sdk.Issue
	for _, issue := range issues {
		if issue.Index == d.Issue {
			parent = issue
		} else if d.sayOnce(fmt.Sprintf("Ticket       #%d %s", issue.Index, issue.Title)); issue.State == sdk.StateClosed {
			d.sayOnce(fmt.Sprintf("Closed       #%d", issue.Index))
		}
	}
	for _, pull := range pulls {
		if d.sayOnce(fmt.Sprintf("Pull request #%d %s  %s", pull.Index, pull.Title, pull.HTMLURL)); pull.HasMerged {
			d.sayOnce(fmt.Sprintf("Merged       #%d", pull.Index))
		}
	}
	labelled := func(name string) bool {
		return slices.ContainsFunc(parent.Labels, func(label *sdk.Label) bool { return label.Name == name })
	}
	switch {
	case parent == nil:
		return false, errors.New("the issue was deleted")
	case parent.State == sdk.StateClosed:
		return d.showComment(ctx, "## Resolution")
	case labelled("ready-for-human") || labelled("needs-info"):
		if shown, err := d.showComment(ctx, "### wavestack: "); err != nil || !shown || d.Attended {
			return false, err
		}
		return false, errors.New("the run needs a person: run the demo on a terminal to take part")
	case labelled("review") && d.Attended:
		d.sayOnce("\nThe stack is ready. Review it in your browser, and merge it from the bottom up. Ctrl-C stops the demo.")
	case labelled("review"):
		d.sayOnce("\nThe stack is ready. With no terminal to wait on, the demo squash-merges it from the bottom up.")
		return false, d.mergeLowest(ctx, pulls)
	}
	return false, nil
}

// mergeLowest waits, as a reviewer would, until the layer stands on the trunk's tip.
func (d *demo) mergeLowest(ctx context.Context, pulls []*sdk.PullRequest) error {
	i := slices.IndexFunc(pulls, func(pull *sdk.PullRequest) bool { return pull.State == sdk.StateOpen })
	if i < 0 || pulls[i].Base.Ref != "main" || pulls[i].MergeBase != pulls[i].Base.Sha {
		return nil
	}
	return d.repo.Merge(ctx, pulls[i].Index, sdk.MergeStyleSquash, false)
}

// showComment prints the newest comment that opens with some text, without what a browser would hide.
func (d *demo) showComment(ctx context.Context, opening string) (bool, error) {
	comments, err := d.repo.Comments(ctx, d.Issue)
	for _, comment := range slices.Backward(comments) {
		if strings.HasPrefix(comment.Body, opening) {
			d.lastShown = comment.Body
			body, _, _ := strings.Cut(comment.Body, "<!--")
			body, _, _ = strings.Cut(body, "<details>")
			d.sayOnce("\n" + strings.TrimSpace(body))
			return true, nil
		}
	}
	return false, err
}
