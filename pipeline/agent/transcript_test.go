package agent_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"wavestack/internal/demo/scriptedmodel"
)

// watchedLog calls seen once it holds what it waits for.
type watchedLog struct {
	mu     sync.Mutex
	text   strings.Builder
	awaits string
	seen   func()
}

func (l *watchedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text.Write(p); strings.Contains(l.text.String(), l.awaits) {
		l.seen()
	}
	return len(p), nil
}

func TestACLIsLogTellsOfItsWorkInPlainWordsWhileItRuns(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		seen := make(chan struct{})
		log := &watchedLog{awaits: "\"3\"\n\"4\"\n", seen: sync.OnceFunc(func() { close(seen) })}
		api := scripted(scriptedmodel.Write("pears.txt", "ripe\n"), scriptedmodel.Bash(`seq -f '"%g"' 3 4`), scriptedmodel.Report(sold))
		model := api.Handler
		api.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if len(api.requests) == 3 {
				select {
				case <-seen:
				case <-time.After(time.Minute):
					t.Error("the command's output was not logged before the last turn")
				}
			}
			model.ServeHTTP(w, r)
		})
		call := c.trial(t, api, dummyKey, "")
		call.Log = log
		_, err := call.run()
		must(t, err)
		told := regexp.MustCompile(`(?ms)pears\.txt.*^\$ [^\n]*seq -f.*^"3"\n"4"$.*^` + regexp.QuoteMeta(sold) + `$`)
		if text := log.text.String(); !told.MatchString(text) || strings.Contains(text, `"type":`) {
			t.Errorf("the log is:\n%s", text)
		}
	})
}

// printing is a trial of a script that takes Claude Code's place.
func printing(t *testing.T, script string) *trial {
	t.Helper()
	return newTrial(t, fmt.Sprintf("type: claude, command: [sh, %q], api_key: {file: %q}", write(t, "claude.sh", script), write(t, "key", dummyKey)), "")
}

const soldEvent = `printf '{"type": "result", "structured_output": ` + sold + `}'`

func TestWhatIsNoEventIsLoggedAsItIs(t *testing.T) {
	var log strings.Builder
	call := printing(t, `printf 'Update available\r\n\n[1]\n'; `+soldEvent)
	call.Log = &log
	if got, err := call.run(); err != nil || string(got.Answer) != sold || log.String() != "Update available\n"+sold+"\n" {
		t.Errorf("got %s and %v, with the log %q", got.Answer, err, &log)
	}
}

func TestOnlyEachEventOfACLIIsCappedAndNotTheirSum(t *testing.T) {
	t.Parallel()
	const edit = `printf '{"tool_use_result": {"originalFile": "'; head -c 33M /dev/zero | tr '\0' x; echo '"}}'; `
	if got, err := printing(t, edit+edit+soldEvent).run(); err != nil || string(got.Answer) != sold {
		t.Errorf("got %s, %v", got.Answer, err)
	}
	_, err := printing(t, "cat /dev/zero").run()
	expectError[error](t, err, "printed more than 64 MiB")
}
