package report

import (
	"fmt"
	"strings"
	"time"

	"wavestack/pipeline/run"
	"wavestack/pipeline/spec"
)

// proposalFooter is for the reader of the comment, and no part of the spec.
const proposalFooter = "\n\n---\nA model drafted this. `/build` builds it as it stands, with any answers that you comment first. " +
	"To change it, post your version as a new comment, or comment `/spec` with your feedback."

// Proposal is the comment that holds a drafted spec.
func Proposal(r *run.Run) string {
	return strings.TrimSpace(render("proposal.md", view{Run: r})) + proposalFooter
}

// ProposedSpec takes the spec out of that comment.
func ProposedSpec(comment string) string {
	text, _, _ := strings.Cut(comment, proposalFooter)
	return text
}

// CheckProposal says what is wrong with a drafted spec, as the spec reader will see it.
func CheckProposal(r *run.Run) error {
	const longest = 30 << 10
	text := ProposedSpec(Proposal(r))
	switch read, meant := spec.Read(text), len(r.Planning.Proposal.Criteria); {
	case len(text) > longest || len(fmt.Sprint(r.Planning.Proposal)) > longest:
		return fmt.Errorf("the spec is longer than %d KiB", longest>>10)
	case meant == 0 || len(read.Criteria) != meant:
		return fmt.Errorf("%d acceptance criteria could be read, of %d: give at least one, each a sentence", len(read.Criteria), meant)
	case len(read.Gaps) > 0:
		return fmt.Errorf("the spec has a gap: %s", read.Gaps[0].Message)
	}
	return nil
}

// SpecRecord is the file in which a repository keeps a spec that was built.
func SpecRecord(r *run.Run, now time.Time) string { return record("spec-record", r, now) }

// DecisionRecord is the file in which it keeps the plan's architectural decision.
func DecisionRecord(r *run.Run, now time.Time) string { return record("decision-record", r, now) }

// record is not cut to a comment's size.
func record(name string, r *run.Run, now time.Time) string {
	return strings.TrimSpace(execute(editions()[0], name, view{Run: r, Now: now})) + "\n"
}
