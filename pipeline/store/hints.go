package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"wavestack/forge"
	"wavestack/internal/git"
	"wavestack/pipeline/run"
)

// Subject is something in a repository that a thread can watch.
type Subject string

// IssueSubject stands for an issue or a pull request.
func IssueSubject(n forge.Number) Subject { return Subject(n.String()) }

// BranchSubject stands for a branch.
func BranchSubject(name string) Subject { return Subject("branch " + name) }

// CommitSubject stands for the checks on a commit.
func CommitSubject(id git.ID) Subject { return Subject("commit " + id) }

// EverySweep is watched by the threads that the sweep reads when they are due, changed or not.
const EverySweep Subject = "sweep"

// FirstWritten returns a comment as its webhook gave it, if one did.
func (s *Store) FirstWritten(ctx context.Context, repo run.RepoKey, id forge.CommentID) (body string, known bool, err error) {
	var text []byte
	err = s.db.QueryRowContext(ctx, `SELECT comment_body FROM deliveries WHERE repository = $1 AND comment = $2 ORDER BY id LIMIT 1`,
		repo, id).Scan(&text)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return string(text), err == nil, err
}

// Watched reports whether any thread watches the subject.
func (s *Store) Watched(ctx context.Context, repo run.RepoKey, subject Subject) (watched bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT count(*) > 0 FROM watches WHERE repository = $1 AND subject = $2`, repo, subject).Scan(&watched)
	return watched, err
}

func (s *Store) hintIssue(ctx context.Context, tx *sql.Tx, repo run.RepoKey, n forge.Number) error {
	if err := s.hint(ctx, tx, repo, n); err != nil {
		return err
	}
	return s.hintWatchers(ctx, tx, repo, IssueSubject(n))
}

func (s *Store) hintWatchers(ctx context.Context, tx *sql.Tx, repo run.RepoKey, subject Subject) error {
	about := topic{repo, subject}
	threads, err := watchers(ctx, tx, []topic{about})
	if err != nil {
		return err
	}
	return s.hintAll(ctx, tx, threads[about])
}

// topic names a subject among all repositories.
type topic struct {
	repo    run.RepoKey
	subject Subject
}

// watchers finds the threads that watch each of up to maxRows topics.
func watchers(ctx context.Context, tx *sql.Tx, topics []topic) (map[topic][]piece, error) {
	threads := map[topic][]piece{}
	asked, args := values(topics, `(?, ?)`, func(t topic) []any { return []any{t.repo, t.subject} })
	rows, err := tx.QueryContext(ctx, `SELECT repository, subject, number
		FROM (`+asked+`) AS asked CROSS JOIN watches WHERE repository = column1 AND subject = column2`, args...)
	_, err = collect(rows, err, func(rows *sql.Rows, t *topic) error {
		var n forge.Number
		err := rows.Scan(&t.repo, &t.subject, &n)
		threads[*t] = append(threads[*t], piece{Repo: t.repo, Number: n})
		return err
	})
	return threads, err
}

func (s *Store) hint(ctx context.Context, tx *sql.Tx, repo run.RepoKey, n forge.Number) error {
	return s.hintAll(ctx, tx, []piece{{Repo: repo, Number: n}})
}

// hintAll has each of the threads read once, however often it is listed.
func (s *Store) hintAll(ctx context.Context, tx *sql.Tx, threads []piece) error {
	slices.SortFunc(threads, func(a, b piece) int { return cmp.Or(cmp.Compare(a.Repo, b.Repo), cmp.Compare(a.Number, b.Number)) })
	for some := range slices.Chunk(slices.Compact(threads), maxRows) {
		rows, args := values(some, `(?, ?, 1)`, func(p piece) []any { return []any{p.Repo, p.Number} })
		_, err := tx.ExecContext(ctx, `INSERT INTO threads (repository, number, hints)`+rows+`
			ON CONFLICT (repository, number) DO UPDATE SET hints = threads.hints + 1`, args...)
		if err == nil {
			err = s.wantAll(ctx, tx, some, 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
