package store

import (
	"cmp"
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

func (a *arrival) topic() topic {
	switch hint := a.hint; {
	case hint.Number != 0:
		return topic{a.repo, IssueSubject(hint.Number)}
	case hint.Branch != "":
		return topic{a.repo, BranchSubject(hint.Branch)}
	case hint.Commit != "":
		return topic{a.repo, CommitSubject(hint.Commit)}
	}
	return topic{repo: a.repo}
}

func (a *arrival) verdict(watching []piece) Verdict {
	switch {
	case a.unserved:
		return Unserved
	case a.topic().subject == "":
		return NoInterest
	case a.hint.Number != 0:
		return IssueRead
	case len(watching) > 0:
		return RunsRead
	}
	return Unwatched
}

// keepDeliveries stores a group, and hints to each thread that any of it concerns.
func (s *Store) keepDeliveries(ctx context.Context, tx *sql.Tx, group []*arrival) error {
	var topics []topic
	var threads []piece
	for _, a := range group {
		if about := a.topic(); !slices.Contains(topics, about) {
			topics = append(topics, about)
		}
		if a.hint.Number != 0 {
			threads = append(threads, piece{Repo: a.repo, Number: a.hint.Number})
		}
	}
	watching, err := watchers(ctx, tx, topics)
	if err != nil {
		return err
	}
	if err := insertDeliveries(ctx, tx, group, watching); err != nil {
		return err
	}
	if err := insertActs(ctx, tx, group); err != nil {
		return err
	}
	for _, more := range watching {
		threads = append(threads, more...)
	}
	return s.hintAll(ctx, tx, threads)
}

func insertDeliveries(ctx context.Context, tx *sql.Tx, group []*arrival, watching map[topic][]piece) error {
	rows, args := values(group, `(?, ?, ?, `+now+`, ?, ?, NULLIF(CAST(? AS BIGINT), 0), ?, ?)`, func(a *arrival) []any {
		about, comment := a.topic(), cmp.Or(a.hint.NewComment, &forge.Comment{})
		return []any{a.repo, a.hint.Delivery, a.hint.Event, about.subject, a.verdict(watching[about]), comment.ID, []byte(comment.Body), a.body}
	})
	_, err := tx.ExecContext(ctx, `INSERT INTO deliveries
		(repository, delivery, event, received_at, subject, verdict, comment, comment_body, body)`+rows, args...)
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
