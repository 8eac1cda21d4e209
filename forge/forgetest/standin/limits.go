package standin

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"
)

// Limit is a spell during which the API refuses every call.
type Limit struct {
	// Secondary picks the limit on bursts, and not the hourly quota.
	Secondary bool
	// Status is 403, the default, or 429.
	Status int
	// For is how long it lasts. The headers round it up to whole seconds.
	For time.Duration
	// NoRetryAfter leaves that header off a secondary limit, as GitHub may.
	NoRetryAfter bool
}

// Limit starts a rate limit now, in place of any other. The zero Limit lifts it.
func (s *Server) Limit(limit Limit) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limit, s.limitEnds = limit, time.Now().Add(limit.For)
}

// limited sets the quota's headers. Calls are not counted, so that tests may poll freely.
func (c *call) limited() *reply {
	s := c.server
	quota := func(remaining int, reset time.Time) {
		c.header.Set("X-RateLimit-Limit", "5000")
		c.header.Set("X-RateLimit-Remaining", strconv.Itoa(remaining))
		c.header.Set("X-RateLimit-Used", strconv.Itoa(5000-remaining))
		c.header.Set("X-RateLimit-Reset", strconv.FormatInt(reset.Unix(), 10))
		c.header.Set("X-RateLimit-Resource", "core")
	}
	quota(4999, now().Add(time.Hour))
	left := time.Until(s.limitEnds)
	if left <= 0 {
		return nil
	}
	status := cmp.Or(s.limit.Status, http.StatusForbidden)
	if !s.limit.Secondary {
		quota(0, s.limitEnds.Add(time.Second-1))
		return new(refuse(status, "API rate limit exceeded for "+c.user.login+"."))
	}
	if !s.limit.NoRetryAfter {
		c.header.Set("Retry-After", strconv.Itoa(int(math.Ceil(left.Seconds()))))
	}
	// go-github knows this limit by the end of the address.
	return &reply{status, object{
		"message":           "You have exceeded a secondary rate limit.",
		"documentation_url": docsURL + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
	}}
}
