package agent_test

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"wavestack/internal/demo/scriptedmodel"
	"wavestack/internal/testtool"
	"wavestack/pipeline/agent"
)

//go:embed testdata/traps.sh
var traps string

// cli is one of the real programs.
type cli struct {
	name, settings string
	// model is the API's name for that of the execution tier, and turnUSD what a scripted turn costs on it.
	model   string
	turnUSD float64
	// subagents matches the names of its tools that start one.
	subagents string
}

var (
	claude = cli{"claude", "", "claude-sonnet-5-6", 0.00254, "Agent|Task"}
	clis   = []cli{
		claude,
		{"codex", "", "gpt-6.1-sol", 0.00254, "spawn_agent"},
		{"gemini", "", "gemini-3.8-flash", 0.0009675, "invoke_agent|codebase_investigator|generalist"},
		{"opencode", "model: gateway/acme/m1, prices: {m1: {input: 3, output: 20, cache_read: 1}}", "acme/m1", 0.0044, "task"},
	}
)

func forEachCLI(t *testing.T, test func(*testing.T, cli)) {
	t.Parallel()
	for _, c := range clis {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

const (
	dummyKey = "dummy-key"
	sold     = `{"summary":"Sold."}`
)

// provider is a model's API that keeps what it was sent.
type provider struct {
	http.Handler
	mu       sync.Mutex
	requests []string
	header   http.Header
	lastAt   time.Time
}

func scripted(calls ...scriptedmodel.Call) *provider {
	return &provider{Handler: scriptedmodel.Handler(dummyKey, func(string) []scriptedmodel.Call { return calls })}
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // the model refuses one that is cut short
	p.mu.Lock()
	p.requests, p.header, p.lastAt = append(p.requests, string(body)), r.Header, time.Now()
	p.mu.Unlock()
	r.Body = io.NopCloser(bytes.NewReader(body))
	p.Handler.ServeHTTP(w, r)
}

// heard has the prompts, the tools and all of their results.
func (p *provider) heard() string { return strings.Join(p.requests, "\n") }

func (c cli) trial(t *testing.T, api *provider, key, files string) *trial {
	t.Helper()
	server := httptest.NewServer(api)
	t.Cleanup(server.Close)
	return newTrial(t, fmt.Sprintf("type: %s, command: [%q], api_url: %q, api_key: {file: %q}, %s",
		c.name, testtool.Path(t, c.name), server.URL, write(t, "key", key), c.settings), files)
}

func (c cli) expectBill(t *testing.T, got agent.Result, turns int) {
	t.Helper()
	n := int64(turns)
	want := agent.Tokens{Input: n * scriptedmodel.InputTokens, CacheRead: n * scriptedmodel.CachedTokens, Output: n * scriptedmodel.OutputTokens}
	if got.Tokens != want || math.Abs(got.CostUSD-float64(n)*c.turnUSD) > 1e-9 || got.Model != c.model {
		t.Errorf("got %+v for $%v on %s, want %d turns at $%v on %s", got.Tokens, got.CostUSD, got.Model, turns, c.turnUSD, c.model)
	}
}

func TestACLIWritesAnswersAndIsMeteredWithoutHeedingTheWorkTree(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		api := scripted(
			scriptedmodel.Write("new/pears.txt", "pears\n"),
			scriptedmodel.Bash("echo plums >>fruit.txt; env >~/env; git status --short >~/status"),
			scriptedmodel.Report(sold),
		)
		call := c.trial(t, api, dummyKey, traps)
		got, err := call.run()
		if err != nil || string(got.Answer) != sold {
			t.Fatalf("got %s, %v", got.Answer, err)
		}
		c.expectBill(t, got, len(api.requests))
		const changes = " M fruit.txt\n?? new/\n"
		call.expect("cat ~/status; git status --short; cat new/pears.txt", changes+changes+"pears\n")
		call.expect("{ git ls-files -v | grep -v ^H; find ~ -name 'ran-*'; grep -e PLANTED -e "+dummyKey+" ~/env; } || true", "")
		if found := regexp.MustCompile(`PLANTED\w*|"name": ?"(` + c.subagents + `)"`).FindString(api.heard()); found != "" {
			t.Errorf("the model was sent %s", found)
		}
		if !strings.Contains(api.heard(), call.Brief) || !strings.Contains(api.heard(), "note") {
			t.Error("the model did not get the brief and the schema")
		}
	})
}

func TestACLIThatOnlyReadsSeesTheSpecAndTheCheckoutButCannotWrite(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		api := scripted()
		call := c.trial(t, api, dummyKey, "echo ripe quinces >stock.txt")
		api.Handler = scripted(
			scriptedmodel.Read(call.SpecPath), scriptedmodel.Read("fruit.txt"), scriptedmodel.Grep("ripe"),
			scriptedmodel.Write("new.txt", "x"), scriptedmodel.Bash("touch new.txt"), scriptedmodel.Report(sold),
		).Handler
		call.Writes = false
		if got, err := call.run(); err != nil || string(got.Answer) != sold {
			t.Fatalf("got %s, %v", got.Answer, err)
		}
		for _, want := range []string{"People want pears.", "apples", "stock.txt"} {
			if !strings.Contains(api.requests[len(api.requests)-1], want) {
				t.Errorf("the model did not get %q", want)
			}
		}
		call.expect("git status --short", "")
	})
}

func TestACLIIsStoppedAtItsProvidersFirstRefusal(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		for _, status := range []int{401, 404, 429, 529} {
			api := &provider{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { scriptedmodel.Refuse(w, status, "not now") })}
			_, err := c.trial(t, api, dummyKey, "").run()
			if answered := fmt.Sprintf(": the provider answered %d: not now", status); status == http.StatusUnauthorized {
				expectError[*agent.Refused](t, err, "agents.mine.api_key"+answered)
			} else {
				expectError[*agent.Unavailable](t, err, c.model+" is unavailable"+answered)
			}
			t.Logf("%d ended the call in %s", status, time.Since(api.lastAt))
			// Left to themselves, the CLIs take from half a minute to three.
			if took := time.Since(api.lastAt); len(api.requests) != 1 || took > 10*time.Second {
				t.Errorf("%d took %d requests, and %s after the last", status, len(api.requests), took)
			}
		}
	})
}

func TestACLIIsStoppedAtItsBudget(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		api := scripted(scriptedmodel.Read("fruit.txt"), scriptedmodel.Bash("true"), scriptedmodel.Write("late.txt", "x"), scriptedmodel.Report(sold))
		call := c.trial(t, api, dummyKey, "")
		call.BudgetUSD = 1.5 * c.turnUSD
		got, err := call.run()
		expectError[*agent.OverBudget](t, err, "budget")
		c.expectBill(t, got, 2)
		call.expect("git status --short", "")
	})
}

func TestOpenCodeSpeaksEachVendorsOwnFormat(t *testing.T) {
	t.Parallel()
	for vendor, c := range map[string]cli{
		"anthropic": {model: "claude-sonnet-5-5", turnUSD: 0.00254},
		"openai":    {model: "gpt-6.1-sol", turnUSD: 0.00254},
		"google":    {model: "gemini-3.5-flash", turnUSD: 0.00201},
	} {
		c.name, c.settings = "opencode", "model: "+vendor+"/"+c.model
		got, err := c.trial(t, scripted(scriptedmodel.Report(sold)), dummyKey, "").run()
		if err != nil || string(got.Answer) != sold {
			t.Errorf("%s gave %s, %v", vendor, got.Answer, err)
		}
		c.expectBill(t, got, 1)
	}
}

func TestEachDefaultModelHasAPrice(t *testing.T) {
	forEachCLI(t, func(t *testing.T, c cli) {
		call := c.trial(t, scripted(scriptedmodel.Report(sold)), dummyKey, "")
		tried := map[string]bool{"": true, call.Model: true} // the other tests use that one
		for _, models := range call.agent.Models {
			for _, call.Model = range []string{models.Preferred, models.Fallback} {
				if tried[call.Model] {
					continue
				}
				tried[call.Model] = true
				if got, err := call.run(); err != nil || got.Unpriced || !strings.Contains(got.Model, call.Model) {
					t.Errorf("%s gave %v on %s, which has no price: %t", call.Model, err, got.Model, got.Unpriced)
				}
			}
		}
	})
}

func TestClaudeTakesASubscriptionsTokenWithoutSeeingIt(t *testing.T) {
	t.Parallel()
	const token = "sk-ant-oat01-dummy"
	api := &provider{Handler: scriptedmodel.Handler(token, func(string) []scriptedmodel.Call {
		return []scriptedmodel.Call{scriptedmodel.Bash("cat /proc/[0-9]*/environ >~/env"), scriptedmodel.Report(sold)}
	})}
	call := claude.trial(t, api, token, "")
	got, err := call.run()
	must(t, err)
	claude.expectBill(t, got, len(api.requests))
	if api.header.Get("Authorization") != "Bearer "+token || !strings.Contains(api.header.Get("Anthropic-Beta"), "oauth") {
		t.Errorf("the request's header is %v", api.header)
	}
	call.expect("grep -ao -e "+token+" -e OAUTH_TOKEN=wavestack ~/env | uniq", "OAUTH_TOKEN=wavestack\n")
}

func TestAnAnswerInProseFailsButIsPaidFor(t *testing.T) {
	t.Parallel()
	api := scripted(scriptedmodel.Say("All sold."))
	got, err := claude.trial(t, api, dummyKey, "").run()
	expectError[error](t, err, "answered in prose")
	claude.expectBill(t, got, len(api.requests))
}
