package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

var (
	validName       = regexp.MustCompile(`^[A-Za-z0-9][\w-]*$`)
	validRepository = regexp.MustCompile(`^\w[\w.-]*/\.?[\w-][\w.-]*$`)
)

func (s *Server) completeStorage() error {
	s.DataDir = s.resolve(s.DataDir)
	return s.Database.complete(s)
}

// complete fills in what follows from other settings, and reports the first fault.
func (s *Server) complete() error {
	if err := s.completeStorage(); err != nil {
		return err
	}
	s.Bubblewrap = s.resolveProgram(s.Bubblewrap)
	for i, path := range s.SandboxPaths {
		s.SandboxPaths[i] = s.resolve(path)
	}
	switch {
	case s.Sandbox != Bubblewrap && s.Sandbox != NoSandbox:
		return fmt.Errorf("sandbox is %q: use %s or %s", s.Sandbox, Bubblewrap, NoSandbox)
	case s.SweepInterval < time.Second:
		return errors.New("sweep_interval must be at least 1s")
	case s.Workers < 1 || s.Workers > 1000:
		return errors.New("workers must be between 1 and 1000")
	case min(s.Concurrency.Overall, s.Concurrency.PerRepository, s.Concurrency.PerRun) < 0:
		return errors.New("concurrency cannot be negative: 0 means no cap")
	case s.ShutdownGrace < time.Second:
		return errors.New("shutdown_grace must be at least 1s")
	case s.Retention < time.Hour:
		return errors.New("retention must be at least 1h")
	case s.Role != Receive && s.Role != Work && s.Role != ReceiveAndWork:
		return fmt.Errorf("role is %q: use %s, %s or %s", s.Role, Receive, Work, ReceiveAndWork)
	case s.Role == Receive && !s.Database.Shared():
		return errors.New("role is receive, but no other server can work on a SQLite file: set database to a postgres:// URL")
	case s.Role != Work && Clash(s.Listen, s.AdminListen):
		return fmt.Errorf("listen is %s and admin_listen is %s: give each a port of its own", s.Listen, s.AdminListen)
	}
	s.TrustedUsers = logins(s.TrustedUsers)
	return cmp.Or(
		CheckAddress("listen", s.Listen), CheckAddress("admin_listen", s.AdminListen),
		s.completeAdmin(), s.checkSandbox(), s.Labels.check(), s.Limits.check(), s.completeForges(),
	)
}

// logins drops the @ with which people write a user's name.
func logins(users []string) []string {
	for i, user := range users {
		users[i] = strings.TrimPrefix(user, "@")
	}
	return users
}

// completeAdmin demands a token wherever others could reach the dashboard, which shows specs and unpublished code.
func (s *Server) completeAdmin() error {
	if s.AdminToken.named() {
		return s.AdminToken.load("admin_token", s)
	}
	if host, _, _ := net.SplitHostPort(s.AdminListen); !IsLoopback(host) {
		return fmt.Errorf("admin_listen is %s, which is not a loopback address: set admin_token to %s", s.AdminListen, secretForms)
	}
	return nil
}

// IsLoopback reports whether a host is this machine, as no other can reach it.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// resolve takes a relative path from the settings file's folder, and ~/ from the user's home.
func (s *Server) resolve(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return filepath.Join(home, path[len("~/"):])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(s.File), path)
}

// resolveProgram leaves a bare name to be found on PATH.
func (s *Server) resolveProgram(program string) string {
	if strings.Contains(program, "/") {
		return s.resolve(program)
	}
	return program
}

// CheckAddress checks an address to listen on.
func CheckAddress(key, address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%s is %q: write it as host:port, like 127.0.0.1:7420", key, address)
	}
	return nil
}

// Clash reports whether a server could not listen on both addresses.
func Clash(one, other string) bool {
	a, errA := net.ResolveTCPAddr("tcp", one)
	b, errB := net.ResolveTCPAddr("tcp", other)
	everywhere := func(ip net.IP) bool { return ip == nil || ip.IsUnspecified() }
	return errA == nil && errB == nil && a.Port != 0 && a.Port == b.Port && (a.IP.Equal(b.IP) || everywhere(a.IP) || everywhere(b.IP))
}

// CheckURL checks the address of a service.
func CheckURL(key, address string) error {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || (u.Scheme != "http" && u.Scheme != "https") {
		return fmt.Errorf("%s must start with http:// or https://, and hold no password", key)
	}
	return nil
}
