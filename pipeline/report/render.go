package report

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"wavestack/internal/markdown"
	"wavestack/pipeline/plan"
)

//go:embed templates/*.md
var files embed.FS

// maxBody leaves room for a marker below the 65,536 characters that the strictest forge takes.
const maxBody = 64_000

// room is the most bytes that one piece of other people's text may fill.
type room int

const ample room = maxBody

// editions holds the templates with ever less room. A body that is too long is
// made again with shorter texts, so that it loses words and never a criterion.
var editions = sync.OnceValue(func() (all []*template.Template) {
	for _, r := range []room{ample, 400, 120, 40, 12} {
		all = append(all, template.Must(template.New("").Funcs(template.FuncMap{
			"line":       r.line,
			"cell":       func(text string) string { return inCell(r.line(text)) },
			"inCell":     inCell,
			"paragraphs": r.paragraphs,
			"verbatim":   r.verbatim,
			"code":       code,
			"wholeCode":  r.wholeCode,
			"clip":       markdown.Clip,
			"shown":      r.shown,
			"more":       r.more,
			"output":     r.output,
			"whole":      markdown.Line,
			"join":       strings.Join,
			"listed":     and,
			"where":      where,
			"tasks":      TaskNames,
			"count":      count,
			"gate":       gateSentence,
			"graphLabel": graphLabel,
			"command":    r.command,
			"evidence":   r.evidence,
			"tampered":   tamperedFiles,
			"size":       plan.SizeOf,
		}).ParseFS(files, "templates/*.md")))
	}
	return all
})

func render[Data any](name string, data Data) string {
	return fit(func(text string) string { return text }, name, data)
}

// fit returns the longest edition that a forge takes, once it is finished.
func fit[Data any](finish func(string) string, name string, data Data) (body string) {
	for _, edition := range editions() {
		if body = finish(execute(edition, name, data)); len(body) <= maxBody {
			break
		}
	}
	return markdown.Clip(maxBody, body)
}

// execute panics if a template does not fit its data, which the golden tests would show.
func execute[Data any](edition *template.Template, name string, data Data) string {
	var text strings.Builder
	if err := edition.ExecuteTemplate(&text, name, data); err != nil {
		panic(err)
	}
	return markdown.Tidy(text.String())
}
