package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"wavestack/pipeline/run"
)

type stepRow struct {
	id  int64
	key run.Digest
}

// matchSteps makes the steps in hand those that the run lists. The holder of any other learns of it at its next heartbeat.
func (s *Store) matchSteps(ctx context.Context, tx *sql.Tx, l Lease, state *State) error {
	r := state.Run
	for _, id := range state.Taken {
		if _, err := tx.ExecContext(ctx, `UPDATE steps SET status = 'taken' WHERE id = $1`, id); err != nil {
			return err
		}
	}
	rows, err := tx.QueryContext(ctx, `SELECT id, key FROM steps WHERE run = $1 AND status IN ('wanted', 'finished')`, r.ID)
	inHand, err := collect(rows, err, func(rows *sql.Rows, row *stepRow) error { return rows.Scan(&row.id, &row.key) })
	if err != nil {
		return err
	}
	for _, row := range inHand {
		if slices.ContainsFunc(r.Running, func(step run.Step) bool { return step.Key() == row.key }) {
			continue
		}
		if _, err := tx.ExecContext(ctx, `UPDATE steps SET status = 'dropped' WHERE id = $1`, row.id); err != nil {
			return err
		}
		if err := endLease(ctx, tx, piece{l.Repo, l.Number, row.id}); err != nil {
			return err
		}
	}
	for _, step := range r.Running {
		key := step.Key()
		if slices.ContainsFunc(inHand, func(row stepRow) bool { return row.key == key }) {
			continue
		}
		p := l.piece
		err := tx.QueryRowContext(ctx, `INSERT INTO steps (run, key, step, status) VALUES ($1, $2, $3, 'wanted') RETURNING id`,
			r.ID, key, asJSON(&step)).Scan(&p.Step)
		if err == nil {
			err = s.want(ctx, tx, p, r.Priority)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func endLease(ctx context.Context, tx *sql.Tx, p piece) error {
	_, err := tx.ExecContext(ctx, `DELETE FROM leases WHERE `+thisLease, p.Repo, p.Number, p.Step)
	return err
}

// Step returns a lease's step, and its run as last saved.
func (s *Store) Step(ctx context.Context, l Lease) (run.Step, *run.Run, error) {
	var step run.Step
	var r run.Run
	err := s.db.QueryRowContext(ctx, `SELECT step, state FROM steps JOIN runs ON runs.id = steps.run
		WHERE steps.id = $1 AND status = 'wanted'`, l.Step).Scan(asJSON(&step), asJSON(&r))
	if errors.Is(err, sql.ErrNoRows) {
		err = ErrLeaseLost
	}
	return step, &r, err
}

// KeepBrief stores what an agent is about to be told, and returns how many briefs the step has had.
func (s *Store) KeepBrief(ctx context.Context, l Lease, brief string) (count int, err error) {
	err = s.asHolder(ctx, l, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `INSERT INTO briefs (step, brief) VALUES ($1, $2)`, l.Step, []byte(brief)); err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, `SELECT count(*) FROM briefs WHERE step = $1`, l.Step).Scan(&count)
	})
	return count, err
}

// Finish stores a step's outcome, and has its thread take it in.
func (s *Store) Finish(ctx context.Context, l Lease, outcome run.Outcome) error {
	return s.asHolder(ctx, l, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE steps SET status = 'finished', outcome = $2 WHERE id = $1`, l.Step, asJSON(&outcome)); err != nil {
			return err
		}
		if err := endLease(ctx, tx, l.piece); err != nil {
			return err
		}
		return s.want(ctx, tx, piece{Repo: l.Repo, Number: l.Number}, 1)
	})
}

// Finished is a step whose outcome has yet to go into its run.
type Finished struct {
	ID      int64
	Step    run.Step
	Outcome run.Outcome
}

// Finished lists the run's finished steps, in the order of their starts.
func (s *Store) Finished(ctx context.Context, id run.ID) ([]Finished, error) {
	rows, err := s.db.QueryContext(ctx, `SELECT id, step, outcome FROM steps
		WHERE run = $1 AND status IN ('wanted', 'finished') AND outcome IS NOT NULL ORDER BY id`, id)
	return collect(rows, err, func(rows *sql.Rows, f *Finished) error { return rows.Scan(&f.ID, asJSON(&f.Step), asJSON(&f.Outcome)) })
}
