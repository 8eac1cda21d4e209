package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	sdk "github.com/google/go-github/v62/github"

	"wavestack/forge"
	"wavestack/forge/forgetest"
	"wavestack/internal/git"
)

// checkRuns lists even those that a newer one hides, newest first.
func (h host) checkRuns(commit git.ID) []*sdk.CheckRun {
	found, _, err := h.api.Checks.ListCheckRunsForRef(h.t.Context(), h.owner, h.name, string(commit), &sdk.ListCheckRunsOptions{Filter: new("all")})
	check(h.t, err)
	return found.CheckRuns
}

func outline(run *sdk.CheckRun) string {
	return fmt.Sprintf("%s, %d annotations", run.GetConclusion(), run.Output.GetAnnotationsCount())
}

func TestACheckRunThatBrokeOffIsFinishedAndShowsOnce(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	commit, long := scene.host.Branch("pears", forgetest.Trunk), strings.Repeat("ö", 70000)
	status := forge.Status{Name: "gate", State: forge.StatusFailed, Description: long, Summary: long, Findings: []forge.Finding{{Title: "No file"}}}
	for i := range 120 {
		status.Findings = append(status.Findings, forge.Finding{Path: "pears.txt", Title: fmt.Sprint("Finding ", i)})
	}
	check(t, scene.bot.SetStatus(t.Context(), commit, forge.Status{Name: "gate", State: forge.StatusPending}))
	s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if req.Method == http.MethodPatch { // done, but the reply is lost
			w.WriteHeader(http.StatusBadGateway)
			w = httptest.NewRecorder()
		}
		next.ServeHTTP(w, req)
	})
	isKind(t, scene.bot.SetStatus(t.Context(), commit, status), forge.ErrUnavailable)
	s.Intercept(nil)
	for range 2 {
		check(t, scene.bot.SetStatus(t.Context(), commit, status))
	}
	runs := scene.host.checkRuns(commit)
	equal(t, "the runs", convert(runs, outline), []string{"failure, 120 annotations"})
	equal(t, "the text", strings.TrimSpace(runs[0].Output.GetText()), "### No file")

	check(t, scene.bot.SetStatus(t.Context(), commit, forge.Status{Name: "gate", State: forge.StatusPassed}))
	equal(t, "the run that shows once the findings are gone", outline(scene.host.checkRuns(commit)[0]), "success, 0 annotations")
}

func TestAStatusKeepsToWhatGitHubTakes(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.token)
	commit := scene.host.Branch("pears", forgetest.Trunk)
	check(t, scene.bot.SetStatus(t.Context(), commit, forge.Status{Name: "gate", State: forge.StatusPassed, Description: "\U0001F350" + strings.Repeat("ö", 200)}))
	statuses, err := scene.bot.Statuses(t.Context(), commit)
	check(t, err)
	equal(t, "the statuses", statuses, []forge.Status{{Name: "gate", State: forge.StatusPassed, Description: "\uFFFD" + strings.Repeat("ö", 67) + "…"}})
}

func TestBothKindsOfCheckAreListedOnceByName(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	commit := scene.host.Branch("pears", forgetest.Trunk)
	scene.behind.AddCheckRun(string(commit), "again", "failure", "Title", "Summary")
	for name, conclusion := range map[string]string{
		"again": "success", "both": "success", "cancelled": "cancelled", "running": "", "skipped": "skipped", "slow": "timed_out",
	} {
		scene.behind.AddCheckRun(string(commit), name, conclusion, "Title", "Summary")
	}
	scene.host.Fail(commit, "both")
	statuses, err := scene.bot.Statuses(t.Context(), commit)
	check(t, err)
	equal(t, "the statuses", convert(statuses, func(s forge.Status) string { return s.Name + " " + string(s.State) }),
		[]string{"again passed", "both failed", "cancelled pending", "running pending", "skipped passed", "slow failed"})
}

func TestAFailedJobIsHiddenOnlyByALaterRunOfItsOwnWorkflow(t *testing.T) {
	const frontend, backend = 1, 2
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	commit := scene.host.Branch("pears", forgetest.Trunk)
	after := func(workflow int64, conclusion string) []forge.StatusState {
		scene.behind.RunWorkflow(string(commit), workflow, "test", conclusion)
		statuses, err := scene.bot.Statuses(t.Context(), commit)
		check(t, err)
		return convert(statuses, func(s forge.Status) forge.StatusState { return s.State })
	}
	after(frontend, "failure")
	equal(t, "the checks once another workflow has passed", after(backend, "success"), []forge.StatusState{forge.StatusFailed})
	equal(t, "the checks while it runs again", after(frontend, ""), []forge.StatusState{forge.StatusPending})
	equal(t, "the checks once it has passed", after(frontend, "success"), []forge.StatusState{forge.StatusPassed})
}

func TestAJobsCleanUpDoesNotCrowdOutItsFailure(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	const failure = "FAIL TestPears\n##[error]Process completed with exit code 1."
	log := "##[error]A step that may fail\n" + strings.Repeat("ok\n", maxLogEnd) + failure + "\n" + strings.Repeat("Stop containers\n", maxLogEnd)
	id := scene.behind.AddJob(string(scene.host.Branch("pears", forgetest.Trunk)), "test", "failure", log)
	text, err := scene.bot.Explain(t.Context(), forge.Status{ID: id, Name: "test"})
	check(t, err)
	equal(t, "the end of the text", text[len(text)-len(failure):], failure)
}

func TestAFailedJobIsExplainedByItsOutputAndTheEndOfItsLog(t *testing.T) {
	s := startServer(t, true)
	scene := s.newScene(t, s.app)
	id := scene.behind.AddCheckRun(string(scene.host.Branch("pears", forgetest.Trunk)), "test", "failure", "Tests fail", "1 of 9")
	scene.behind.AddAnnotation(id, "pears.txt", 2, "out of order")
	const at = "2030-05-01T10:00:00.1234567Z "
	scene.behind.AddJobLog(id, at+"Set up\n"+strings.Repeat(at+"ok\r\n", 1<<16)+at+"\x1b[31mFAIL\x1b[0m TestPears\n")
	explained := func(intercept http.HandlerFunc) string {
		s.Intercept(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if !strings.HasPrefix(req.URL.Path, "/api/") {
				intercept(w, req)
			}
			next.ServeHTTP(w, req)
		})
		text, err := scene.bot.Explain(t.Context(), forge.Status{ID: id, Name: "test"})
		check(t, err)
		return text
	}
	const output = "Tests fail\n\n1 of 9\n\npears.txt:2: out of order\n\n"

	text := explained(func(_ http.ResponseWriter, req *http.Request) {
		equal(t, "the token at the log's address", req.Header.Get("Authorization"), "")
	})
	equal(t, "the text without its middle", strings.ReplaceAll(text, "ok\n", ""), output+"The end of the job's log:\n\nFAIL TestPears")
	equal(t, "whether it is short", len(text) < maxLogEnd, true)

	text = explained(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusGone) })
	equal(t, "the text once the log has expired", text, output+"The job's log is missing (download it: GitHub answered 410: Gone).")
}
