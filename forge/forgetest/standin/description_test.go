package standin

import (
	"net/http"
	"strings"
	"testing"
	"testing/fstest"
)

func TestEveryRouteIsDescribed(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	for _, r := range routes {
		if s.description.Paths[r.path][strings.ToLower(r.method)] == nil {
			t.Errorf("the description has no %s %s", r.method, r.path)
		}
	}
}

func TestWhatDoesNotFitTheDescriptionIsAFault(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	repo, err := s.NewRepo("ann", "fruit", fstest.MapFS{})
	check(t, err)
	ann := s.NewUser("ann")
	seen := 0
	faulted := func(want string) {
		t.Helper()
		s.Settle()
		faults := s.Faults()[seen:]
		seen += len(faults)
		if len(faults) == 0 || !strings.Contains(faults[0], want) {
			t.Errorf("faults = %q, want one with %q", faults, want)
		}
	}
	s.send(t, ann, "GET @/pears", "", http.StatusNotFound)
	faulted("unknown route")
	s.send(t, ann, "POST @/issues", `{"body":"no title"}`, http.StatusUnprocessableEntity)
	faulted(`"title" is missing`)
	s.send(t, ann, "GET @/issues?state=ripe", "", http.StatusUnprocessableEntity)
	faulted(`"state"`)
	s.send(t, ann, "GET @/issues?author=ann", "", http.StatusUnprocessableEntity)
	faulted(`unknown query parameter "author"`)
	s.send(t, ann, "POST /graphql", `{"query":"{viewer{login}}"}`, http.StatusOK)
	faulted("unknown query")

	repo.AddWebhook(s.URL+"/ann", "secret")
	s.Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path != "/ann" {
			next.ServeHTTP(w, r)
		}
	})
	repo.AddCheckRun(repo.resolve(trunk), "ci", "ripe", "", "")
	faulted(`webhook check_run created: Error at "/check_run/conclusion"`)
	s.send(t, ann, "GET @/commits/main/check-runs", "", http.StatusOK)
	faulted(`reply 200: Error at "/check_runs/0/conclusion"`)
}
