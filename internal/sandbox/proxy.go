package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const tunnelOpen = "HTTP/1.1 200 OK\r\n\r\n"

// proxy serves one command, and ends with it.
type proxy struct {
	egress  *egress
	model   *Model
	token   string // the stand-in for the model's key
	address string // where the command reaches the proxy
	socket  string
	stop    func()
}

func startProxy(ctx context.Context, b *Box, model *Model) (*proxy, error) {
	s := b.sandbox
	p := &proxy{egress: &b.egress, model: model, token: "wavestack-" + rand.Text(), address: relayAddress}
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

// env points programs to the proxy. The operator's own options for Java are kept.
func (p *proxy) env(javaOptions string) []string {
	address := "http://" + p.address
	host, port, _ := strings.Cut(p.address, ":")
	// Yarn 2 and Java do not heed the usual variables, and Maven 3.9 must be told to heed Java's.
	env := []string{
		"YARN_HTTP_PROXY=" + address, "YARN_HTTPS_PROXY=" + address,
		fmt.Sprintf("JAVA_TOOL_OPTIONS=-Dhttp.proxyHost=%[1]s -Dhttp.proxyPort=%[2]s -Dhttps.proxyHost=%[1]s -Dhttps.proxyPort=%[2]s "+
			"-Daether.connector.http.useSystemProperties=true %[3]s", host, port, javaOptions),
	}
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
	case r.Method == http.MethodConnect:
		p.tunnel(w, r)
	default:
		forward(&httputil.ReverseProxy{
			Rewrite:   func(r *httputil.ProxyRequest) { r.Out.Host = "" },
			Transport: &http.Transport{DialContext: p.egress.dial, DisableKeepAlives: true, DisableCompression: true},
		}, w, r)
	}
}

// forward streams the reply, and tells the command, not the bot's log, what went wrong.
func forward(proxy *httputil.ReverseProxy, w http.ResponseWriter, r *http.Request) {
	proxy.FlushInterval = -1
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) { explain(w, err) }
	proxy.ServeHTTP(w, r)
}

func explain(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if _, refused := errors.AsType[refusal](err); refused {
		status = http.StatusForbidden
	}
	http.Error(w, "wavestack: "+err.Error(), status)
}

func (p *proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	server, err := p.egress.dial(r.Context(), "tcp", r.URL.Host)
	if err != nil {
		explain(w, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	defer context.AfterFunc(r.Context(), func() { _ = server.Close() })()
	if _, err := io.WriteString(client, tunnelOpen); err == nil {
		splice(buffered, client, server)
	}
}
