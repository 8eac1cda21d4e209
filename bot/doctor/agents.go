package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"wavestack/config"
	"wavestack/internal/sandbox"
	"wavestack/pipeline/agent"
)

// checkAgents is given the faults that the loader found, if any: in the agents' settings, and with each one's key.
func (d *doctor) checkAgents(ctx context.Context, fault error, noKeys map[string]error) {
	if fault != nil {
		d.check("agents", "").fail(fault, d.settingsFix(fault))
		return
	}
	for _, name := range slices.Sorted(maps.Keys(d.settings.Agents)) {
		c, noKey := d.check("agent", name), noKeys[name]
		if noKey != nil {
			d.check("key", name).fail(noKey, d.settingsFix(noKey))
		}
		switch a, err := agent.New(name, d.settings.Agents[name]); {
		case err != nil:
			c.fail(err, "Install the program on the PATH of the bot's user, or give its path in agents."+name+".command.")
		case a.Type == config.Command: // it may know only the stages of a run
			c.pass("found its program, which only a run will call")
		case noKey != nil:
			c.warn("found its program, and did not try it", "Give it its key, and run this again.")
		case d.Quick || d.box == nil:
			c.warn("found its program and a key, and tried neither", "To try them, run this without --quick, with a sandbox that works.")
		default:
			d.tryAgent(ctx, c, a)
		}
	}
}

func (d *doctor) tryAgent(ctx context.Context, c check, a *agent.Agent) {
	result, err := d.greet(ctx, a)
	_, refused := errors.AsType[*agent.Refused](err)
	_, unavailable := errors.AsType[*agent.Unavailable](err)
	switch {
	case refused:
		c.fail(err, "Put a valid key, of an account that has credit, in "+a.APIKey.Source()+".")
	case unavailable:
		c.fail(err, "Check agents."+a.Name+".api_url and the network, or name a model that the key can use in agents."+a.Name+".models.")
	case err != nil:
		c.fail(err, "Install a version that docs/agents.md names. If it needs files outside /usr, list them in agents."+a.Name+".paths.")
	default:
		c.pass(fmt.Sprintf("%s answered in the sandbox, for $%.4f", result.Model, result.CostUSD))
	}
}

// greet makes the smallest real call. Nothing less shows that the program starts in the sandbox, and that the key has credit.
func (d *doctor) greet(ctx context.Context, a *agent.Agent) (agent.Result, error) {
	const brief = `This only checks that you can be reached. Read no file, and answer {"ok": true}.`
	box, err := d.box.NewBox()
	if err != nil {
		return agent.Result{}, err
	}
	defer box.Remove()
	spec, err := box.Give("spec.md", []byte(brief))
	if err == nil { // some programs work only in a repository
		err = box.Run(ctx, sandbox.Command{Args: []string{"git", "init", "--quiet"}})
	}
	if err != nil {
		return agent.Result{}, err
	}
	return a.Run(ctx, box, agent.Call{
		Brief: brief, SpecPath: spec, Model: a.Models[config.Routine].Preferred,
		Schema:    `{"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}`,
		BudgetUSD: min(d.settings.Limits.CallUSD, 0.5), Timeout: 2 * time.Minute,
	})
}
