package config

import (
	"fmt"
	"os"
	"strings"

	"gopkg.in/yaml.v3"

	"wavestack/internal/textfile"
)

// Secret is a value kept in an environment variable or a file.
type Secret struct {
	Env   string `yaml:"env"`
	File  string `yaml:"file"`
	value string
}

const secretForms = "{env: NAME} or {file: PATH}"

// Value returns the secret itself.
func (s Secret) Value() string { return s.value }

func (s Secret) named() bool { return s.Env+s.File != "" }

// Source says where the secret is kept.
func (s Secret) Source() string {
	if s.Env != "" {
		return "the environment variable " + s.Env
	}
	return "the file " + s.File
}

// SecretError is a secret that is not where the settings say.
type SecretError struct {
	error
	Secret Secret
}

// String keeps the value out of logs.
func (s Secret) String() string { return "[secret]" }

// UnmarshalYAML refuses a secret written in place without repeating it, as the decoder's own error would.
func (s *Secret) UnmarshalYAML(node *yaml.Node) error {
	var source map[string]string
	if node.Decode(&source) != nil || len(source) != 1 || source["env"]+source["file"] == "" {
		return fmt.Errorf("line %d: give a secret as %s", node.Line, secretForms)
	}
	s.Env, s.File = source["env"], source["file"]
	return nil
}

func (s *Secret) load(key string, server *Server) error {
	switch {
	case s.Env != "":
		s.value = os.Getenv(s.Env)
	case s.File != "":
		s.File = server.resolve(s.File)
		text, err := textfile.Read(s.File)
		if err != nil {
			return SecretError{fmt.Errorf("%s: %w", key, err), *s}
		}
		s.value = text
	default:
		return fmt.Errorf("%s is required: give it as %s", key, secretForms)
	}
	if s.value = strings.TrimSpace(s.value); s.value == "" {
		return SecretError{fmt.Errorf("%s: %s holds no value", key, s.Source()), *s}
	}
	return nil
}
