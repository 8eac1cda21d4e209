package config

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"regexp"
	"slices"
)

var (
	validVariable = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	validHost     = regexp.MustCompile(`^([\w.-]+|\[[\da-fA-F:]+\]:\d+|[\da-fA-F:]+|[\w.-]+:\d+)$`)
	urlPassword   = regexp.MustCompile(`://[^/\s]+@`)
)

func (s *Server) checkSandbox() error {
	for i, host := range s.AllowedHosts {
		if _, err := netip.ParsePrefix(host); err != nil && !validHost.MatchString(host) {
			return fmt.Errorf("allowed_hosts[%d] must be a host, a host:port, or a range like 10.0.0.0/8", i)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.SandboxEnv)) {
		switch {
		case !validVariable.MatchString(name):
			return fmt.Errorf("sandbox_env: %q is not the name of a variable", name)
		case urlPassword.MatchString(s.SandboxEnv[name]):
			return fmt.Errorf("sandbox_env.%s holds a login, which every agent could read: use a registry that needs none", name)
		}
	}
	if s.SandboxProcesses != 0 && s.SandboxProcesses < 64 {
		return errors.New("sandbox_processes must be at least 64")
	}
	return nil
}
