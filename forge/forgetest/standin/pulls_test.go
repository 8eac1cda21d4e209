package standin

import (
	"net/http"
	"testing"
)

func TestEachMergeMethodLeavesItsOwnHistory(t *testing.T) {
	t.Parallel()
	for method, want := range map[string]string{
		"merge": "moved, Merge pull request #2 from ann/a", "squash": "moved, a (#2)", "rebase": "moved, a1, a2",
	} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t, Options{})
			w.openIssue()
			w.openPull("a", "main", "Fixes #1")
			w.git("switch", "main")
			w.commit("other", "1\n", "moved")
			w.git("push")
			w.shows("@/pulls/2", "mergeable", "true")
			w.do("PUT @/pulls/2/merge", `{"merge_method":"`+method+`"}`, http.StatusOK)

			equal(t, "the trunk", w.history("main"), want)
			equal(t, "the files", w.git("show", "origin/main:a", "origin/main:other"), "2\n1")
			w.shows("@/pulls/2", "merge_commit_sha", w.git("rev-parse", "origin/main"))
			w.shows("@/issues/1", "state", "closed")
			w.heard("issues.opened push pull_request.opened push pull_request.closed issues.closed push")
		})
	}
}

func TestAConflictDoesNotMerge(t *testing.T) {
	w := newWorld(t, Options{})
	w.openPull("a", "main", "")
	w.git("switch", "main")
	w.commit("a", "other\n", "clash")
	w.git("push")
	w.shows("@/pulls/1", "mergeable", "false")
	w.do("PUT @/pulls/1/merge", "", http.StatusMethodNotAllowed)
}

func TestDeletingABranchRetargetsOnlyIfItWasMerged(t *testing.T) {
	w := newWorld(t, Options{})
	w.openPull("a", "main", "")
	w.openPull("b", "a", "")
	w.openPull("c", "b", "")
	w.do("PUT @/pulls/1/merge", "", http.StatusOK)
	w.shows("@/pulls/2", "base.ref", "a")
	w.do("DELETE @/git/refs/heads/a", "", http.StatusNoContent)
	w.shows("@/pulls?head=ann:b", "0.base.ref", "main")
	w.git("push", "origin", ":b")
	w.shows("@/pulls", "#", "0")
	w.do("PATCH @/pulls/3", `{"state":"open"}`, http.StatusUnprocessableEntity)
}

func TestKeywordsCloseOnlyThroughTheTrunk(t *testing.T) {
	w := newWorld(t, Options{})
	w.openIssue()
	w.openIssue()
	w.openPull("a", "main", "")
	w.openPull("b", "a", "Closes #1")
	w.commit("b", "3\n", "Resolves #2")
	w.git("push", "origin", "b")
	w.do("PUT @/pulls/4/merge", "", http.StatusOK)
	w.shows("@/issues/2", "state", "open")
	w.do("PUT @/pulls/3/merge", "", http.StatusOK)
	w.shows("@/issues/1", "state", "open")
	w.shows("@/issues/2", "state", "closed")
}

func TestReviewsHaveThreads(t *testing.T) {
	w := newWorld(t, Options{})
	w.openPull("a", "main", "")
	w.do("POST @/pulls/1/requested_reviewers", `{"reviewers":["bob"]}`, http.StatusCreated)
	w.shows("@/pulls/1/requested_reviewers", "users.0.login", "bob")
	w.do("POST @/pulls/1/reviews", `{"event":"APPROVE"}`, http.StatusUnprocessableEntity)
	review := "@/pulls/1/reviews/" + w.send(t, w.bob, "POST @/pulls/1/reviews",
		`{"event":"REQUEST_CHANGES","comments":[{"path":"a","line":1,"body":"No"},{"path":"a","line":1,"body":"Nor"}]}`, http.StatusOK).at("id")
	first := w.do("GET "+review+"/comments", "", http.StatusOK).at("0.id")
	w.do("POST @/pulls/1/comments/"+first+"/replies", `{"body":"Done"}`, http.StatusCreated)
	w.shows("@/pulls/1/comments", "2.in_reply_to_id", first)
	w.do("PUT "+review+"/dismissals", `{"message":"Old"}`, http.StatusOK)
	w.shows("@/pulls/1/reviews", "0.state", "DISMISSED")

	w.repo.ResolveThread(w.repo.issue(1).pull.inline[1].id)
	threads := func(cursor, path string) string {
		return w.do("POST /graphql", `{"variables":{"owner":"ann","name":"fruit","number":1,"cursor":"`+cursor+`"},"query":"{repository(owner:$owner,name:$name)`+
			`{pullRequest(number:$number){reviewThreads(first:1,after:$cursor){nodes{isResolved} pageInfo{endCursor}}}}}"}`,
			http.StatusOK).at("data.repository.pullRequest.reviewThreads." + path)
	}
	equal(t, "the first thread", threads("", "nodes.0.isResolved"), "false")
	equal(t, "the second thread", threads(threads("", "pageInfo.endCursor"), "nodes.0.isResolved"), "true")

	w.commit("a", "3\n", "a3")
	w.git("push", "origin", "a")
	w.shows("@/pulls/1/comments", "0.line", "<nil>")
	w.do("POST @/issues/1/comments", `{"body":"Hi"}`, http.StatusCreated)
	w.do("POST @/issues/1/labels", `["ready"]`, http.StatusOK)
	w.do("DELETE @/issues/1/labels/ready", "", http.StatusOK)
	w.do("PATCH @/pulls/1", `{"body":"New","state":"closed"}`, http.StatusOK)
	w.do("PATCH @/pulls/1", `{"state":"open"}`, http.StatusOK)
	w.heard(`push pull_request.opened pull_request_review.submitted pull_request_review.submitted pull_request_review.dismissed
		push pull_request.synchronize issue_comment.created pull_request.labeled pull_request.unlabeled
		pull_request.edited pull_request.closed pull_request.reopened`)
}

func TestChecksAndStatusesShowTheNewest(t *testing.T) {
	w := newWorld(t, Options{})
	commit, app := w.git("rev-parse", "HEAD"), w.appToken(nil)
	w.do("POST @/statuses/"+commit, `{"state":"failure","context":"ci"}`, http.StatusCreated)
	w.do("POST @/statuses/"+commit, `{"state":"success","context":"ci"}`, http.StatusCreated)
	w.shows("@/commits/main/status", "state", "success")

	create := `{"name":"gate","head_sha":"` + commit + `"}`
	w.do("POST @/check-runs", create, http.StatusForbidden)
	run := "@/check-runs/" + w.send(t, app, "POST @/check-runs", create, http.StatusCreated).at("id")
	w.send(t, app, "PATCH "+run, `{"conclusion":"failure","output":{"title":"Red","summary":"One",
		"annotations":[{"path":"a","start_line":1,"end_line":1,"annotation_level":"failure","message":"No"}]}}`, http.StatusOK)
	w.shows(run, "status", "completed")
	w.shows(run+"/annotations", "0.message", "No")

	w.repo.AddJob(commit, "test", "success", "old")
	w.repo.AddJobLog(w.repo.AddCheckRun(commit, "test", "failure", "Red", ""), "FAIL\n")
	runs := w.do("GET @/commits/"+commit+"/check-runs", "", http.StatusOK)
	equal(t, "the number of runs", runs.at("total_count"), "2")
	w.do("GET "+runs.at("check_runs.0.html_url"), "", http.StatusOK)
	equal(t, "the log", string(w.do("GET @/actions/jobs/"+runs.at("check_runs.0.id")+"/logs", "", http.StatusOK).body), "FAIL\n")
}
