package github

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"wavestack/forge"
)

// wire is a network in memory, so that synctest's clock can run the waits.
type wire struct {
	start time.Time
	// serve answers the nth request, counted from 0.
	serve func(n int, w http.ResponseWriter, req *http.Request) error

	mu    sync.Mutex
	times []time.Duration
}

func (w *wire) RoundTrip(req *http.Request) (*http.Response, error) {
	w.mu.Lock()
	n := len(w.times)
	w.times = append(w.times, time.Since(w.start))
	w.mu.Unlock()
	recorder := httptest.NewRecorder()
	if err := w.serve(n, recorder, req); err != nil {
		return nil, err
	}
	resp := recorder.Result()
	resp.Request = req
	return resp, nil
}

// answer is a scripted reply. Its header holds names and values in turn.
type answer struct {
	status int
	body   string
	header []string
	err    error
}

func (a answer) write(w http.ResponseWriter) error {
	for i := 0; i < len(a.header); i += 2 {
		w.Header().Set(a.header[i], a.header[i+1])
	}
	if a.err == nil {
		w.WriteHeader(a.status)
		fmt.Fprint(w, a.body)
	}
	return a.err
}

// scripted gives these answers, and after them an empty object.
func scripted(answers ...answer) *wire {
	return &wire{serve: func(n int, w http.ResponseWriter, _ *http.Request) error {
		if n < len(answers) {
			return answers[n].write(w)
		}
		return answer{status: http.StatusOK, body: "{}"}.write(w)
	}}
}

func (w *wire) forge(t *testing.T, options Options) *Forge {
	t.Helper()
	w.start, options.URL, options.Network = time.Now(), "https://github.invalid", w
	f, err := New(options)
	check(t, err)
	return f
}

func (w *wire) repo(t *testing.T) forge.Repo {
	t.Helper()
	return w.forge(t, Options{Token: "secret", WriteInterval: time.Second}).Repo("olive/shop")
}

func read(ctx context.Context, r forge.Repo) error {
	_, err := r.Describe(ctx)
	return err
}

func write(ctx context.Context, r forge.Repo) error { return r.EditComment(ctx, 1, "text") }

func seconds(all ...float64) []time.Duration {
	return convert(all, func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) })
}

// spentUntil gives the headers of a used-up quota, from a server whose clock is years out.
func spentUntil(wait time.Duration) []string {
	now := time.Date(2030, time.May, 1, 0, 0, 0, 0, time.UTC)
	return []string{"Date", now.Format(http.TimeFormat), remainingHeader, "0", resetHeader, strconv.FormatInt(now.Add(wait).Unix(), 10)}
}

func TestARequestIsRepeatedOnlyWhenThatIsSafe(t *testing.T) {
	down, cut := answer{status: 502}, answer{err: io.ErrUnexpectedEOF}
	secondary := answer{status: 403, body: `{"message": "You have exceeded a secondary rate limit."}`}
	hasty := answer{status: 422, body: `{"message": "Validation Failed", "errors": [{"message": "was submitted too quickly"}]}`}
	for name, c := range map[string]struct {
		call    func(context.Context, forge.Repo) error
		answers []answer
		sentAt  []time.Duration
		want    error
	}{
		"a 429 waits for Retry-After":           {write, []answer{{status: 429, header: []string{"Retry-After", "7"}}}, seconds(0, 7), nil},
		"a 403 waits for Retry-After":           {read, []answer{{status: 403, header: []string{"Retry-After", "7"}}}, seconds(0, 7), nil},
		"a used-up quota waits for its reset":   {write, []answer{{status: 403, header: spentUntil(30 * time.Second)}}, seconds(0, 30), nil},
		"a limit with no time waits a minute":   {write, []answer{secondary}, seconds(0, 60), nil},
		"a 422 for haste is a limit too":        {write, []answer{hasty}, seconds(0, 60), nil},
		"a limit that stays is given up on":     {read, []answer{secondary, secondary}, seconds(0, 60), forge.ErrUnavailable},
		"a read is repeated after faults":       {read, []answer{down, cut}, seconds(0, 0.5, 1.5), nil},
		"a fault's Retry-After is obeyed":       {read, []answer{{status: 503, header: []string{"Retry-After", "9"}}}, seconds(0, 9), nil},
		"a read is not repeated for ever":       {read, []answer{down, down, down, down}, seconds(0, 0.5, 1.5, 3.5), forge.ErrUnavailable},
		"a write is not repeated after a 5xx":   {write, []answer{{status: 500}}, seconds(0), forge.ErrUnavailable},
		"a write is not repeated with no reply": {write, []answer{cut}, seconds(0), forge.ErrUnavailable},
		"what was deleted is not found":         {read, []answer{{status: 410}}, seconds(0), forge.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := scripted(c.answers...)
				isKind(t, c.call(t.Context(), w.repo(t)), c.want)
				equal(t, "the requests", w.times, c.sentAt)
			})
		})
	}
}

func TestAMissingPermissionIsNoLimit(t *testing.T) {
	w := scripted(answer{status: 403, body: `{"message": "Resource not accessible by integration"}`})
	err := write(t.Context(), w.repo(t))
	says(t, err, "edit a comment: GitHub answered 403: Resource not accessible by integration")
	equal(t, "whether it will pass", errors.Is(err, forge.ErrUnavailable), false)
}

func TestALongLimitFailsAtOnceUntilItIsOver(t *testing.T) {
	for _, first := range []answer{{status: 403}, {status: 200, body: "{}"}} {
		synctest.Test(t, func(t *testing.T) {
			first.header = spentUntil(20 * time.Minute)
			w := scripted(first)
			r := w.repo(t)
			equal(t, "whether the first call failed", read(t.Context(), r) != nil, first.status != http.StatusOK)
			isKind(t, read(t.Context(), r), forge.ErrUnavailable)
			says(t, write(t.Context(), r), "rate limit lifts in 20m")
			equal(t, "the time spent", time.Since(w.start), 0)

			time.Sleep(19*time.Minute + 30*time.Second)
			check(t, read(t.Context(), r))
			equal(t, "the requests", w.times, seconds(0, 20*60))
		})
	}
}

func TestAWaitEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := scripted(answer{status: 429})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		isKind(t, write(ctx, w.repo(t)), context.DeadlineExceeded)
		equal(t, "the time spent", time.Since(w.start), time.Second)
	})
}

func TestAServerThatHangsIsUnavailable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &wire{serve: func(_ int, _ http.ResponseWriter, req *http.Request) error {
			<-req.Context().Done()
			return req.Context().Err()
		}}
		isKind(t, write(t.Context(), w.repo(t)), forge.ErrUnavailable)
	})
}

func TestWritesGoOneByOneWithAPauseAndReadsPassThem(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &wire{serve: func(n int, w http.ResponseWriter, req *http.Request) error {
			time.Sleep(2 * time.Second)
			if req.Body != nil {
				body, _ := io.ReadAll(req.Body)
				equal(t, "the body", string(body), `{"body":"text"}`+"\n")
			}
			if n == 0 {
				return answer{status: 429, header: []string{"Retry-After", "10"}}.write(w)
			}
			return nil
		}}
		r := w.repo(t)
		var writers sync.WaitGroup
		for range 3 {
			writers.Go(func() { isKind(t, write(t.Context(), r), nil) })
		}
		synctest.Wait()
		check(t, read(t.Context(), r))
		writers.Wait()
		// Those who were queued behind the refused write wait for the limit too.
		equal(t, "the requests", w.times, seconds(0, 0, 12, 15, 18))
	})
}

func TestAnETagIsOfferedOnlyByTheLoginThatGotIt(t *testing.T) {
	var offered []string
	w := &wire{serve: func(n int, w http.ResponseWriter, req *http.Request) error {
		offered = append(offered, req.Header.Get("If-None-Match"))
		if offered[n] != "" {
			return answer{status: http.StatusNotModified}.write(w)
		}
		return answer{status: 200, body: fmt.Sprint("reply ", n), header: []string{"ETag", fmt.Sprint("tag ", n)}}.write(w)
	}}
	shared := newTransport(w, 0)
	bodies := convert([]account{"one", "two", "one", "two"}, func(who account) string {
		got, err := shared.deliver(who, httptest.NewRequest(http.MethodGet, "https://github.invalid/user", nil))
		check(t, err)
		return string(got.body)
	})
	equal(t, "the tags", offered, []string{"", "", "tag 0", "tag 1"})
	equal(t, "the bodies", bodies, []string{"reply 0", "reply 1", "reply 0", "reply 1"})
}

func TestTheCacheDropsWhatWasUsedLongestAgo(t *testing.T) {
	var c cache
	big := reply{body: make([]byte, cacheSize/3)}
	for _, url := range []string{"a", "b", "b", "a", "c"} {
		c.put(cacheKey{url: url}, big)
	}
	equal(t, "what is kept", convert([]string{"a", "b", "c"}, func(url string) bool {
		_, kept := c.get(cacheKey{url: url})
		return kept
	}), []bool{true, false, true})
}

func TestAListIsFollowedByItsCursorOnTheSameServer(t *testing.T) {
	var asked []string
	w := &wire{serve: func(n int, w http.ResponseWriter, req *http.Request) error {
		asked = append(asked, req.URL.String())
		if n == 0 {
			w.Header().Set("Link", `<https://other.invalid/x?page=9>; rel="last", <https://other.invalid/x?after=Y3%3D>; rel="next"`)
		}
		return answer{status: 200, body: fmt.Sprintf(`[{"id": %d}]`, n)}.write(w)
	}}
	comments, err := w.repo(t).Comments(t.Context(), 1)
	check(t, err)
	equal(t, "the number of comments", len(comments), 2)
	const address = "https://github.invalid/api/v3/repos/olive/shop/issues/1/comments?"
	equal(t, "the requests", asked, []string{address + "per_page=100", address + "after=Y3%3D"})
}

func TestAMovedIssueIsGoneButARenamedRepositoryIsNot(t *testing.T) {
	moved := answer{status: 301, header: []string{"Location", "https://other.invalid/"}}
	_, err := scripted(moved).repo(t).Issue(t.Context(), 1)
	isKind(t, err, forge.ErrNotFound)

	_, err = scripted(moved, moved).repo(t).Issue(t.Context(), 1)
	says(t, err, "renamed")
	equal(t, "whether the issue counts as gone", errors.Is(err, forge.ErrNotFound), false)
}

func TestAFileIsReadWholeAndOnlyFromItsRepository(t *testing.T) {
	content := strings.Repeat("x", 2<<20)
	w := scripted(answer{status: 200, body: `{"type": "file", "encoding": "none", "sha": "1a2b"}`}, answer{status: 200, body: content})
	r := w.repo(t)
	got, err := r.File(t.Context(), "./big.md")
	check(t, err)
	equal(t, "the size", len(got), len(content))

	_, err = r.File(t.Context(), "../../other/contents/a.md")
	isKind(t, err, forge.ErrNotFound)
	equal(t, "the number of requests", len(w.times), 2)
}
