package gate

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
	"wavestack/pipeline/proof"
	"wavestack/pipeline/run"
)

// Scope is what one change may touch.
type Scope struct {
	// Files may be changed freely, and any other file that is not protected for one of the Reasons.
	Files   []string
	Reasons []run.Grant
	// Unprotected lifts the protection of some paths.
	Unprotected []string
}

// protected files would let a change steer the bot, reach the CI's secrets or pick its own reviewers.
var protected = []string{
	".wavestack.yaml", ".wavestack/", ".github/workflows/", ".gitea/workflows/", ".forgejo/workflows/", "**/CODEOWNERS",
}

var (
	generatedPath   = regexp.MustCompile(`\.pb\.\w+$|_pb2(_grpc)?\.pyi?$|[._](gen|generated)\.\w+$|(^|/)(zz_generated[^/]*$|__generated__/)|\.snap$`)
	generatedHeader = regexp.MustCompile(`Code generated .* DO NOT EDIT|@generated`)
)

// Refusal is a change that went outside its scope.
type Refusal struct{ Unexplained, Protected []string }

func (r *Refusal) Error() string {
	var faults []string
	if len(r.Protected) > 0 {
		faults = append(faults, "no agent may change these files, unless the server's allowed_paths lists them: "+some(r.Protected))
	}
	if len(r.Unexplained) > 0 {
		faults = append(faults, "these files are outside the scope, and extra_files gives no reason for changing them: "+some(r.Unexplained))
	}
	return strings.Join(faults, "\n")
}

func some(paths []string) string {
	const most = 20
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// Check returns the files that the change from base to commit was granted, or a *Refusal.
func (s Scope) Check(ctx context.Context, repo *git.Repo, base, commit git.ID) ([]run.Grant, error) {
	changes, err := repo.Changes(ctx, base, commit)
	if err != nil {
		return nil, err
	}
	var refusal Refusal
	var outside []git.Change
	for _, change := range changes {
		switch {
		case plan.Covers(protected, change.Path) && !plan.Covers(s.Unprotected, change.Path):
			refusal.Protected = append(refusal.Protected, change.Path)
		case plan.Covers(s.Files, change.Path), plan.IsLockFile(change.Path), generatedPath.MatchString(change.Path),
			change.Added && proof.IsTest(change.Path):
		default:
			outside = append(outside, change)
		}
	}
	if outside, err = withoutGenerated(ctx, repo, base, commit, outside); err != nil {
		return nil, err
	}
	var granted []run.Grant
	for _, change := range outside {
		i := slices.IndexFunc(s.Reasons, func(g run.Grant) bool { return g.Covers(change.Path) })
		if i < 0 {
			refusal.Unexplained = append(refusal.Unexplained, change.Path)
		} else {
			granted = append(granted, run.Grant{Path: change.Path, Reason: s.Reasons[i].Reason})
		}
	}
	if len(refusal.Protected)+len(refusal.Unexplained) > 0 {
		return nil, &refusal
	}
	return granted, nil
}

// withoutGenerated goes by what a file was before the change, so that a change cannot excuse itself.
func withoutGenerated(ctx context.Context, repo *git.Repo, base, commit git.ID, changes []git.Change) ([]git.Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	marks, err := repo.Attribute(ctx, base, "linguist-generated", paths)
	changes = slices.DeleteFunc(changes, func(change git.Change) bool {
		if mark := marks[change.Path]; mark == "set" || mark == "true" {
			return true
		}
		version := base
		if change.Added {
			version = commit
		}
		content, _ := repo.ReadFile(ctx, version, change.Path, 16<<20) // what cannot be read has no header
		return generatedHeader.Match(content[:min(len(content), 1<<10)])
	})
	return changes, cmp.Or(err, ctx.Err())
}
