package source

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ilk/ilk/internal/listing"
	"github.com/ilk/ilk/internal/types"
)

// Annotate adds to each IL offset in a listing its file and line, and then those of the calls that
// it was inlined through. With quote, the text of each line goes before the code that comes from it.
// It returns why the method's own lines, or any text, could not be had.
func (f *Finder) Annotate(m *listing.Method, quote bool) (problem error) {
	var quoted Position
	for _, b := range m.Blocks {
		for i := range b.Instructions {
			in := &b.Instructions[i]
			var places []string
			for origin := in.Origin; origin != nil; origin = origin.Caller {
				method := origin.Method.(*types.Method)
				p, ok := f.Position(method, origin.ILOffset)
				if !ok {
					if module := method.Owner.Module; problem == nil && origin.Caller == nil && f.Problem(module) != nil {
						problem = fmt.Errorf("%s: %w", module.Name, f.Problem(module))
					}
					continue
				}
				if quote && places == nil && (p.File != quoted.File || p.Line != quoted.Line) {
					_, unread := p.File.Lines()
					problem = cmp.Or(problem, unread)
					in.Source, quoted = strings.TrimSpace(fmt.Sprint(p, "  ", strings.TrimSpace(p.File.Line(p.Line)))), p
				}
				places = append(places, p.String())
			}
			if places != nil {
				in.Comment += " at " + strings.Join(places, " < ")
			}
		}
	}
	return problem
}
