package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// overlap is how late a forge may list a change. Each stretch of time is listed again for so long.
const overlap = 2 * time.Minute

// FirstSeen returns how far back the bot looks in a repository, unless it has never been registered.
func (s *Store) FirstSeen(ctx context.Context, repo run.RepoKey) (first time.Time, known bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT first_seen FROM repositories WHERE repository = $1`, repo).Scan(asTime(&first))
	if errors.Is(err, sql.ErrNoRows) {
		return first, false, nil
	}
	return first, err == nil, err
}

// Register returns when a repository was first seen, which for a new one is the time given.
func (s *Store) Register(ctx context.Context, repo run.RepoKey, start time.Time) (time.Time, error) {
	_, err := s.db.ExecContext(ctx, `INSERT INTO repositories (repository, first_seen, swept_to) VALUES ($1, $2, $2) ON CONFLICT DO NOTHING`,
		repo, start.UnixMilli())
	if err != nil {
		return time.Time{}, err
	}
	first, _, err := s.FirstSeen(ctx, repo)
	return first, err
}

// BeginSweep returns the time from which to list issues. No sweep is due if any server began one within the pause.
func (s *Store) BeginSweep(ctx context.Context, repo run.RepoKey, pause time.Duration) (from time.Time, due bool, err error) {
	var swept int64
	err = s.db.QueryRowContext(ctx, `UPDATE repositories SET swept_at = `+now+`
		WHERE repository = $1 AND abs(`+now+` - swept_at) >= $2 RETURNING swept_to`, repo, pause.Milliseconds()).Scan(&swept)
	if errors.Is(err, sql.ErrNoRows) {
		return time.Time{}, false, nil
	}
	return time.UnixMilli(swept), err == nil, err
}

// Sweep has the live runs read that are due, and those of the listed issues that have changed since they were last listed.
func (s *Store) Sweep(ctx context.Context, repo run.RepoKey, listed []forge.Issue) error {
	var newest time.Time
	for _, issue := range listed {
		if issue.Updated.After(newest) {
			newest = issue.Updated
		}
	}
	// One long transaction would keep the other servers from renewing their leases.
	for _, issue := range listed {
		if err := s.transact(ctx, func(tx *sql.Tx) error { return s.sight(ctx, tx, repo, issue, newest) }); err != nil {
			return err
		}
	}
	return s.transact(ctx, func(tx *sql.Tx) error {
		if err := moveOn(ctx, tx, repo); err != nil {
			return err
		}
		return s.hintDueRuns(ctx, tx, repo)
	})
}

// hintDueRuns is for what does not show in a list of issues, such as a status or a push.
func (s *Store) hintDueRuns(ctx context.Context, tx *sql.Tx, repo run.RepoKey) error {
	rows, err := tx.QueryContext(ctx, `SELECT repository, number FROM watches WHERE repository = $1 AND subject = $2 AND due_at <= `+now, repo, EverySweep)
	due, err := collect(rows, err, func(rows *sql.Rows, p *piece) error { return rows.Scan(&p.Repo, &p.Number) })
	if err != nil {
		return err
	}
	return s.hintAll(ctx, tx, due)
}

// sight has a changed issue read. A forge's times are whole seconds, so a
// change in the newest second is read once more after that is certainly over.
func (s *Store) sight(ctx context.Context, tx *sql.Tx, repo run.RepoKey, issue forge.Issue, newest time.Time) error {
	news, err := changed(tx.ExecContext(ctx, `INSERT INTO sightings (repository, number, updated, seen_at, settled) VALUES ($1, $2, $3, `+now+`, $4)
		ON CONFLICT (repository, number, updated) DO UPDATE SET settled = TRUE
		WHERE NOT sightings.settled AND (excluded.settled OR sightings.seen_at + 1000 <= excluded.seen_at)`,
		repo, issue.Number, issue.Updated.UnixMilli(), issue.Updated.Before(newest)))
	if !news {
		return err
	}
	return s.hintIssue(ctx, tx, repo, issue.Number)
}

// moveOn starts the next sweep after each change that has been known for the whole overlap, since all earlier ones are listed by now.
func moveOn(ctx context.Context, tx *sql.Tx, repo run.RepoKey) error {
	_, err := tx.ExecContext(ctx, `UPDATE repositories SET swept_to = coalesce(
		(SELECT max(updated) + 1000 FROM sightings WHERE repository = $1 AND updated >= swept_to AND seen_at + $2 <= `+now+`), swept_to)
		WHERE repository = $1`, repo, overlap.Milliseconds())
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, `DELETE FROM sightings
		WHERE repository = $1 AND updated < (SELECT swept_to FROM repositories WHERE repository = $1)`, repo)
	return err
}

// HintLiveRuns has every run that is under way read.
func (s *Store) HintLiveRuns(ctx context.Context, repo run.RepoKey) error {
	return s.transact(ctx, func(tx *sql.Tx) error { return s.hintWatchers(ctx, tx, repo, EverySweep) })
}
