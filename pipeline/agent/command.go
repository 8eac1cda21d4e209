package agent

import (
	"encoding/json"
	"fmt"
	"strconv"
)

var anyCommand = adapter{
	prepare: prepareCommand, read: readCommand, urlVariable: "WAVESTACK_MODEL_URL", keyVariable: "WAVESTACK_MODEL_KEY",
}

func prepareCommand(c Call) launch {
	return launch{env: []string{
		"WAVESTACK_STAGE=" + c.Stage,
		"WAVESTACK_ROLE=" + c.Role,
		"WAVESTACK_SUBJECT=" + c.Subject,
		"WAVESTACK_ROUND=" + strconv.Itoa(c.Round),
		"WAVESTACK_ISSUE=" + strconv.FormatInt(c.Issue, 10),
		"WAVESTACK_SPEC=" + c.SpecPath,
		"WAVESTACK_SCHEMA=" + c.Schema,
		"WAVESTACK_MODEL=" + c.Model,
		"WAVESTACK_BUDGET_USD=" + strconv.FormatFloat(c.BudgetUSD, 'f', -1, 64),
	}}
}

// readCommand takes all of the output or, from a program that also logs there, its last line.
func readCommand(stdout []byte, _ Call) (answer, error) {
	var reply struct {
		Result  json.RawMessage
		CostUSD float64 `json:"cost_usd"`
	}
	if !json.Valid(stdout) {
		stdout = lastLine(stdout)
	}
	if json.Unmarshal(stdout, &reply) != nil || reply.Result == nil {
		return answer{}, fmt.Errorf(`%w of the form {"result": …}, but in %.200q`, errNoResult, stdout)
	}
	return answer{reply.Result, reply.CostUSD}, nil
}
