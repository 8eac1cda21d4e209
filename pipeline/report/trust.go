package report

import "wavestack/internal/markdown"

// The replies about whose text counts, in templates/trust.md.
const (
	LeftOut         Reply = "left-out"
	Vouched         Reply = "vouched"
	TooManyCommands Reply = "too-many-commands"
)

// Quotation shows a spec that waits for a person's word, in a form that its author cannot change.
func Quotation(spec string) string {
	const longest = 60_000
	fenced := markdown.Fence(spec)
	for limit := longest; len(fenced) > longest; limit /= 2 { // the fence grows with the backticks in the text
		fenced = markdown.Fence(markdown.Clip(limit-100, spec))
	}
	return render("quotation", fenced)
}
