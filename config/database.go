package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"gopkg.in/yaml.v3"
)

// Database is a SQLite file, or else a PostgreSQL URL. A URL that holds a password is given as a secret.
type Database struct {
	File string
	URL  Secret
}

// PostgreSQL returns the database at a URL.
func PostgreSQL(url string) Database { return Database{URL: Secret{value: url}} }

// Shared reports whether several servers can use the database at once.
func (d Database) Shared() bool { return d.URL != Secret{} }

// String names the database without its login.
func (d Database) String() string {
	if !d.Shared() {
		return d.File
	}
	u, err := url.Parse(d.URL.Value())
	if err != nil {
		return d.URL.String()
	}
	return u.Scheme + "://" + u.Host + u.Path
}

// UnmarshalYAML reads a path, a URL or a secret. Its errors never repeat the value.
func (d *Database) UnmarshalYAML(node *yaml.Node) error {
	switch {
	case node.Kind != yaml.ScalarNode:
		return d.URL.UnmarshalYAML(node)
	case strings.Contains(node.Value, "://"):
		*d = PostgreSQL(node.Value)
	case strings.Contains(node.Value, "password="):
		return fmt.Errorf("line %d: database must be a path or a postgres:// URL", node.Line)
	default:
		d.File = node.Value
	}
	return nil
}

func (d *Database) complete(s *Server) error {
	if !d.Shared() {
		d.File = s.resolve(cmp.Or(d.File, filepath.Join(s.DataDir, "wavestack.db")))
		return nil
	}
	inPlace := d.URL.Value() != ""
	if !inPlace {
		if err := d.URL.load("database", s); err != nil {
			return err
		}
	}
	u, err := url.Parse(d.URL.Value())
	if err != nil || (u.Scheme != "postgres" && u.Scheme != "postgresql") {
		return errors.New("database must be a path, or a URL like postgres://user@host/name with special characters percent-encoded")
	}
	if _, secret := u.User.Password(); inPlace && (secret || u.Query().Has("password") || u.Query().Has("sslpassword")) {
		return fmt.Errorf("database holds a password: give the whole URL as %s", secretForms)
	}
	return nil
}
