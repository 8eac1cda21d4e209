package standin

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func (w *world) openIssue() (id string) {
	w.t.Helper()
	return w.do("POST @/issues", `{"title":"Pears"}`, http.StatusCreated).at("id")
}

func TestAnIssuesLifeIsAnnouncedInOrder(t *testing.T) {
	w := newWorld(t, Options{})
	w.do("POST @/labels", `{"name":"by/agent"}`, http.StatusCreated)
	w.do("POST @/labels", `{"name":"By/Agent"}`, http.StatusUnprocessableEntity)
	w.shows("@/labels/by%2Fagent", "color", "ededed")
	w.do("GET "+w.do("POST @/issues", `{"title":"Pears","labels":["ready"]}`, http.StatusCreated).at("html_url"), "", http.StatusOK)
	w.do("POST @/issues/1/labels", `["ready","by/agent"]`, http.StatusOK)
	w.do("DELETE @/issues/1/labels/ready", "", http.StatusOK)
	w.do("PATCH @/issues/1", `{"title":"Plums","body":"Ripe","state":"closed"}`, http.StatusOK)
	w.shows("@/issues", "#", "0")
	w.shows("@/issues?state=all&creator=ann&since=2020-01-01T00:00:00Z", "0.labels.0.name", "by/agent")
	w.do("PATCH @/issues/1", `{"state":"open"}`, http.StatusOK)
	w.shows("@/issues/1/events", "1.label.name", "by/agent")
	w.shows("@/labels", "#", "2")
	w.heard("issues.opened issues.labeled issues.labeled issues.unlabeled issues.edited issues.closed issues.reopened")

	comment := "@/issues/comments/" + w.do("POST @/issues/1/comments", `{"body":"Hi"}`, http.StatusCreated).at("id")
	w.do("POST @/issues/1/comments", fmt.Sprintf(`{"body":%q}`, strings.Repeat("é", maxBody+1)), http.StatusUnprocessableEntity)
	w.do("PATCH "+comment, fmt.Sprintf(`{"body":%q}`, strings.Repeat("é", maxBody)), http.StatusOK)
	w.do("POST "+comment+"/reactions", `{"content":"eyes"}`, http.StatusCreated)
	w.do("POST "+comment+"/reactions", `{"content":"eyes"}`, http.StatusOK)
	w.shows(comment+"/reactions", "#", "1")
	w.shows("@/issues/1/comments", "0.reactions.eyes", "1")
	w.send(t, w.NewUser("cat"), "DELETE "+comment, "", http.StatusForbidden)
	w.do("DELETE "+comment, "", http.StatusNoContent)
	w.heard("issue_comment.created issue_comment.edited issue_comment.deleted")
}

func TestListsArePagedAndTagged(t *testing.T) {
	w := newWorld(t, Options{})
	for range 101 {
		w.openIssue()
	}
	w.shows("@/issues", "#", "30")
	w.shows("@/issues?per_page=500&page=2", "0.number", "1")
	header := w.do("GET @/issues", "", http.StatusOK).header
	if link := header.Get("Link"); !strings.Contains(link, `page=2>; rel="next"`) {
		t.Errorf("Link = %q", link)
	}
	w.send(t, w.ann, "GET @/issues", "", http.StatusNotModified, "If-None-Match", header.Get("ETag"))
	w.openIssue()
	w.send(t, w.ann, "GET @/issues", "", http.StatusOK, "If-None-Match", header.Get("ETag"))
}

func TestLinksHaveLimits(t *testing.T) {
	w := newWorld(t, Options{SubIssues: true, Dependencies: true})
	w.openIssue()
	status := map[bool]int{true: http.StatusCreated, false: http.StatusUnprocessableEntity}
	for n := 2; n <= maxLinks+2; n++ {
		id := w.openIssue()
		w.do("POST @/issues/1/dependencies/blocked_by", `{"issue_id":`+id+`}`, status[n <= maxLinks+1])
		if n <= maxLevels+1 {
			w.do(fmt.Sprintf("POST @/issues/%d/sub_issues", n-1), `{"sub_issue_id":`+id+`}`, status[n <= maxLevels])
		}
	}
	w.shows("@/issues/2/parent", "number", "1")
	w.do("GET @/issues/1/parent", "", http.StatusNotFound)
	w.do("DELETE @/issues/1/dependencies/blocked_by/"+w.do("GET @/issues/1/sub_issues", "", http.StatusOK).at("0.id"), "", http.StatusOK)
	w.shows("@/issues/1/dependencies/blocked_by", "0.number", "3")
}

func TestFeaturesThatAreOffAreNotFound(t *testing.T) {
	w := newWorld(t, Options{})
	w.openIssue()
	for _, path := range []string{"@/stacks", "@/issues/1/sub_issues", "@/issues/1/dependencies/blocked_by"} {
		w.do("GET "+path, "", http.StatusNotFound)
	}
}
