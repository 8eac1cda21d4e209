package proof

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// exportVersion changes when an older program would misread an export.
const exportVersion = 1

// Export is all that it takes to repeat a run's proofs in a checkout.
type Export struct {
	Version int `json:"wavestack_evidence"`
	// Setup and Test are the repository's commands.
	Setup  string     `json:"setup,omitempty"`
	Test   string     `json:"test,omitempty"`
	Proofs []Evidence `json:"proofs"`
}

// NewExport leaves out what a rerun has no use for, so that the rest fits in a comment.
func NewExport(setup, test string, evidence []Evidence) Export {
	proofs := slices.Clone(evidence)
	for i, e := range proofs {
		proofs[i].Reason = ""
		proofs[i].Without = Outcome{Result: e.Without.Result, Counts: e.Without.Counts}
		proofs[i].With = Outcome{Result: e.With.Result, Counts: e.With.Counts}
	}
	return Export{exportVersion, setup, test, proofs}
}

// JSON returns the export with one proof a line. It holds no backtick and no
// angle bracket, so that no command can end the block or the comment around it.
func (x Export) JSON() string {
	text, _ := json.Marshal(x) // it holds only text and numbers
	text = bytes.ReplaceAll(text, []byte(`{"criterion":`), []byte("\n"+`{"criterion":`))
	return strings.ReplaceAll(string(text), "`", `\u0060`)
}

// Markdown returns the export as a fenced block for a comment.
func (x Export) Markdown() string { return "```json\n" + x.JSON() + "\n```" }

var (
	fencedJSON = regexp.MustCompile("(?ims)^[ \t]*(?:```|~~~) *json[^\n]*\n(.*?)\n[ \t]*(?:```|~~~)")
	quoteMarks = regexp.MustCompile(`(?m)^[ \t]*(> ?)+`)
	commitID   = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// ParseExport reads an export, alone or from a fenced json block in a saved comment. Of several it takes the last.
func ParseExport(text string) (Export, error) {
	const key = `"wavestack_evidence"`
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		blocks := fencedJSON.FindAllStringSubmatch(quoteMarks.ReplaceAllString(text, ""), -1)
		text = ""
		for _, block := range blocks {
			if strings.Contains(block[1], key) {
				text = block[1]
			}
		}
	}
	if !strings.Contains(text, key) {
		return Export{}, errors.New("found no evidence: give the exported JSON, or a comment's Markdown that holds it in a json block")
	}
	var x Export
	if err := json.Unmarshal([]byte(text), &x); err != nil {
		return Export{}, fmt.Errorf("the evidence is damaged: %w", err)
	}
	return x, x.check()
}

func (x Export) check() error {
	if x.Version != exportVersion {
		return fmt.Errorf("the evidence is of version %d, and this program reads version %d", x.Version, exportVersion)
	}
	if len(x.Proofs) == 0 {
		return errors.New("the evidence holds no proof that a command can repeat")
	}
	for _, e := range x.Proofs {
		if !commitID.MatchString(string(e.Base)) || !commitID.MatchString(string(e.Commit)) {
			return fmt.Errorf("the evidence is damaged: the base and the commit of %q must be full commit IDs", e.Criterion)
		}
	}
	return nil
}

// Reproduces reports whether a rerun shows at least what was recorded.
func (v Verdict) Reproduces(recorded Verdict) bool {
	return v.Holds() && (v == recorded || v == Proved)
}
