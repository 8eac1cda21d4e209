package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"wavestack/config"
)

func TestATokenThatAForgeRepeatsIsNotInTheErrorOfAStart(t *testing.T) {
	const token = "the-mistyped-one"
	t.Setenv("TOKEN", token)
	t.Chdir(t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "there is no "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer server.Close()
	settings := fmt.Appendf(nil, `{sandbox: none, agents: {idle: {type: command, command: [sh]}},
forges: {gitea: {url: %q, token: {env: TOKEN}, repositories: [acme/shop]}}}`, server.URL)
	if err := os.WriteFile(config.ServerFile, settings, 0o600); err != nil {
		t.Fatal(err)
	}
	err := serve(t.Context(), config.ServerFile, logging{to: io.Discard})
	if err == nil || !strings.Contains(err.Error(), "there is no token") || strings.Contains(err.Error(), token) {
		t.Errorf("got %v, want the forge's answer without the token", err)
	}
}

func TestTheLogNamesTheAddressOfEachForgesWebhooks(t *testing.T) {
	settings := &config.Server{Forges: map[string]config.Forge{"home": {WebhookSecret: config.Secret{Env: "SECRET"}}, "polled": {}}}
	got := hookAddresses(settings, &net.TCPAddr{IP: net.IPv6loopback, Port: 80}).String()
	if want := "webhooks=[home=http://[::1]:80/hooks/home polled=none]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
