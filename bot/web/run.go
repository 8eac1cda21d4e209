package web

import (
	"database/sql"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/store"
)

type runPage struct {
	report.View
	Thread   run.ThreadKey
	Timeline []*section
}

func (a *Admin) run(r *http.Request) (runPage, error) {
	found, err := a.Store.RunByID(r.Context(), run.ID(r.PathValue("run")))
	if err != nil {
		return runPage{}, err
	}
	steps, err := a.Store.StepRecords(r.Context(), found.Run.ID)
	return runPage{report.ViewOf(found.Run), found.Thread, timeline(found.Run, barsOf(found.Run, steps, time.Now()))}, err
}

type stepPage struct {
	store.ListedRun
	Step   *bar
	Briefs []string
	Log    store.LogPart
}

func (a *Admin) step(r *http.Request) (page stepPage, err error) {
	step, err := a.stepIn(r)
	if err != nil {
		return page, err
	}
	if page.ListedRun, err = a.Store.RunByID(r.Context(), run.ID(r.PathValue("run"))); err != nil {
		return page, err
	}
	page.Step = barOf(page.Run, step, time.Now())
	if page.Briefs, err = a.Store.StepBriefs(r.Context(), step.ID); err != nil || r.URL.Query().Has("refresh") {
		return page, err // the script follows the log by itself
	}
	page.Log, err = a.Store.LogAfter(r.Context(), step.ID, 0)
	return page, err
}

// Outcome is the whole of it, as it is stored.
func (p stepPage) Outcome() (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the template escapes it
	encoder.SetIndent("", "  ")
	err := encoder.Encode(p.Step.Outcome)
	return text.String(), err
}

// log answers with a step's log as text. Given the Log-End of an earlier answer as ?after=, it gives only what is new.
func (a *Admin) log(w http.ResponseWriter, r *http.Request) {
	after, _ := strconv.ParseInt(r.FormValue("after"), 10, 64) // what is no number means the start
	var part store.LogPart
	step, err := a.stepIn(r)
	if err == nil {
		part, err = a.Store.LogAfter(r.Context(), step.ID, after)
	}
	if err != nil {
		a.fail(w, r, err)
		return
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	w.Header().Set("Log-End", strconv.FormatInt(part.End, 10))
	_, _ = io.WriteString(w, part.Text) // the reader has gone
}

func (a *Admin) stepIn(r *http.Request) (store.StepRecord, error) {
	id, err := strconv.ParseInt(r.PathValue("step"), 10, 64)
	if err != nil {
		return store.StepRecord{}, sql.ErrNoRows
	}
	return a.Store.StepRecord(r.Context(), run.ID(r.PathValue("run")), id)
}
