package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"wavestack/forge"
	"wavestack/internal/sandbox"
	"wavestack/internal/sandbox/meter"
	"wavestack/pipeline/flow"
	"wavestack/pipeline/plan"
)

// Box is the checkout in which an agent works. It holds one call at a time.
type Box interface {
	Give(name string, content []byte) (path string, err error)
	Run(ctx context.Context, command sandbox.Command) error
}

// Call is one use of an agent.
type Call struct {
	// Brief is the whole prompt, and Schema the JSON Schema that the answer must fit.
	Brief, Schema string
	// Stage, Role, Subject, Round and Issue say what the call is for.
	Stage   flow.Name
	Role    plan.Role
	Subject string
	Round   int
	Issue   forge.Number
	// SpecPath is the frozen spec, in the folder that holds all that the brief names.
	SpecPath string
	// Writes lets the agent change the checkout.
	Writes    bool
	Model     string
	BudgetUSD float64
	Account   meter.Account
	Timeout   time.Duration
	// Log, if it is set, is told what the agent says and does.
	Log io.Writer
}

// Result is what a call came to. All but its answer is set even if it failed.
type Result struct {
	Answer json.RawMessage
	// Model is the API's name for the call's model. It is empty if no request was made.
	Model   string
	CostUSD float64
	Tokens  Tokens
	// Unpriced says that CostUSD is an estimate, since a model's price is unknown.
	Unpriced bool
}

// What the meter counts, and the errors with which it ends a call.
type (
	// Tokens are counted by what they cost.
	Tokens = meter.Tokens
	// Unavailable is a model that cannot be used. Another may do.
	Unavailable = meter.Unavailable
	// Refused is a key that the provider does not take.
	Refused = meter.Refused
	// OverBudget is a call that has spent what it may.
	OverBudget = meter.OverBudget
)

const (
	maxOutput = 64 << 20
	// patience outlasts the minute by which providers count their rate limits.
	patience = 2 * time.Minute
)

var (
	errNoResult = errors.New("the agent's output does not end in a result")
	errTooMuch  = fmt.Errorf("the agent printed more than %d MiB", maxOutput>>20)
)

// Run makes one call, on one model.
func (a *Agent) Run(ctx context.Context, box Box, call Call) (Result, error) {
	restore, err := hide(ctx, box, a.adapter.hidden)
	if err != nil {
		return Result{}, err
	}
	result, err := a.run(ctx, box, call)
	return result, cmp.Or(restore(), err)
}

func (a *Agent) run(ctx context.Context, box Box, call Call) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, call.Timeout, fmt.Errorf("the agent was still working after %s", call.Timeout.Round(time.Second)))
	defer cancel()
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	dog := a.watch(end)
	defer dog.timer.Stop()
	spending := a.meter(ctx, call, end, dog)

	call.Log = cmp.Or(call.Log, io.Discard)
	stdout, stderr := a.adapter.listen(call), &sandbox.Tail{Limit: 2 << 10}
	command := a.command(call, spending)
	command.Stdout, command.Stderr = io.MultiWriter(dog, stdout), io.MultiWriter(dog, call.Log, stderr)
	ran := box.Run(ctx, command)
	stopped, used := context.Cause(ctx), spending.Close()

	reply, err := stdout.answer()
	result := Result{Model: used.Model, CostUSD: max(used.CostUSD, reply.costUSD), Tokens: used.Tokens, Unpriced: used.Unpriced.Total() > 0 && used.CostUSD > reply.costUSD}
	switch {
	case stopped != nil:
		return result, stopped
	case ran != nil && (err == nil || errors.Is(err, errNoResult)):
		return result, fmt.Errorf("the agent ended with %w\n%s", ran, stderr)
	}
	result.Answer = reply.result
	return result, err
}

func (a *Agent) command(call Call, spending *meter.Meter) sandbox.Command {
	start := a.adapter.prepare(call)
	command := sandbox.Command{
		Args: slices.Concat(a.Command, start.args), Env: slices.Concat(a.env, start.env),
		Stdin: strings.NewReader(cmp.Or(start.stdin, call.Brief)),
		Shown: a.Paths, ReadOnly: !call.Writes, Network: true,
	}
	if start.setup != "" {
		command.Args = slices.Concat([]string{"sh", "-ec", start.setup + "\nexec \"$@\"", "setup"}, command.Args)
	}
	if a.api != nil {
		command.Model = &sandbox.Model{
			URL: a.api, Key: a.APIKey.Value(), URLVariable: a.adapter.urlVariable, KeyVariable: a.adapter.keyVariable, Transport: spending,
		}
	}
	return command
}

func (a *Agent) meter(ctx context.Context, call Call, end context.CancelCauseFunc, dog watchdog) *meter.Meter {
	prices := map[string]meter.Price{}
	for model, price := range a.Prices {
		prices[model] = meter.Price(price)
	}
	return meter.New(ctx, meter.Options{
		API: a.api, Key: a.APIKey.Value(), KeySetting: "agents." + a.Name + ".api_key",
		Prices: prices, BudgetUSD: call.BudgetUSD, TokenCap: a.TokenCap, Account: call.Account, Patience: patience, End: end, Traffic: dog.feed,
	})
}

// watchdog ends a call that gives no sign of life. All that is written to it is one.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
}

func (a *Agent) watch(end context.CancelCauseFunc) watchdog {
	stalled := fmt.Errorf("the agent stalled: it printed nothing and had no word with its model for %s (agents.%s.stall_timeout)", a.StallTimeout, a.Name)
	return watchdog{time.AfterFunc(a.StallTimeout, func() { end(stalled) }), a.StallTimeout}
}

func (w watchdog) feed() { w.timer.Reset(w.limit) }

func (w watchdog) Write(p []byte) (int, error) {
	w.feed()
	return len(p), nil
}
