package leak

import (
	"context"
	"errors"
	"slices"
	"strings"

	"wavestack/internal/git"
	"wavestack/pipeline/plan"
)

const (
	largeFile = 10 << 20
	// GitHub takes no file past this, and the scan would have to hold it in memory.
	hugeFile    = 100 << 20
	maxFindings = 20
)

var errEnough = errors.New("enough findings")

// Commits returns the first 20 reasons not to push the commits. Files within the allowed globs may
// hold anything but the bot's own secrets, so the globs must come from the server's settings.
func (s *Scanner) Commits(ctx context.Context, repo *git.Repo, commits []git.ID, allowed []string) ([]Finding, error) {
	scan := &scan{Scanner: s, repo: repo, allowed: allowed}
	for _, id := range commits {
		if err := scan.commit(ctx, id); errors.Is(err, errEnough) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	return scan.findings, nil
}

// scan is one call of Commits, and the commit that it has come to.
type scan struct {
	*Scanner
	repo     *git.Repo
	allowed  []string
	findings []Finding

	id      git.ID
	parents []git.ID
	// old holds the secrets that are known to be in a parent.
	old map[string]bool
}

func (s *scan) report(path string, line int, rule Rule) error {
	if finding := (Finding{s.id, s.Redact(path), line, rule}); !slices.Contains(s.findings, finding) {
		s.findings = append(s.findings, finding)
	}
	if len(s.findings) == maxFindings {
		return errEnough
	}
	return nil
}

func (s *scan) commit(ctx context.Context, id git.ID) error {
	commit, err := s.repo.Read(ctx, id)
	if err != nil {
		return err
	}
	s.id, s.parents, s.old = id, commit.Parents, map[string]bool{}
	header := []string{commit.Message, commit.Author.Name, commit.Author.Email, commit.Committer.Name, commit.Committer.Email}
	if err := s.content(ctx, git.Written{}, strings.Join(header, "\n")); err != nil {
		return err
	}
	written, err := s.repo.Written(ctx, id, s.parents)
	if err != nil {
		return err
	}
	var toRead []git.Written
	var blobs []git.File
	for _, file := range written {
		if rule := s.judge(file); rule != "" {
			if err := s.report(file.Path, 0, rule); err != nil {
				return err
			}
		} else if file.Mode != git.Submodule && file.Blob != file.Before.Blob {
			toRead, blobs = append(toRead, file), append(blobs, file.File)
		}
	}
	if err := s.repo.EachContent(ctx, blobs, func(i int, text string) error { return s.content(ctx, toRead[i], text) }); err != nil {
		return err
	}
	if slices.ContainsFunc(written, func(file git.Written) bool { return file.Mode == git.Link }) {
		return s.links(ctx)
	}
	return nil
}

// judge returns the rule that a file breaks by its name or size, if any. What the repository had already is its owners' choice.
func (s *scan) judge(file git.Written) Rule {
	var inName []match
	if file.Path != file.Before.Path {
		inName = append(s.findOwn(file.Path), findByRules("", file.Path)...)
	}
	switch {
	case entersGitFolder(file.Path):
		return GitFolder
	case file.Size > hugeFile && file.Blob != file.Before.Blob:
		return HugeFile
	case len(inName) > 0 && inName[0].rule == OwnSecret:
		return OwnSecret
	case plan.Covers(s.allowed, file.Path):
		return ""
	case len(inName) > 0:
		return inName[0].rule
	case file.Size > largeFile && file.Before.Size <= largeFile:
		return LargeFile
	case holdsCredentials(file.Path) && !holdsCredentials(file.Before.Path):
		return CredentialsFile
	}
	return ""
}

// content reports the new secrets in a file's text, or in the message if the file is zero.
func (s *scan) content(ctx context.Context, file git.Written, text string) error {
	matches := s.findOwn(text)
	if file.Path == "" || !plan.Covers(s.allowed, file.Path) {
		found, err := s.withoutOld(ctx, file.Before, text, findByRules(file.Path, text))
		if err != nil {
			return err
		}
		matches = append(matches, found...)
	}
	line, counted := 1, 0
	for _, m := range inOrder(matches) {
		line, counted = line+strings.Count(text[counted:m.start], "\n"), m.start
		if err := s.report(file.Path, line, m.rule); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// withoutOld drops the secrets that a parent holds. Most are in the same file, so that is read before the whole tree is searched.
func (s *scan) withoutOld(ctx context.Context, before git.File, text string, matches []match) (fresh []match, err error) {
	var earlier string
	if len(matches) > 0 && before.Size > 0 && before.Size <= hugeFile {
		keep := func(_ int, content string) error { earlier = content; return nil }
		if err := s.repo.EachContent(ctx, []git.File{before}, keep); err != nil {
			return nil, err
		}
	}
	for _, m := range matches {
		secret := text[m.start:m.end]
		old := s.old[secret] || strings.Contains(earlier, secret)
		for i := 0; i < len(s.parents) && !old; i++ {
			if old, err = s.repo.Holds(ctx, s.parents[i], secret); err != nil {
				return nil, err
			}
		}
		if old {
			s.old[strings.Clone(secret)] = true
		} else if fresh = append(fresh, m); len(fresh) == maxFindings {
			break
		}
	}
	return fresh, nil
}

// links looks at all of the commit's links, since a new one can lead an old one outside.
func (s *scan) links(ctx context.Context) error {
	links, err := s.repo.Links(ctx, s.id)
	if err != nil {
		return err
	}
	escaping := slices.DeleteFunc(escapingLinks(links), func(link string) bool { return plan.Covers(s.allowed, link) })
	for _, parent := range s.parents {
		before, err := s.repo.Links(ctx, parent)
		if err != nil {
			return err
		}
		escaped := escapingLinks(before)
		escaping = slices.DeleteFunc(escaping, func(link string) bool {
			_, found := slices.BinarySearch(escaped, link)
			return found && before[link] == links[link]
		})
	}
	for _, link := range escaping {
		if err := s.report(link, 0, EscapingLink); err != nil {
			return err
		}
	}
	return nil
}
