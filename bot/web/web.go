// Package web serves the pages for those who run the bot.
package web

import (
	"context"
	"fmt"
	"net/http"
)

// Handler serves /healthz, which answers 200 while ping succeeds.
func Handler(ping func(context.Context) error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		if err := ping(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	mux.Handle("GET /{$}", http.RedirectHandler("/healthz", http.StatusFound))
	return mux
}
