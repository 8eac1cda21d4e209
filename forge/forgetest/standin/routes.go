package standin

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

// route is one operation of the description.
type route struct {
	method, path string
	pattern      *regexp.Regexp
	// scope is the permission that an App needs, to read for GET and to write otherwise.
	scope  string
	who    audience
	handle func(*call) reply
}

// audience says which people may call a route.
type audience int

const (
	anyone audience = iota
	writers
	// theApp is the App itself, with a JWT.
	theApp
)

// In a path, @ stands for /repos/{owner}/{repo}.
var routes = []route{
	on("GET /user", "", anyone, getSelf),
	on("GET /users/{username}", "", anyone, getUser),
	on("GET /app", "", theApp, getApp),
	on("POST /app/installations/{installation_id}/access_tokens", "", theApp, createToken),
	on("GET @/installation", "", theApp, getInstallation),

	on("GET @", "metadata", anyone, getRepo),
	on("GET @/collaborators/{username}/permission", "metadata", writers, getPermission),
	on("GET @/assignees", "issues", anyone, listAssignees),
	on("GET @/contents/{path}", "contents", anyone, getContents),
	on("GET @/git/ref/{ref}", "contents", anyone, getRef),
	on("DELETE @/git/refs/{ref}", "contents", writers, deleteRef),

	on("GET @/issues", "issues", anyone, listIssues),
	on("POST @/issues", "issues", anyone, createIssue),
	on("GET @/issues/{issue_number}", "issues", anyone, getIssue),
	on("PATCH @/issues/{issue_number}", "issues", anyone, editIssue),
	on("GET @/issues/{issue_number}/events", "issues", anyone, listEvents),

	on("GET @/issues/{issue_number}/comments", "issues", anyone, listComments),
	on("POST @/issues/{issue_number}/comments", "issues", anyone, createComment),
	on("GET @/issues/comments/{comment_id}", "issues", anyone, withComment(getComment)),
	on("PATCH @/issues/comments/{comment_id}", "issues", anyone, withComment(editComment)),
	on("DELETE @/issues/comments/{comment_id}", "issues", anyone, withComment(deleteComment)),
	on("GET @/issues/comments/{comment_id}/reactions", "issues", anyone, withComment(listReactions)),
	on("POST @/issues/comments/{comment_id}/reactions", "issues", anyone, withComment(createReaction)),

	on("GET @/labels", "issues", anyone, listLabels),
	on("POST @/labels", "issues", writers, createLabel),
	on("GET @/labels/{name}", "issues", anyone, getLabel),
	on("GET @/issues/{issue_number}/labels", "issues", anyone, listIssueLabels),
	on("POST @/issues/{issue_number}/labels", "issues", writers, addLabels),
	on("DELETE @/issues/{issue_number}/labels/{name}", "issues", writers, removeLabel),

	on("GET @/issues/{issue_number}/parent", "issues", anyone, getParent),
	on("GET @/issues/{issue_number}/sub_issues", "issues", anyone, listSubIssues),
	on("POST @/issues/{issue_number}/sub_issues", "issues", writers, addSubIssue),
	on("GET @/issues/{issue_number}/dependencies/blocked_by", "issues", anyone, listBlockers),
	on("POST @/issues/{issue_number}/dependencies/blocked_by", "issues", writers, addBlocker),
	on("DELETE @/issues/{issue_number}/dependencies/blocked_by/{issue_id}", "issues", writers, removeBlocker),

	on("GET @/pulls", "pull_requests", anyone, listPulls),
	on("POST @/pulls", "pull_requests", anyone, createPull),
	on("GET @/pulls/{pull_number}", "pull_requests", anyone, getPull),
	on("PATCH @/pulls/{pull_number}", "pull_requests", anyone, editPull),
	on("PUT @/pulls/{pull_number}/merge", "contents", writers, mergePull),
	on("PUT @/pulls/{pull_number}/merge-async", "contents", writers, mergeAsync),
	on("GET @/pulls/{pull_number}/merge-async/{uuid}", "contents", anyone, pollMerge),

	on("GET @/pulls/{pull_number}/reviews", "pull_requests", anyone, listReviews),
	on("POST @/pulls/{pull_number}/reviews", "pull_requests", anyone, createReview),
	on("PUT @/pulls/{pull_number}/reviews/{review_id}/dismissals", "pull_requests", writers, dismissReview),
	on("GET @/pulls/{pull_number}/reviews/{review_id}/comments", "pull_requests", anyone, listInline),
	on("GET @/pulls/{pull_number}/comments", "pull_requests", anyone, listInline),
	on("POST @/pulls/{pull_number}/comments", "pull_requests", anyone, createInline),
	on("POST @/pulls/{pull_number}/comments/{comment_id}/replies", "pull_requests", anyone, createInline),
	on("PATCH @/pulls/comments/{comment_id}", "pull_requests", anyone, editInline),
	on("GET @/pulls/{pull_number}/requested_reviewers", "pull_requests", anyone, listReviewers),
	on("POST @/pulls/{pull_number}/requested_reviewers", "pull_requests", writers, requestReviewers),

	on("GET @/stacks", "pull_requests", anyone, listStacks),
	on("POST @/stacks", "pull_requests", writers, createStack),
	on("GET @/stacks/{stack_number}", "pull_requests", anyone, withStack(getStack)),
	on("POST @/stacks/{stack_number}/add", "pull_requests", writers, withStack(growStack)),
	on("POST @/stacks/{stack_number}/unstack", "pull_requests", writers, withStack(unstack)),

	on("POST @/statuses/{sha}", "statuses", writers, createStatus),
	on("GET @/commits/{ref}/status", "statuses", anyone, combineStatuses),
	on("GET @/commits/{ref}/check-runs", "checks", anyone, listCheckRuns),
	on("POST @/check-runs", "checks", writers, createCheckRun),
	on("GET @/check-runs/{check_run_id}", "checks", anyone, withCheckRun(getCheckRun)),
	on("PATCH @/check-runs/{check_run_id}", "checks", writers, withCheckRun(updateCheckRun)),
	on("GET @/check-runs/{check_run_id}/annotations", "checks", anyone, withCheckRun(listAnnotations)),
	on("GET @/actions/runs", "actions", anyone, listWorkflowRuns),
	on("GET @/actions/jobs/{job_id}/logs", "actions", anyone, getJobLog),
}

var placeholder = regexp.MustCompile(`\{\w+\}`)

func on(operation, scope string, who audience, handle func(*call) reply) route {
	method, path, _ := strings.Cut(strings.Replace(operation, "@", "/repos/{owner}/{repo}", 1), " ")
	pattern := placeholder.ReplaceAllStringFunc(path, func(name string) string {
		name, text := strings.Trim(name, "{}"), `[^/]+`
		switch {
		case name == "path" || name == "ref":
			text = `.+`
		case strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "_number"):
			text = `\d+`
		}
		return "(?P<" + name + ">" + text + ")"
	})
	return route{method, path, regexp.MustCompile("^/api/v3" + pattern + "$"), scope, who, handle}
}

func findRoute(r *http.Request) (_ route, params map[string]string, found bool) {
	for _, route := range routes {
		if route.method != r.Method {
			continue
		}
		if match := route.pattern.FindStringSubmatch(r.URL.EscapedPath()); match != nil {
			params = map[string]string{}
			for i, name := range route.pattern.SubexpNames()[1:] {
				params[name], _ = url.PathUnescape(match[i+1])
			}
			return route, params, true
		}
	}
	return route{}, nil, false
}

func (o Options) offers(r route) bool {
	switch {
	case strings.Contains(r.path, "/stacks"), strings.Contains(r.path, "/merge-async"):
		return o.Stacks
	case strings.HasSuffix(r.path, "/sub_issues"), strings.HasSuffix(r.path, "/parent"):
		return o.SubIssues
	case strings.Contains(r.path, "/dependencies/"):
		return o.Dependencies
	}
	return true
}
