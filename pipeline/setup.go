package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"wavestack/config"
	"wavestack/internal/git"
	"wavestack/internal/textfile"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/run"
	"wavestack/stack"
)

// setUp reads the repository's settings, at the start and at each resume.
func (s *Session) setUp(ctx context.Context) error {
	r := s.Run
	now, err := TakeSnapshot(ctx, s.Repo, s.mirror)
	if err != nil {
		return err
	}
	settings, library, err := now.Settings(ctx, s.Settings)
	if err == nil {
		err = s.assembleTeam(library, settings)
	}
	if err != nil {
		return err
	}
	trunk := cmp.Or(settings.Trunk, now.DefaultBranch)
	if len(r.Stack.Layers) > 0 && now.Branches[r.Stack.Trunk] != "" { // a stack keeps its trunk, unless that was renamed
		trunk = r.Stack.Trunk
	}
	if settings.Commands, err = now.Detect(ctx, trunk, settings.Commands); err != nil {
		return err
	}
	if r.Guidance, err = now.guidance(ctx); err != nil {
		return err
	}

	tip := now.Branches[trunk]
	if !r.Started() && (tip != r.Start || settings.Commands != r.Settings.Commands) {
		r.TrunkGate = nil
	}
	if settings.Commands != r.Settings.Commands { // the results for layers that have landed are only a record
		maps.DeleteFunc(r.Gates, func(tree git.ID, _ *run.Gate) bool {
			return !slices.ContainsFunc(r.Stack.Layers, func(l *stack.Layer) bool { return l.Landed != "" && l.Tree == tree })
		})
	}
	if r.Stack.Trunk = trunk; len(r.Stack.Layers) == 0 {
		r.Stack.TrunkTip, r.Stack.Floor = tip, tip
		r.Stack.Slug = slug(r, slices.Collect(maps.Keys(now.Branches)))
	} else if err := s.observe(ctx); err != nil { // the park may have kept the stack from being read
		return err
	}
	if !r.Started() || r.Planning.Draft == nil {
		r.Start = cmp.Or(r.Stack.Tip(), r.Stack.Top(), r.Stack.Floor)
	}
	if !r.Started() || r.Origin == "" {
		r.Origin = r.Start
	}
	r.Planning.At, r.Planning.Base = cmp.Or(r.Planning.At, r.Flow.Entry(flow.Planning)), r.Start
	r.Stack.MergeOnly = settings.Restack == config.Merge
	r.Settings, r.SetUp = settings, true
	return s.readRules(ctx, now.Branches[now.DefaultBranch])
}

// StartError says why a run cannot start with the spec or the flow that was asked for.
type StartError struct{ Cause error }

func (e StartError) Error() string { return e.Cause.Error() }

// SpecFile freezes a file of the default branch as a spec.
func (r *Repository) SpecFile(ctx context.Context, name string) (run.Spec, error) {
	now, err := TakeSnapshot(ctx, r.Repo, r.mirror)
	if err != nil {
		return run.Spec{}, err
	}
	name = strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(name, `\`, "/")), "/")
	tip := now.Branches[now.DefaultBranch]
	var content []byte
	if err = fs.ErrNotExist; tip != "" && name != "" {
		content, err = now.Git.ReadFile(ctx, tip, name, run.MaxSpec)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return run.Spec{}, StartError{fmt.Errorf("there is no file %s on the branch %s", name, now.DefaultBranch)}
	} else if _, tooLarge := errors.AsType[*git.TooLargeError](err); tooLarge {
		return run.Spec{}, StartError{err}
	} else if err != nil {
		return run.Spec{}, err
	}
	text, err := textfile.Decode(name, content)
	if err != nil {
		return run.Spec{}, StartError{err}
	}
	info, err := r.Describe(ctx)
	return run.Spec{Text: text, Path: name, URL: r.FileURL(info, tip, name)}, err
}

var (
	accents   = regexp.MustCompile(`\pM`)
	slugWords = regexp.MustCompile(`[a-z0-9]+`)
)

// slug names the run's branches after its issue, apart from those of every earlier run.
func slug(r *run.Run, branches []string) string {
	const longest = 40
	title := strings.ToLower(accents.ReplaceAllString(norm.NFKD.String(r.Issue.Title), ""))
	var name string
	for _, word := range slugWords.FindAllString(title, -1) {
		if len(name)+len(word) > longest {
			break
		}
		name += word + "-"
	}
	if name == "" || name[0] < 'a' {
		name = "issue-" + name
	}
	for ordinal := r.Earlier + 1; ; ordinal++ {
		slug := fmt.Sprintf("%s%d", name, r.Issue.Number)
		if ordinal > 1 {
			slug = fmt.Sprintf("%sr%d-%d", name, ordinal, r.Issue.Number)
		}
		if !slices.ContainsFunc(branches, func(branch string) bool { return strings.HasPrefix(branch, slug+"-L") }) {
			return slug
		}
	}
}
