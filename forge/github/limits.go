package github

import (
	"bytes"
	"net/http"
	"regexp"
	"strconv"
	"sync"
	"time"
)

const (
	remainingHeader = "X-Ratelimit-Remaining"
	resetHeader     = "X-Ratelimit-Reset"
	// longestHold is the length of GitHub's window, so no honest wait is longer.
	longestHold = time.Hour
)

// quota is what GitHub counts requests against. GraphQL is counted apart from REST.
type quota struct {
	account account
	graphQL bool
}

// limits remembers until when GitHub wants no more requests.
type limits struct {
	mu     sync.Mutex
	states map[quota]limitState
}

type limitState struct {
	until time.Time
	// backoff is the last wait that GitHub left to us, if nothing has got through since.
	backoff time.Duration
}

func (l *limits) wait(q quota) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Until(l.states[q].until)
}

func (l *limits) update(q quota, change func(*limitState)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.states == nil {
		l.states = map[quota]limitState{}
	}
	state := l.states[q]
	change(&state)
	l.states[q] = state
}

func (l *limits) hold(q quota, wait time.Duration) {
	l.update(q, func(s *limitState) { s.hold(wait) })
}

func (s *limitState) hold(wait time.Duration) {
	if until := time.Now().Add(min(wait, longestHold)); until.After(s.until) {
		s.until = until
	}
}

// A 403 with no telling header is a limit only if its text says so. Otherwise it is a missing permission.
var limitWords = regexp.MustCompile(`(?i)rate[ -]limit|abuse`)

// haste is how GitHub words its limit on new issues and comments, which can also come as a 422.
var haste = []byte("submitted too quickly")

// note learns from a reply, and reports whether a limit turned the request away.
func (l *limits) note(q quota, got reply) (limited bool) {
	asked, spent := got.header.Get("Retry-After") != "", got.header.Get(remainingHeader) == "0"
	limited = got.status == http.StatusTooManyRequests ||
		(got.status == http.StatusForbidden && (asked || spent || limitWords.Match(got.body))) ||
		(got.status >= http.StatusBadRequest && bytes.Contains(got.body, haste))
	l.update(q, func(s *limitState) {
		switch {
		case limited && asked:
			s.hold(max(retryAfter(got.header), time.Second))
		case spent:
			s.hold(max(untilReset(got.header), time.Second))
		case limited && !time.Now().Before(s.until): // requests that were turned away together count once
			s.backoff = min(max(2*s.backoff, time.Minute), longestHold)
			s.hold(s.backoff)
		case !limited:
			s.backoff = 0
		}
	})
	return limited
}

func retryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if at, err := http.ParseTime(value); err == nil {
		return at.Sub(sentAt(header))
	}
	seconds, _ := strconv.ParseInt(value, 10, 32)
	return time.Duration(seconds) * time.Second
}

func untilReset(header http.Header) time.Duration {
	seconds, err := strconv.ParseInt(header.Get(resetHeader), 10, 64)
	if err != nil {
		return time.Minute
	}
	return time.Unix(seconds, 0).Sub(sentAt(header))
}

// sentAt goes by GitHub's clock, as the times in its other headers do.
func sentAt(header http.Header) time.Time {
	if at, err := http.ParseTime(header.Get("Date")); err == nil {
		return at
	}
	return time.Now()
}
