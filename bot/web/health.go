package web

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"golang.org/x/sync/singleflight"
)

// Check fails while the server is unwell.
type Check func(context.Context) error

const checkTime = 5 * time.Second

// answer runs one check at a time, since anyone who can reach the address may ask.
func (a *Admin) answer(check Check) http.HandlerFunc {
	var asked singleflight.Group
	return func(w http.ResponseWriter, r *http.Request) {
		_, err, _ := asked.Do("", func() (any, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), checkTime)
			defer cancel()
			return nil, check(ctx)
		})
		if err != nil {
			http.Error(w, a.Leaks.Redact(err.Error()), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}
