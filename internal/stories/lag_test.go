package stories

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

// These stories are about a GitHub that cannot yet tell the bot what it needs.

// beginAlone gives the story a GitHub of its own, which gives this answer on a path while the switch is on.
func beginAlone(t *testing.T, suffix string, status int, body string) (s *story, on *atomic.Bool) {
	s, on = begin(t, &site{launch: githubWith(features{links: true})}, nil), new(atomic.Bool)
	t.Cleanup(s.site.stop)
	s.place.(githubPlace).Intercept(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if !on.Load() || !strings.HasSuffix(r.URL.Path, suffix) {
			next.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
	s.on("plan", answers(oneTask))
	s.addWebhook()
	s.startBot()
	return s, on
}

func TestALabelThatShowsBeforeItsEventStillStartsARun(t *testing.T) {
	s, lagging := beginAlone(t, "/events", http.StatusOK, "[]")
	lagging.Store(true)
	s.trigger()
	s.waitUntil("the bot has looked too soon", func() bool { return strings.Contains(s.log(), "who added the label") })
	lagging.Store(false)
	s.waitForLabel("review")
}

func TestAReviewByAnUnprovenUserIsAnsweredAndCountsLater(t *testing.T) {
	s, blind := beginAlone(t, "/reviewer/permission", http.StatusForbidden, `{"message": "Resource not accessible by integration"}`)
	s.on("fix", runs("echo more >>a.txt"))
	pull := s.stack()[0]
	blind.Store(true)
	s.review(reviewer, pull, requestChanges, "Longer, please.")
	s.waitForComment(pull.Index, "cannot see whether `reviewer`")
	s.settle()
	equal(t, "fixes", len(s.asked("fix")), 0)
	equal(t, "answers", len(s.botComments(pull.Index)), 1)

	blind.Store(false)
	s.settle()
	s.contains(s.waitForAgent("fix", 1).Brief, "Longer, please.")
}
