package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"wavestack/config"
)

// policy allows the dashboard's own files, and nothing that is written in a page.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// ServerName is in the Server header of each answer, by which the doctor tells a running bot from another program.
const ServerName = "wavestack"

// confine tells browsers to keep the pages to themselves.
func confine(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Server", ServerName)
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	}
}

// guard demands the token. With none it goes by the host, since any web site can point a name of its own at loopback.
func guard(token string, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case token == "" && !config.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "open this page as localhost or 127.0.0.1, or set admin_token to use another name", http.StatusForbidden)
		case token != "" && !same(token, presented(r)):
			w.Header().Set("WWW-Authenticate", `Basic realm="wavestack", charset="UTF-8"`)
			http.Error(w, "give admin_token as a bearer token, or as the password with any user name", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func presented(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	_, password, _ := r.BasicAuth()
	return password
}

// same compares digests, so that its time shows not even the token's length.
func same(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}
