package config_test

import (
	"strings"
	"testing"
)

func TestTheSandboxCanBePointedAtAPrivateRegistry(t *testing.T) {
	s := mustLoad(t, minimal+`allowed_hosts: [go.example.com, "localhost:4873", 10.0.0.0/8, "[fd00::1]:81", "fd00::2"]
sandbox_env: {GOPROXY: "https://go.example.com", CGO_ENABLED: 0}`)
	if s.SandboxEnv["GOPROXY"] != "https://go.example.com" || s.SandboxEnv["CGO_ENABLED"] != "0" {
		t.Errorf("SandboxEnv = %v", s.SandboxEnv)
	}
}

func TestBadSandboxSettingsAreRefusedWithoutRepeatingALogin(t *testing.T) {
	for settings, want := range map[string]string{
		`allowed_hosts: ["https://ann:hunter2@go.example.com"]`:        "allowed_hosts[0] must be a host",
		`allowed_hosts: [a.example.com, "*.example.com"]`:              "allowed_hosts[1] must be a host",
		`sandbox_env: {"A=B": c}`:                                      "is not the name of a variable",
		`sandbox_env: {GOPROXY: "https://ann:hunter2@go.example.com"}`: "sandbox_env.GOPROXY holds a login",
		`sandbox_processes: 5`:                                         "at least 64",
	} {
		if _, err := load(t, minimal+settings); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", settings, err, want)
		}
	}
}
