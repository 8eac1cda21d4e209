package web

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"strings"
	"time"

	"github.com/yuin/goldmark/v2/parser"
	goldhtml "github.com/yuin/goldmark/v2/renderer/html"

	"wavestack/internal/markdown"
	"wavestack/pipeline/report"
)

// serve answers with a template, filled in from what load finds.
func (a *Admin) serve[Page any](name string, load func(*http.Request) (Page, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var html bytes.Buffer
		page, err := load(r)
		if err == nil {
			err = a.templates().ExecuteTemplate(&html, name, page)
		}
		if err != nil {
			a.fail(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = html.WriteTo(w) // the reader has gone
	}
}

func (a *Admin) fail(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, sql.ErrNoRows) {
		http.Error(w, "there is no such run or step", http.StatusNotFound)
	} else if r.Context().Err() == nil {
		a.Log.Warn("show a page", "path", r.URL.Path, "error", err)
		http.Error(w, "the page could not be made: the server's log says why", http.StatusInternalServerError)
	}
}

// parseTemplates panics on a fault in them, which the tests would show. Outcomes and
// logs are redacted when they are stored. All that people wrote must go through redact.
func (a *Admin) parseTemplates() *template.Template {
	commonMark, renderer := parser.New(), goldhtml.New()
	return template.Must(template.New("").Funcs(template.FuncMap{
		"redact": a.Leaks.Redact,
		// This is for the report package's wording, in which others' text is inert. Goldmark also leaves out any HTML.
		"wording": func(text string) (template.HTML, error) {
			var html strings.Builder
			source := []byte(a.Leaks.Redact(text))
			err := renderer.Render(&html, source, commonMark.Parse(source))
			return template.HTML(html.String()), err
		},
		"line":     markdown.Line,
		"headline": report.Headline,
		"gate":     report.GateLine,
		"tone":     tone,
		"brief":    briefly,
		"ago":      func(t time.Time) string { return briefly(time.Since(t).Truncate(time.Second)) },
		"dollars":  func(usd float64) string { return fmt.Sprintf("$%.2f", usd) },
		"plus":     func(a, b int) int { return a + b },
	}).ParseFS(files, "templates/*.html"))
}

// briefly gives a duration in its largest unit or two.
func briefly(d time.Duration) string {
	const day = 24 * time.Hour
	switch d = max(d, 0); {
	case d < 10*time.Second:
		return fmt.Sprint(d.Round(100*time.Millisecond).Seconds(), "s")
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %ds", d/time.Minute, d%time.Minute/time.Second)
	case d < day:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd %dh", d/day, d%day/time.Hour)
}
