package meter

import "fmt"

// OverBudget ends a call that asks for more after it has reached one of its caps. Only that cap is set.
type OverBudget struct {
	BudgetUSD float64
	TokenCap  int64
}

func (o *OverBudget) Error() string {
	if o.TokenCap > 0 {
		return fmt.Sprintf("the call reached its cap of %d tokens, on a model with no known price", o.TokenCap)
	}
	return fmt.Sprintf("the call reached its budget of $%.2f", o.BudgetUSD)
}

// Unavailable ends a call whose model cannot be used. Another model may do.
type Unavailable struct {
	Model string
	Cause error
}

func (u *Unavailable) Error() string {
	return fmt.Sprintf("the model %s is unavailable: %v", u.Model, u.Cause)
}

// Refused ends a call whose key the provider does not take. No other model will do.
type Refused struct {
	// Setting names the key.
	Setting string
	Cause   error
}

func (r *Refused) Error() string {
	return fmt.Sprintf("the key was refused, so check %s: %v", r.Setting, r.Cause)
}
