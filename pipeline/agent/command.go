package agent

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"wavestack/internal/sandbox"
)

var anyCommand = adapter{
	prepare: prepareCommand, listen: listenToCommand, urlVariable: "WAVESTACK_MODEL_URL", keyVariable: "WAVESTACK_MODEL_KEY",
}

func prepareCommand(c Call) launch {
	return launch{env: []string{
		"WAVESTACK_STAGE=" + string(c.Stage),
		"WAVESTACK_ROLE=" + string(c.Role),
		"WAVESTACK_SUBJECT=" + c.Subject,
		"WAVESTACK_ROUND=" + strconv.Itoa(c.Round),
		"WAVESTACK_ISSUE=" + strconv.FormatInt(int64(c.Issue), 10),
		"WAVESTACK_SPEC=" + c.SpecPath,
		"WAVESTACK_SCHEMA=" + c.Schema,
		"WAVESTACK_MODEL=" + c.Model,
		"WAVESTACK_BUDGET_USD=" + strconv.FormatFloat(c.BudgetUSD, 'f', -1, 64),
	}}
}

// printout keeps all that a program prints, and logs it as it is.
type printout struct {
	io.Writer
	kept *sandbox.Capped
}

func listenToCommand(c Call) listener {
	kept := &sandbox.Capped{Limit: maxOutput}
	return printout{io.MultiWriter(c.Log, kept), kept}
}

// answer takes all of the output or, from a program that also logs there, its last line.
func (p printout) answer() (answer, error) {
	if p.kept.Exceeded {
		return answer{}, errTooMuch
	}
	stdout := bytes.TrimSpace(p.kept.Bytes)
	var reply struct {
		Result  json.RawMessage
		CostUSD float64 `json:"cost_usd"`
	}
	if !json.Valid(stdout) {
		stdout = stdout[bytes.LastIndexByte(stdout, '\n')+1:]
	}
	if json.Unmarshal(stdout, &reply) != nil || reply.Result == nil {
		return answer{}, fmt.Errorf(`%w of the form {"result": …}, but in %.200q`, errNoResult, stdout)
	}
	return answer{reply.Result, reply.CostUSD}, nil
}
