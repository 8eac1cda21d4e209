package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/rivermigrate"
)

// Each migration is plain SQL, with no way back.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies each migration in a transaction that waits its turn like any
// other. Once it has committed, the servers of an older version cannot write.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	var steps []*goose.Migration
	for _, file := range files {
		if s.format, err = goose.NumericComponent(file); err != nil {
			return err
		}
		steps = append(steps, goose.NewGoMigration(s.format, &goose.GoFunc{RunTx: s.migration(file)}, nil))
	}
	dialect := goose.DialectSQLite3
	if s.shared {
		dialect = goose.DialectPostgres
	}
	ours, err := goose.NewProvider(dialect, s.db, nil, goose.WithGoMigrations(steps...))
	if err != nil {
		return err
	}
	if found, err := ours.GetDBVersion(ctx); err != nil {
		return err
	} else if found > s.format {
		return newerFormat{found, s.format}
	}
	if _, err := ours.Up(ctx); err != nil {
		return err
	}
	rivers, err := rivermigrate.New(s.engine.driver(), &rivermigrate.Config{Logger: silent})
	if err != nil {
		return err
	}
	_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (s *Store) migration(file string) func(context.Context, *sql.Tx) error {
	return func(ctx context.Context, tx *sql.Tx) error {
		text, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		if err := s.engine.serialize(ctx, tx); err != nil {
			return err
		}
		_, err = tx.ExecContext(ctx, s.engine.translate(string(text)))
		return err
	}
}

// newerFormat is a database that a later version has migrated.
type newerFormat struct{ found, known int64 }

func (e newerFormat) Error() string {
	return fmt.Sprintf("the tables have format %d, from a newer wavestack; this one knows up to %d", e.found, e.known)
}

func (s *Store) checkFormat(ctx context.Context, db executor) error {
	var found int64
	if err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&found); err != nil || found <= s.format {
		return err
	}
	return newerFormat{found, s.format}
}
