package standin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	actionsAppID = 15368
	otherAppID   = 777
)

type checkRun struct {
	repo                             *Repo
	id, app                          int64
	commit, name, status, conclusion string
	details, externalID              string
	output                           checkOutput
	started, completed               time.Time
	// An App has one suite on a commit, but Actions has one for each run of a workflow.
	suite, workflow int64
	// log is set if the run is an Actions job, whose id is then the run's.
	log *string
}

type checkOutput struct {
	Title, Summary, Text string
	Annotations          []object
}

// AddCheckRun posts a check run as a CI service, and returns its id. With no conclusion it is in progress.
func (r *Repo) AddCheckRun(sha, name, conclusion, title, summary string) int64 {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	run := r.newCheckRun(otherAppID, sha)
	run.change(s.account("ci[bot]"), true, checkInput{
		Name: name, Status: "in_progress", Conclusion: conclusion, Output: &checkOutput{Title: title, Summary: summary},
	})
	return run.id
}

// AddJobLog makes a check run an Actions job with this log.
func (r *Repo) AddJobLog(checkRunID int64, log string) {
	r.changeCheckRun(checkRunID, func(run *checkRun) { run.app, run.suite, run.log = actionsAppID, actionsAppID, &log })
}

// AddAnnotation adds a failure at a line to a check run.
func (r *Repo) AddAnnotation(checkRunID int64, path string, line int, message string) {
	r.changeCheckRun(checkRunID, func(run *checkRun) {
		run.output.Annotations = append(run.output.Annotations, object{
			"path": path, "start_line": line, "end_line": line, "annotation_level": "failure", "message": message,
		})
	})
}

// AddJob is AddCheckRun and AddJobLog in one step, so that nobody sees the run without its log.
func (r *Repo) AddJob(sha, name, conclusion, log string) int64 {
	s := r.server
	s.mu.Lock()
	defer s.mu.Unlock()
	run := r.newCheckRun(actionsAppID, sha)
	run.log = &log
	run.change(s.account("github-actions[bot]"), true, checkInput{Name: name, Status: "in_progress", Conclusion: conclusion})
	return run.id
}

// RunWorkflow adds a new run of a workflow that has one job.
func (r *Repo) RunWorkflow(sha string, workflow int64, job, conclusion string) {
	r.changeCheckRun(r.AddJob(sha, job, conclusion, ""), func(run *checkRun) { run.suite, run.workflow = r.server.newID(), workflow })
}

func (r *Repo) changeCheckRun(id int64, change func(*checkRun)) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	if run := r.checkRun(id); run != nil {
		change(run)
	} else {
		r.server.fault("%s has no check run %d", r.FullName(), id)
	}
}

func (r *Repo) checkRun(id int64) *checkRun {
	return find(r.checkRuns, func(run *checkRun) bool { return run.id == id })
}

func (r *Repo) newCheckRun(app int64, commit string) *checkRun {
	run := &checkRun{repo: r, id: r.server.newID(), app: app, suite: app, commit: commit, status: "queued", started: now()}
	r.checkRuns = append(r.checkRuns, run)
	return run
}

func (run *checkRun) view() object {
	r := run.repo
	app, link := r.server.appView(), fmt.Sprintf("%s/runs/%d", r.page(), run.id)
	switch run.app {
	case actionsAppID:
		app["slug"], app["name"] = "github-actions", "GitHub Actions"
		link = fmt.Sprintf("%s/actions/runs/1/job/%d", r.page(), run.id)
	case otherAppID:
		app["slug"], app["name"] = "ci", "CI"
	}
	app["id"] = run.app
	return object{
		"id": run.id, "name": run.name, "head_sha": run.commit, "status": run.status, "conclusion": orNull(run.conclusion),
		"url": fmt.Sprintf("%s/check-runs/%d", r.api(), run.id), "html_url": link, "details_url": cmp.Or(run.details, link),
		"external_id": run.externalID, "started_at": run.started, "completed_at": orNull(run.completed),
		"app": app, "check_suite": object{"id": run.suite, "head_sha": run.commit},
		"output": object{
			"title": orNull(run.output.Title), "summary": orNull(run.output.Summary), "text": orNull(run.output.Text),
			"annotations_count": len(run.output.Annotations),
		},
	}
}

type checkInput struct {
	Name, Status, Conclusion string
	Commit                   string `json:"head_sha"`
	Details                  string `json:"details_url"`
	ExternalID               string `json:"external_id"`
	Output                   *checkOutput
}

func (run *checkRun) change(by *user, isNew bool, in checkInput) {
	run.name, run.status = cmp.Or(in.Name, run.name), cmp.Or(in.Status, run.status)
	run.details, run.externalID = cmp.Or(in.Details, run.details), cmp.Or(in.ExternalID, run.externalID)
	if in.Output != nil {
		// Annotations add up over updates.
		in.Output.Annotations = slices.Concat(run.output.Annotations, in.Output.Annotations)
		run.output = *in.Output
	}
	switch {
	case in.Conclusion != "":
		run.status, run.conclusion, run.completed = "completed", in.Conclusion, now()
	case run.status != "completed":
		run.conclusion, run.completed = "", time.Time{}
	}
	if isNew {
		run.repo.announce(by, "check_run", "created", object{"check_run": run.view()})
	}
	if in.Conclusion != "" {
		run.repo.announce(by, "check_run", "completed", object{"check_run": run.view()})
	}
}

func readCheck(c *call) (in checkInput, refusal *reply) {
	c.decode(&in)
	switch {
	case c.owner == nil:
		refusal = new(refuse(http.StatusForbidden, "You must authenticate via a GitHub App."))
	case in.Status == "completed" && in.Conclusion == "":
		refusal = new(invalid("CheckRun", "conclusion", "missing_field", ""))
	}
	return in, refusal
}

func createCheckRun(c *call) reply {
	in, refusal := readCheck(c)
	switch {
	case refusal != nil:
		return *refusal
	case in.Commit == "" || c.repo.resolve(in.Commit) != in.Commit:
		return noSuchCommit(in.Commit)
	}
	run := c.repo.newCheckRun(c.server.AppID, in.Commit)
	run.change(c.user, true, in)
	return created(run.view())
}

func withCheckRun(handle func(*call, *checkRun) reply) func(*call) reply {
	return func(c *call) reply {
		run := c.repo.checkRun(c.number("check_run_id"))
		if run == nil {
			return notFound()
		}
		return handle(c, run)
	}
}

func updateCheckRun(c *call, run *checkRun) reply {
	in, refusal := readCheck(c)
	switch {
	case refusal != nil:
		return *refusal
	case run.app != c.server.AppID:
		return notForApps()
	}
	run.change(c.user, false, in)
	return ok(run.view())
}

func getCheckRun(_ *call, run *checkRun) reply { return ok(run.view()) }

func listAnnotations(c *call, run *checkRun) reply {
	return ok(page(c, run.output.Annotations, func(annotation object) object { return annotation }))
}

func listCheckRuns(c *call) reply {
	commit := c.repo.resolve(c.params["ref"])
	if commit == "" {
		return noSuchCommit(c.params["ref"])
	}
	allows := func(name, value string) bool { return c.query(name) == "" || c.query(name) == value }
	var found []*checkRun
	for _, run := range slices.Backward(c.repo.checkRuns) {
		replaced := slices.ContainsFunc(found, func(newer *checkRun) bool { return newer.name == run.name && newer.suite == run.suite })
		if run.commit == commit && (!replaced || c.query("filter") == "all") &&
			allows("check_name", run.name) && allows("status", run.status) && allows("app_id", strconv.FormatInt(run.app, 10)) {
			found = append(found, run)
		}
	}
	return ok(object{"total_count": len(found), "check_runs": page(c, found, (*checkRun).view)})
}

func listWorkflowRuns(c *call) reply {
	found := filter(c.repo.checkRuns, func(run *checkRun) bool { return run.workflow != 0 && run.commit == c.query("head_sha") })
	return ok(object{"total_count": len(found), "workflow_runs": page(c, found, func(run *checkRun) object {
		return object{
			"id": run.suite, "check_suite_id": run.suite, "workflow_id": run.workflow, "event": "pull_request", "head_sha": run.commit,
			"repository": c.repo.view(), "head_repository": c.repo.view(),
		}
	})})
}

func getJobLog(c *call) reply {
	run := c.repo.checkRun(c.number("job_id"))
	if run == nil || run.log == nil {
		return notFound()
	}
	c.header.Set("Location", fmt.Sprintf("%s/logs/%d", c.repo.page(), run.id))
	return reply{status: http.StatusFound}
}
