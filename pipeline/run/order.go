package run

// OrderVerb is what an operator can ask of a run. Each is also a word after /build.
type OrderVerb string

// The verbs.
const (
	OrderCancel OrderVerb = "cancel"
	OrderResume OrderVerb = "resume"
)

// Order is a command from the server's own command line. It waits in its thread until the bot has answered it.
type Order struct {
	ID ID `json:"id"`
	// Run is the one that the operator meant. A later run of the issue is left alone.
	Run       ID        `json:"run"`
	Verb      OrderVerb `json:"verb"`
	BudgetUSD float64   `json:"budget_usd,omitempty"`
	// Answer is the bot's reply, once there is one.
	Answer   string `json:"answer,omitempty"`
	Declined bool   `json:"declined,omitempty"`
}
