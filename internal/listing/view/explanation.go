package view

import (
	"io"

	"github.com/ilk/ilk/internal/listing/explanation"
)

var explainingPage = pageKind{"explain.html", []string{"style.css", "explain.css"}, []string{"dom.js", "explain.js"}}

// Explanation writes a report as a page that needs no other file, where source, remarks and machine code lead to one another.
func Explanation(w io.Writer, r *explanation.Report) error {
	facts := make([][]string, len(r.Lines))
	for i := range r.Lines {
		facts[i] = r.Lines[i].Facts()
	}
	return writePage(w, explainingPage, "'none'", func(put func(string, any)) {
		put("explanation", map[string]any{"headline": r.Headline(), "report": r, "facts": facts, "detail": r.Detail})
	})
}
