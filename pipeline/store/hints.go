package store

import (
	"context"
	"database/sql"
	"errors"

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

// EverySweep is watched by the threads that are read at each sweep, changed or not.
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

func watchers(ctx context.Context, tx *sql.Tx, repo run.RepoKey, subject Subject) ([]forge.Number, error) {
	rows, err := tx.QueryContext(ctx, `SELECT number FROM watches WHERE repository = $1 AND subject = $2`, repo, subject)
	return collect(rows, err, func(rows *sql.Rows, n *forge.Number) error { return rows.Scan(n) })
}

func (s *Store) hintWatchers(ctx context.Context, tx *sql.Tx, repo run.RepoKey, subject Subject) error {
	numbers, err := watchers(ctx, tx, repo, subject)
	for _, n := range numbers {
		if err == nil {
			err = s.hint(ctx, tx, repo, n)
		}
	}
	return err
}

func (s *Store) hint(ctx context.Context, tx *sql.Tx, repo run.RepoKey, n forge.Number) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO threads (repository, number, hints) VALUES ($1, $2, 1)
		ON CONFLICT (repository, number) DO UPDATE SET hints = threads.hints + 1`, repo, n)
	if err != nil {
		return err
	}
	return s.want(ctx, tx, piece{Repo: repo, Number: n}, 1)
}
