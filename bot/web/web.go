// Package web serves the dashboard, the health checks and the metrics, for those who run the bot.
//
// Each page is made from the database alone, so any server shows all runs, and
// none can change anything. The wording is the report package's wherever that
// has some. One small script asks for the page again to keep it up to date.
package web

import (
	"embed"
	"html/template"
	"log/slog"
	"net/http"
	"sync"

	"wavestack/pipeline/gate/leak"
	"wavestack/pipeline/store"
)

//go:embed templates static
var files embed.FS

// Admin is all that the admin address serves.
type Admin struct {
	// Store must come from store.Inspect, so that a slow page holds up no write.
	Store *store.Store
	// Token is demanded for all but the two checks. Without one, only requests for a loopback host are answered.
	Token          string
	Healthy, Ready Check
	Metrics        http.Handler
	Leaks          *leak.Scanner
	Log            *slog.Logger

	templates func() *template.Template
}

// Handler returns the routes.
func (a *Admin) Handler() http.Handler {
	a.templates = sync.OnceValue(a.parseTemplates)

	guarded := http.NewServeMux()
	guarded.Handle("GET /{$}", a.serve("runs.html", a.runs))
	guarded.Handle("GET /runs/{run}", a.serve("run.html", a.run))
	guarded.Handle("GET /runs/{run}/steps/{step}", a.serve("step.html", a.step))
	guarded.HandleFunc("GET /runs/{run}/steps/{step}/log", a.log)
	guarded.Handle("GET /deliveries", a.serve("deliveries.html", a.deliveries))
	guarded.Handle("GET /static/{file}", http.FileServerFS(files))
	guarded.Handle("GET /metrics", a.Metrics)

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", a.answer(a.Healthy))
	mux.Handle("GET /readyz", a.answer(a.Ready))
	mux.Handle("/", guard(a.Token, guarded))
	return confine(mux)
}
