package store

import (
	"context"
	"database/sql"
	"errors"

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
	var dropped []int64
	err := s.asHolder(ctx, l, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE threads SET state = $3, hints_read = $4 WHERE repository = $1 AND number = $2`,
			l.Repo, l.Number, asJSON(&state.Thread), state.HintsRead)
		if err != nil || state.Run == nil {
			return err
		}
		_, err = tx.ExecContext(ctx, `INSERT INTO runs (id, repository, number, ordinal, state) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (id) DO UPDATE SET state = excluded.state`, state.Run.ID, l.Repo, l.Number, state.Run.Ordinal, asJSON(state.Run))
		if err != nil {
			return err
		}
		if dropped, err = s.matchSteps(ctx, tx, l, state); err != nil {
			return err
		}
		return watch(ctx, tx, l, watched)
	})
	if err != nil {
		return err
	}
	state.Taken = nil
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range dropped {
		if stop := s.stops[id]; stop != nil {
			stop(ErrLeaseLost)
		}
	}
	return nil
}

func watch(ctx context.Context, tx *sql.Tx, l Lease, subjects []Subject) error {
	if _, err := tx.ExecContext(ctx, `DELETE FROM watches WHERE repository = $1 AND number = $2`, l.Repo, l.Number); err != nil {
		return err
	}
	for _, subject := range subjects {
		_, err := tx.ExecContext(ctx, `INSERT INTO watches (repository, number, subject) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`,
			l.Repo, l.Number, subject)
		if err != nil {
			return err
		}
	}
	return nil
}
