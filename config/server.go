// Package config loads the server's settings and each repository's.
//
// The server's file says where the bot runs and what it may spend. A
// repository's file says how to test it, and can lower the server's limits but
// never raise them. Secrets are named in the settings and never written there.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"wavestack/internal/textfile"
)

// ServerFile is where commands look for the server's settings.
const ServerFile = "wavestack.yaml"

// The default addresses suit a forge, a reverse proxy or a browser on the same machine.
const (
	DefaultListen      = "127.0.0.1:7420"
	DefaultAdminListen = "127.0.0.1:7421"
)

// Server is the content of ServerFile.
type Server struct {
	// Listen is where webhooks arrive. The default, 127.0.0.1:7420, cannot be reached from another machine.
	Listen string `yaml:"listen"`
	// AdminListen serves the dashboard, the health checks and the metrics. The default is 127.0.0.1:7421.
	AdminListen string `yaml:"admin_listen"`
	// AdminToken guards the dashboard and the metrics. It is required unless AdminListen is a loopback address.
	AdminToken Secret `yaml:"admin_token"`
	// DataDir holds the database and the work folder. The default is
	// wavestack-data, beside the settings file.
	DataDir string `yaml:"data_dir"`
	// Database is by default the SQLite file wavestack.db in DataDir. Losing it loses every run.
	Database Database `yaml:"database"`
	// Role is this server's part among those that share a database. The default is both.
	Role ServerRole `yaml:"role"`
	// SweepInterval is how late a change is noticed when its webhook is lost. The default is 1m.
	SweepInterval time.Duration `yaml:"sweep_interval"`
	// Workers caps the agents and gates that this server runs at once. The default is 10.
	Workers int `yaml:"workers"`
	// Concurrency caps the agents and gates of all servers together.
	Concurrency Concurrency `yaml:"concurrency"`
	// ShutdownGrace is how long work in hand may go on after SIGTERM. The default, 5s, ends
	// within a container's usual allowance; an agent that is cut short is paid for again.
	ShutdownGrace time.Duration `yaml:"shutdown_grace"`
	// Retention is how long webhooks, and the leftovers of runs that are over, are kept. The default is 168h.
	Retention time.Duration `yaml:"retention"`

	// Sandbox is by default bubblewrap. With none, agents and tests can do all that the bot's user can.
	Sandbox SandboxKind `yaml:"sandbox"`
	// Bubblewrap is the program to run. The default is bwrap, from PATH.
	Bubblewrap string `yaml:"bubblewrap"`
	// SandboxPaths are shown read-only to agents and gates, for toolchains that are not found by themselves.
	SandboxPaths []string `yaml:"sandbox_paths"`
	// AllowedHosts can be reached from the sandbox, beside the usual package registries. A name that
	// leads to a private address needs that address too, or a range such as 10.0.0.0/8.
	AllowedHosts []string `yaml:"allowed_hosts"`
	// SandboxEnv is given to agents and gates, to name a registry of your own. They can read it, so it is no place for secrets.
	SandboxEnv map[string]string `yaml:"sandbox_env"`
	// SandboxProcesses caps the processes and threads of one agent or command. The default is 4096.
	SandboxProcesses int `yaml:"sandbox_processes"`

	// Forges are known by the name in their webhook's address, /hooks/NAME.
	Forges map[string]Forge `yaml:"forges"`
	// TrustedUsers may steer runs in every repository, whatever their access.
	TrustedUsers []string `yaml:"trusted_users"`
	// Agent is the one of Agents that works where a role names none. It can be left out when there is only one.
	Agent  string           `yaml:"agent"`
	Agents map[string]Agent `yaml:"agents"`

	// AllowedPaths lifts the protection of CI workflows and the like, for these globs.
	AllowedPaths []string `yaml:"allowed_paths"`
	Labels       Labels   `yaml:"labels"`
	Limits       Limits   `yaml:"limits"`

	// File is where these settings were read from.
	File string `yaml:"-"`

	workDir string
}

// ServerRole says whether a server takes webhooks, does the work, or both.
type ServerRole string

// The roles.
const (
	Receive        ServerRole = "receive"
	Work           ServerRole = "work"
	ReceiveAndWork ServerRole = "both"
)

// Concurrency caps the agents and gates that run at once, over all servers. Zero, the default, leaves it to their Workers.
type Concurrency struct {
	Overall       int `yaml:"overall"`
	PerRepository int `yaml:"per_repository"`
	PerRun        int `yaml:"per_run"`
}

// SandboxKind says how agents and gates are contained.
type SandboxKind string

// The kinds of sandbox. With NoSandbox an agent can do all that the bot's user can.
const (
	Bubblewrap SandboxKind = "bubblewrap"
	NoSandbox  SandboxKind = "none"
)

// ErrNoSettings is a server's settings file that does not exist.
var ErrNoSettings = errors.New("there is no settings file")

// Load reads and checks the server's settings, and the secrets that they name.
func Load(file string) (*Server, error) {
	return load(file, func(s *Server) error {
		if err := s.complete(); err != nil {
			return err
		}
		err := s.CompleteAgents()
		for _, name := range slices.Sorted(maps.Keys(s.Agents)) { // a role may name any of them
			err = cmp.Or(err, s.ReadKey(name))
		}
		return err
	})
}

// LoadForges is for commands that can go on without a model's key. It leaves out CompleteAgents and ReadKey.
func LoadForges(file string) (*Server, error) { return load(file, (*Server).complete) }

// LoadStorage is for commands that only read the database, and so need none of the other secrets.
func LoadStorage(file string) (*Server, error) {
	return load(file, func(s *Server) error { return cmp.Or(s.completeStorage(), s.eachForge(nameForge)) })
}

func load(file string, complete func(*Server) error) (*Server, error) {
	text, err := textfile.Read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %s", ErrNoSettings, file)
	} else if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	s := &Server{
		Listen:        DefaultListen,
		AdminListen:   DefaultAdminListen,
		DataDir:       "wavestack-data",
		SweepInterval: time.Minute,
		Role:          ReceiveAndWork,
		Workers:       10,
		ShutdownGrace: 5 * time.Second,
		Retention:     7 * 24 * time.Hour,
		Sandbox:       Bubblewrap,
		Bubblewrap:    "bwrap",
		Labels:        defaultLabels,
		Limits:        defaultLimits,
	}
	if s.File, err = filepath.Abs(file); err != nil {
		return nil, err
	}
	if err = textfile.DecodeYAML(text, s); err == nil {
		err = complete(s)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return s, nil
}

// WorkDir holds mirrors and sandboxes. All of it can be made again.
func (s *Server) WorkDir() string { return cmp.Or(s.workDir, filepath.Join(s.DataDir, "work")) }

// WorkingIn returns the settings with another WorkDir, for a command that may run beside a server.
func (s Server) WorkingIn(dir string) *Server {
	s.workDir = dir
	return &s
}

// Secrets lists all that the settings name.
func (s *Server) Secrets() (secrets []Secret) {
	for _, optional := range []Secret{s.Database.URL, s.AdminToken} {
		if optional.named() {
			secrets = append(secrets, optional)
		}
	}
	for _, forge := range s.Forges {
		secrets = append(secrets, forge.Token, forge.WebhookSecret)
		if forge.App != nil {
			secrets = append(secrets, forge.App.PrivateKey)
		}
	}
	for _, agent := range s.Agents {
		secrets = append(secrets, agent.APIKey)
	}
	return secrets
}

// SecretValues lists what must be kept out of all output.
func (s *Server) SecretValues() (values []string) {
	for _, secret := range s.Secrets() {
		values = append(values, secret.Value())
	}
	return values
}

// PrivatePaths lists the bot's own files, which no sandbox may show.
func (s *Server) PrivatePaths() []string {
	paths := []string{s.File, s.DataDir}
	if file := s.Database.File; file != "" {
		paths = append(paths, file, file+"-wal", file+"-shm")
	}
	for _, secret := range s.Secrets() {
		if secret.File != "" {
			paths = append(paths, secret.File)
		}
	}
	return paths
}
