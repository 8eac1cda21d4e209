package flow

// Walk is one piece of work's place among its point's stages.
type Walk struct {
	// At is a stage or an end. It is empty before the walk has begun.
	At Name `json:"at,omitempty"`
	// Failures never go down during a walk, which is why it ends.
	Failures map[Name]int `json:"failures,omitempty"`
	// Failed is the stage that failed last, not counting those on the way from it to escalation.
	Failed Name `json:"failed,omitempty"`
	Spent  bool `json:"spent,omitempty"`
}

// Done reports whether the walk has ended well.
func (w *Walk) Done() bool { return w.At == Done }

// Escalated reports whether the walk waits for a person.
func (w *Walk) Escalated() bool { return w.At == Escalate }

// Pass moves the walk on from a stage that has passed.
func (f *Flow) Pass(w *Walk) { w.At = f.Stage(w.At).OnSuccess }

// Fail moves the walk on from a stage that has failed, and reports whether that is for another try.
func (f *Flow) Fail(w *Walk) (retried bool) {
	s := f.Stage(w.At)
	if w.Failures == nil {
		w.Failures = map[Name]int{}
	}
	if !w.Spent {
		w.Failed = s.Name
	}
	if w.Failures[s.Charged]++; w.Failures[s.Charged] > s.Retries {
		w.At, w.Spent = s.OnExhausted, true
		return false
	}
	w.At = s.OnFailure
	return !w.Escalated()
}

// Resume gives a walk all its retries back. One that has escalated goes where its failure would have sent it.
func (f *Flow) Resume(w *Walk) {
	if w.Escalated() || w.Spent {
		if w.At = f.Stage(w.Failed).OnFailure; !f.reaches(w.At, Done, nil) {
			w.At = w.Failed
		}
	}
	w.Failures, w.Spent = nil, false
}

// Overrule moves a walk that has escalated on, as if the stage that failed had passed.
func (f *Flow) Overrule(w *Walk) { *w = Walk{At: f.Stage(w.Failed).OnSuccess} }
