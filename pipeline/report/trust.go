package report

import "wavestack/internal/markdown"

// The replies about whose text counts, in templates/trust.md.
const (
	LeftOut         Reply = "left-out"
	Vouched         Reply = "vouched"
	TooManyCommands Reply = "too-many-commands"
)

// MaxQuotation is the most bytes of a spec, in its fence, that one comment can show.
const MaxQuotation = 60 << 10

// Quotation shows a spec that waits for a person's word, in a form that its author cannot change.
func Quotation(spec string) string { return render("quotation", markdown.Fence(spec)) }
