package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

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

// deliveriesKept is how long a webhook's body is stored.
const deliveriesKept = 7 * 24 * time.Hour

// Deliver stores a webhook, and has the threads that it concerns read.
func (s *Store) Deliver(ctx context.Context, repo run.RepoKey, hint forge.Hint, body []byte) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		var comment forge.Comment
		if hint.NewComment != nil {
			comment = *hint.NewComment
		}
		_, err := tx.ExecContext(ctx, `INSERT INTO deliveries (repository, delivery, event, received_at, body, comment, comment_body)
			VALUES ($1, $2, $3, $4, $5, NULLIF($6, 0), $7)`,
			repo, hint.Delivery, hint.Event, time.Now().UnixMilli(), body, comment.ID, comment.Body)
		switch {
		case err != nil:
			return err
		case hint.Number != 0:
			return s.hintIssue(ctx, tx, repo, hint.Number)
		case hint.Branch != "":
			return s.hintWatchers(ctx, tx, repo, BranchSubject(hint.Branch))
		case hint.Commit != "":
			return s.hintWatchers(ctx, tx, repo, CommitSubject(hint.Commit))
		}
		return nil
	})
}

// FirstWritten returns a comment as its webhook gave it, if one did.
func (s *Store) FirstWritten(ctx context.Context, repo run.RepoKey, id forge.CommentID) (body string, known bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT comment_body FROM deliveries WHERE repository = $1 AND comment = $2 ORDER BY id LIMIT 1`,
		repo, id).Scan(&body)
	if errors.Is(err, sql.ErrNoRows) {
		return "", false, nil
	}
	return body, err == nil, err
}

// Watched reports whether any thread watches the subject.
func (s *Store) Watched(ctx context.Context, repo run.RepoKey, subject Subject) (watched bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT count(*) > 0 FROM watches WHERE repository = $1 AND subject = $2`, repo, subject).Scan(&watched)
	return watched, err
}

// Progress says how far back the bot looks in a repository.
type Progress struct {
	FirstSeen time.Time
	// SweptTo is the time from which the next sweep reads.
	SweptTo time.Time
}

// Register returns a repository's progress. One that is new starts at the time given.
func (s *Store) Register(ctx context.Context, repo run.RepoKey, start time.Time) (Progress, error) {
	var first, swept int64
	err := s.db.QueryRowContext(ctx, `INSERT INTO repositories (repository, first_seen, swept_to) VALUES ($1, $2, $2)
		ON CONFLICT (repository) DO UPDATE SET first_seen = repositories.first_seen
		RETURNING first_seen, swept_to`, repo, start.UnixMilli()).Scan(&first, &swept)
	return Progress{time.UnixMilli(first), time.UnixMilli(swept)}, err
}

// Sweep records how far a sweep has read, and has what it found read too.
func (s *Store) Sweep(ctx context.Context, repo run.RepoKey, changed []forge.Number, to time.Time) error {
	return s.transact(ctx, func(tx *sql.Tx) error {
		for _, n := range changed {
			if err := s.hintIssue(ctx, tx, repo, n); err != nil {
				return err
			}
		}
		_, moved := tx.ExecContext(ctx, `UPDATE repositories SET swept_to = $2 WHERE repository = $1`, repo, to.UnixMilli())
		_, pruned := tx.ExecContext(ctx, `DELETE FROM deliveries WHERE received_at < $1`, time.Now().Add(-deliveriesKept).UnixMilli())
		return errors.Join(moved, pruned, s.hintWatchers(ctx, tx, repo, EverySweep))
	})
}

func (s *Store) hintIssue(ctx context.Context, tx *sql.Tx, repo run.RepoKey, n forge.Number) error {
	return errors.Join(s.hint(ctx, tx, repo, n), s.hintWatchers(ctx, tx, repo, IssueSubject(n)))
}

func (s *Store) hintWatchers(ctx context.Context, tx *sql.Tx, repo run.RepoKey, subject Subject) error {
	rows, err := tx.QueryContext(ctx, `SELECT number FROM watches WHERE repository = $1 AND subject = $2`, repo, subject)
	watchers, err := collect(rows, err, func(rows *sql.Rows, n *forge.Number) error { return rows.Scan(n) })
	for _, n := range watchers {
		err = errors.Join(err, s.hint(ctx, tx, repo, n))
	}
	return err
}

func (s *Store) hint(ctx context.Context, tx *sql.Tx, repo run.RepoKey, n forge.Number) error {
	_, err := tx.ExecContext(ctx, `INSERT INTO threads (repository, number, hints) VALUES ($1, $2, 1)
		ON CONFLICT (repository, number) DO UPDATE SET hints = threads.hints + 1`, repo, n)
	if err != nil {
		return err
	}
	return s.want(ctx, tx, job{Repo: repo, Number: n}, 1)
}
