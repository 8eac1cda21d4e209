package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"wavestack/forge"
	"wavestack/pipeline/run"
)

// Verdict says why a delivery was or was not acted on.
type Verdict string

// The verdicts on deliveries that are stored.
const (
	IssueRead  Verdict = "issue-read"
	RunsRead   Verdict = "runs-read"
	Unwatched  Verdict = "unwatched"
	NoInterest Verdict = "no-interest"
	Unserved   Verdict = "unserved"
)

// The verdicts on deliveries that are refused.
const (
	BadSignature Verdict = "bad-signature"
	UnknownForge Verdict = "unknown-forge"
	TooLarge     Verdict = "too-large"
	Unreadable   Verdict = "unreadable"
)

// Acted reports whether the delivery had anything read from the forge.
func (v Verdict) Acted() bool { return v == IssueRead || v == RunsRead }

func subjectOf(hint forge.Hint) Subject {
	switch {
	case hint.Number != 0:
		return IssueSubject(hint.Number)
	case hint.Branch != "":
		return BranchSubject(hint.Branch)
	case hint.Commit != "":
		return CommitSubject(hint.Commit)
	}
	return ""
}

// keepDeliveries stores a group, and hints once to each thread that any of it concerns.
func (s *Store) keepDeliveries(ctx context.Context, tx *sql.Tx, group []*arrival) error {
	var threads []run.ThreadKey
	for _, a := range group {
		concerned, verdict, err := a.weigh(ctx, tx)
		if err == nil {
			err = a.insert(ctx, tx, verdict)
		}
		if err != nil {
			return err
		}
		for _, n := range concerned {
			if thread := (run.ThreadKey{Repo: a.repo, Number: n}); !slices.Contains(threads, thread) {
				threads = append(threads, thread)
			}
		}
	}
	for _, thread := range threads {
		if err := s.hint(ctx, tx, thread.Repo, thread.Number); err != nil {
			return err
		}
	}
	return nil
}

// weigh finds the threads that a delivery concerns.
func (a *arrival) weigh(ctx context.Context, tx *sql.Tx) ([]forge.Number, Verdict, error) {
	subject := subjectOf(a.hint)
	if a.unserved {
		return nil, Unserved, nil
	} else if subject == "" {
		return nil, NoInterest, nil
	}
	switch numbers, err := watchers(ctx, tx, a.repo, subject); {
	case a.hint.Number != 0:
		return slices.Insert(numbers, 0, a.hint.Number), IssueRead, err
	case len(numbers) > 0:
		return numbers, RunsRead, err
	default:
		return nil, Unwatched, err
	}
}

func (a *arrival) insert(ctx context.Context, tx *sql.Tx, verdict Verdict) error {
	var comment forge.Comment
	if a.hint.NewComment != nil {
		comment = *a.hint.NewComment
	}
	_, err := tx.ExecContext(ctx, `INSERT INTO deliveries (repository, delivery, event, received_at, subject, verdict, comment, comment_body, body)
		VALUES ($1, $2, $3, `+now+`, $4, $5, NULLIF(CAST($6 AS BIGINT), 0), $7, $8)`,
		a.repo, a.hint.Delivery, a.hint.Event, subjectOf(a.hint), verdict, comment.ID, []byte(comment.Body), a.body)
	if err == nil && a.hint.Act != nil {
		_, err = tx.ExecContext(ctx, `INSERT INTO acts (repository, number, act) VALUES ($1, $2, $3)`, a.repo, a.hint.Number, asJSON(a.hint.Act))
	}
	return err
}

// Delivery is the record of a webhook.
type Delivery struct {
	Repo      run.RepoKey
	ID, Event string
	At        time.Time
	Subject   Subject
	Verdict   Verdict
	// Run is the newest of the issue that it was about, if that has one.
	Run run.ID
}

// Deliveries lists a page of webhooks, the newest first.
func (s *Store) Deliveries(ctx context.Context, page Page) ([]Delivery, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT repository, delivery, event, received_at, subject, verdict,
		coalesce((SELECT id FROM runs WHERE runs.repository = d.repository AND '#' || number = d.subject ORDER BY ordinal DESC LIMIT 1), '')
		FROM (SELECT id, repository, delivery, event, received_at, subject, verdict FROM deliveries ORDER BY id DESC LIMIT $1 OFFSET $2) AS d
		ORDER BY d.id DESC`, page.Size, page.Skip)
	return collect(rows, err, func(rows *sql.Rows, d *Delivery) error {
		return rows.Scan(&d.Repo, &d.ID, &d.Event, asTime(&d.At), &d.Subject, &d.Verdict, &d.Run)
	})
}

// Refusal counts the deliveries that were refused for one reason.
type Refusal struct {
	// Forge is empty unless the settings have it.
	Forge   string
	Verdict Verdict
	Times   int64
	// At and From are the time and the address of the last.
	At   time.Time
	From string
}

// CountRefusal adds to the count.
func (s *Store) CountRefusal(ctx context.Context, r Refusal) error {
	_, err := s.db.ExecContext(ctx, `INSERT INTO refusals (forge, verdict, times, last_at, last_from) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (forge, verdict) DO UPDATE SET times = refusals.times + excluded.times, last_at = excluded.last_at, last_from = excluded.last_from`,
		r.Forge, r.Verdict, r.Times, r.At.UnixMilli(), r.From)
	return err
}

// Refusals lists the counts, the latest first.
func (s *Store) Refusals(ctx context.Context) ([]Refusal, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT forge, verdict, times, last_at, last_from FROM refusals ORDER BY last_at DESC`)
	return collect(rows, err, func(rows *sql.Rows, r *Refusal) error {
		return rows.Scan(&r.Forge, &r.Verdict, &r.Times, asTime(&r.At), &r.From)
	})
}
