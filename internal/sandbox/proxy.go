package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// registries are the hosts from which the usual package managers download.
var registries = []string{
	"proxy.golang.org", "sum.golang.org",
	"registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com",
	"pypi.org", "files.pythonhosted.org",
	"crates.io", "index.crates.io", "static.crates.io",
	"rubygems.org", "index.rubygems.org",
	"repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org",
	"api.nuget.org", "repo.packagist.org", "repo.hex.pm",
}

// proxy serves one command, and ends with it.
type proxy struct {
	hosts   []string
	model   *Model
	token   string // the stand-in for the model's key
	address string // where the command reaches the proxy
	socket  string
	stop    func()
}

func startProxy(ctx context.Context, s *Sandbox, model *Model) (*proxy, error) {
	p := &proxy{hosts: s.Hosts, model: model, token: "wavestack-" + rand.Text(), address: relayAddress}
	// A socket's path can be only about 100 bytes long, which the box's own may exceed.
	dir, err := os.MkdirTemp("", "wavestack-")
	if err != nil {
		return nil, err
	}
	network, address := "tcp", "127.0.0.1:0"
	if s.contained() {
		p.socket = filepath.Join(dir, "proxy")
		network, address = "unix", p.socket
	}
	listener, err := new(net.ListenConfig).Listen(ctx, network, address)
	if err != nil {
		_ = os.Remove(dir)
		return nil, err
	}
	if !s.contained() {
		p.address = listener.Addr().String()
	}
	ctx, cancel := context.WithCancel(ctx)
	server := &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return ctx }}
	go func() { _ = server.Serve(listener) }() // it ends only through stop
	p.stop = func() {
		cancel()
		_ = server.Close()
		_ = os.RemoveAll(dir)
	}
	return p, nil
}

func (p *proxy) env() []string {
	address := "http://" + p.address
	var env []string
	for name, value := range map[string]string{"http_proxy": address, "https_proxy": address, "no_proxy": "localhost,127.0.0.1,::1"} {
		env = append(env, name+"="+value, strings.ToUpper(name)+"="+value)
	}
	if p.model != nil {
		env = append(env, p.model.URLVariable+"="+address, p.model.KeyVariable+"="+p.token)
	}
	return env
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Host == "" || r.URL.Host == p.address:
		p.serveModel(w, r)
	case !allowed(p.hosts, r.URL.Hostname(), cmp.Or(r.URL.Port(), "80")):
		http.Error(w, fmt.Sprintf("wavestack: %s is not among the server's allowed_hosts", r.URL.Host), http.StatusForbidden)
	case r.Method == http.MethodConnect:
		tunnel(w, r)
	default:
		forward(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.Out.Host = "" }}, w, r)
	}
}

// allowed reports whether the list has the host with that port, or alone if the port is a web one.
func allowed(hosts []string, host, port string) bool {
	return slices.ContainsFunc(hosts, func(entry string) bool {
		return strings.EqualFold(entry, net.JoinHostPort(host, port)) || (strings.EqualFold(entry, host) && (port == "443" || port == "80"))
	})
}

// forward streams the reply, and tells the command, not the bot's log, what went wrong.
func forward(proxy *httputil.ReverseProxy, w http.ResponseWriter, r *http.Request) {
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		http.Error(w, "wavestack: "+err.Error(), http.StatusBadGateway)
	}
	proxy.ServeHTTP(w, r)
}

func tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		http.Error(w, "wavestack: "+err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(r.Context(), func() { _ = server.Close() })()
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		splice(buffered, client, server)
	}
}
