package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"wavestack/pipeline/run"
)

// State is a thread and its newest run, which may be nil or over.
type State struct {
	Thread run.Thread
	Run    *run.Run
	// Hints counts the signs of news on the forge, and HintsRead those that have been followed up.
	Hints, HintsRead int64
	// Taken lists the steps whose outcomes have gone into Run since it was saved.
	Taken []int64
	// Rest is how long after a save the sweep need not read the thread.
	Rest time.Duration
}

// Load reads the state of a lease's thread.
func (s *Store) Load(ctx context.Context, l Lease) (*State, error) {
	state := &State{}
	err := s.db.QueryRowContext(ctx, `SELECT state, hints, hints_read FROM threads WHERE repository = $1 AND number = $2`,
		l.Repo, l.Number).Scan(asJSON(&state.Thread), &state.Hints, &state.HintsRead)
	if err != nil {
		return nil, err
	}
	err = s.db.QueryRowContext(ctx, `SELECT state FROM runs WHERE repository = $1 AND number = $2 ORDER BY ordinal DESC LIMIT 1`,
		l.Repo, l.Number).Scan(asJSON(&state.Run))
	if errors.Is(err, sql.ErrNoRows) {
		err = nil
	}
	return state, err
}

// Save writes the state. At the same moment it starts the steps that the run
// lists as running and stops its others, and replaces what the thread watches.
func (s *Store) Save(ctx context.Context, l Lease, state *State, watched []Subject) error {
	err := s.asHolder(ctx, l, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE threads SET state = $3, hints_read = $4 WHERE repository = $1 AND number = $2`,
			l.Repo, l.Number, asJSON(&state.Thread), state.HintsRead)
		if err != nil {
			return err
		}
		if state.Run != nil {
			if err := saveRun(ctx, tx, l, state.Run); err != nil {
				return err
			}
			if err := s.matchSteps(ctx, tx, l, state); err != nil {
				return err
			}
		}
		return watch(ctx, tx, l, watched, state.Rest)
	})
	if err == nil {
		state.Taken = nil
	}
	return err
}

func saveRun(ctx context.Context, tx *sql.Tx, l Lease, r *run.Run) error {
	ended := sql.NullInt64{Int64: r.Ended.UnixMilli(), Valid: !r.Live() && !r.Stopped()}
	_, err := tx.ExecContext(ctx, `INSERT INTO runs (id, repository, number, ordinal, state, trunk_tip, ended_at, phase, since) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (id) DO UPDATE SET state = excluded.state, trunk_tip = excluded.trunk_tip, ended_at = excluded.ended_at, phase = excluded.phase`,
		r.ID, l.Repo, l.Number, r.Ordinal, asJSON(r), r.Stack.TrunkTip, ended, r.Phase, r.Since.UnixMilli())
	if err != nil {
		return err
	}
	// A new label also moves the steps that are waiting already.
	_, err = tx.ExecContext(ctx, `UPDATE leases SET priority = $3 WHERE repository = $1 AND number = $2 AND step > 0 AND priority <> $3`,
		l.Repo, l.Number, r.Priority)
	return err
}

func watch(ctx context.Context, tx *sql.Tx, l Lease, subjects []Subject, rest time.Duration) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM watches WHERE repository = $1 AND number = $2`, l.Repo, l.Number); err != nil {
		return err
	}
	for _, subject := range subjects {
		_, err := tx.ExecContext(ctx, `INSERT INTO watches (repository, number, subject, due_at) VALUES ($1, $2, $3, `+now+` + $4) ON CONFLICT DO NOTHING`,
			l.Repo, l.Number, subject, rest.Milliseconds())
		if err != nil {
			return err
		}
	}
	return nil
}
