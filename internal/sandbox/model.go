package sandbox

import (
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
)

// Model is a model's API, which a command reaches without ever holding its key.
type Model struct {
	URL *url.URL
	Key string
	// URLVariable and KeyVariable name the environment variables in which the
	// command finds the proxy's address, and a stand-in for the key.
	URLVariable, KeyVariable string
	// Transport carries the requests to the API. If it is nil they go unchecked and unmetered.
	Transport http.RoundTripper
}

// keyHeaders are where the providers take a key.
var keyHeaders = []string{"X-Api-Key", "Authorization", "X-Goog-Api-Key"}

func (p *proxy) serveModel(w http.ResponseWriter, r *http.Request) {
	carriesToken := func(name string) bool { return strings.TrimPrefix(r.Header.Get(name), "Bearer ") == p.token }
	if p.model == nil || !slices.ContainsFunc(keyHeaders, carriesToken) {
		http.Error(w, "wavestack: this command has no access to a model", http.StatusForbidden)
		return
	}
	forward(&httputil.ReverseProxy{
		Transport: p.model.Transport,
		Rewrite: func(out *httputil.ProxyRequest) {
			out.SetURL(p.model.URL)
			for _, name := range keyHeaders {
				if carriesToken(name) {
					out.Out.Header.Set(name, strings.Replace(r.Header.Get(name), p.token, p.model.Key, 1))
				}
			}
		},
	}, w, r)
}
