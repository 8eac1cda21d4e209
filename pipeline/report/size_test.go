package report_test

import (
	"fmt"
	"strings"
	"testing"

	"wavestack/pipeline/report"
	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

func TestALongBodyLosesWordsAndNoCriterion(t *testing.T) {
	for _, word := range []string{"word ", "語", "<|[ fix #1 @a "} {
		r := story(asWritten).shipped()
		r.Spec.Document.Criteria = nil
		for n := 1; n <= run.MaxCriteria; n++ {
			text := strings.Repeat(word, 800/len(word))
			r.Spec.Document.Criteria = append(r.Spec.Document.Criteria, spec.Criterion{ID: spec.CriterionID(fmt.Sprint("AC-", n)), Text: text})
		}
		r.Tasks[0].Owns, r.Tasks[2].Owns = r.Criteria(), nil
		story(asWritten).examine(r)
		for name, body := range map[string]string{
			"ticket": report.Ticket(r, r.Tasks[0]), "pull request": report.Pull(r, r.Stack.Layers[0]), "resolution": report.Resolution(r, since),
		} {
			if size := len(report.TicketKey(r, r.Tasks[0]).Mark(body)); size > 65536 {
				t.Errorf("the %s with %q has %d bytes", name, word, size)
			}
			for _, c := range r.Criteria() {
				if !strings.Contains(body, fmt.Sprintf("| %s ", c.ID)) && (name != "ticket" || !strings.Contains(body, fmt.Sprintf(" %s: ", c.ID))) {
					t.Fatalf("the %s with %q lacks %s", name, word, c.ID)
				}
			}
		}
	}
}
