package store

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"wavestack/pipeline/run"
)

// Page is a part of a long list.
type Page struct{ Skip, Size int }

const selectListed = `SELECT repository, number, state, (SELECT coalesce(sum(usd), 0) FROM spend WHERE run = runs.id) FROM runs `

// scanListed adds to a run's cost that of the calls which are under way.
func scanListed(rows *sql.Rows, l *ListedRun) error {
	var cost float64
	if err := rows.Scan(&l.Thread.Repo, &l.Thread.Number, asJSON(&l.Run), &cost); err != nil {
		return err
	}
	l.Run.CostUSD = max(l.Run.CostUSD, cost)
	return nil
}

// RunsIn lists a page of the runs that are in one of the phases, the newest first.
func (s *Store) RunsIn(ctx context.Context, phases []run.Phase, page Page) ([]ListedRun, error) {
	args, marks := []any{page.Size, page.Skip}, []string{}
	for _, phase := range phases {
		args = append(args, phase)
		marks = append(marks, fmt.Sprint("$", len(args)))
	}
	rows, err := s.db.QueryContext(ctx, selectListed+`WHERE id IN
		(SELECT id FROM runs WHERE phase IN (`+strings.Join(marks, ", ")+`) ORDER BY since DESC, id LIMIT $1 OFFSET $2)
		ORDER BY since DESC, id`, args...)
	return collect(rows, err, scanListed)
}

// RunByID returns one run, or sql.ErrNoRows.
func (s *Store) RunByID(ctx context.Context, id run.ID) (ListedRun, error) {
	rows, err := s.db.QueryContext(ctx, selectListed+`WHERE id = $1`, id)
	return only(collect(rows, err, scanListed))
}

// StepRecord is a step, and what has become of it.
type StepRecord struct {
	run.Step
	ID int64
	// Outcome is nil until the step has finished. One that was Dropped before that never gets any.
	Outcome *run.Outcome
	Dropped bool
	// Held is set while a worker has the step. Started is when the last one began, and is zero in its first second.
	Held    bool
	Started time.Time
}

const selectStepRecords = `SELECT steps.id, steps.step, coalesce(outcome, 'null'), status = 'dropped', coalesce(held, FALSE),
	(SELECT started_at FROM logs WHERE logs.step = steps.id ORDER BY logs.id DESC LIMIT 1)
	FROM steps JOIN runs ON runs.id = steps.run
	LEFT JOIN leases ON leases.repository = runs.repository AND leases.number = runs.number AND leases.step = steps.id
	WHERE run = $1 `

func scanStepRecord(rows *sql.Rows, r *StepRecord) error {
	return rows.Scan(&r.ID, asJSON(&r.Step), asJSON(&r.Outcome), &r.Dropped, &r.Held, asTime(&r.Started))
}

// StepRecords lists a run's steps, in the order in which they were wanted.
func (s *Store) StepRecords(ctx context.Context, id run.ID) ([]StepRecord, error) {
	rows, err := s.db.QueryContext(ctx, selectStepRecords+`ORDER BY steps.id`, id)
	return collect(rows, err, scanStepRecord)
}

// StepRecord returns one step of a run, or sql.ErrNoRows.
func (s *Store) StepRecord(ctx context.Context, id run.ID, step int64) (StepRecord, error) {
	rows, err := s.db.QueryContext(ctx, selectStepRecords+`AND steps.id = $2`, id, step)
	return only(collect(rows, err, scanStepRecord))
}

// StepBriefs lists what a step's agent was told, each time that it was started.
func (s *Store) StepBriefs(ctx context.Context, step int64) ([]string, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT brief FROM briefs WHERE step = $1 ORDER BY id`, step)
	return collect(rows, err, func(rows *sql.Rows, brief *string) error { return rows.Scan(brief) })
}

func only[T any](found []T, err error) (one T, _ error) {
	if err != nil {
		return one, err
	} else if len(found) == 0 {
		return one, sql.ErrNoRows
	}
	return found[0], nil
}

// instant reads a column of milliseconds as a time, and null as none.
type instant struct{ time *time.Time }

func asTime(t *time.Time) instant { return instant{t} }

func (i instant) Scan(column any) error {
	if milliseconds, ok := column.(int64); ok {
		*i.time = time.UnixMilli(milliseconds).UTC()
	}
	return nil
}
