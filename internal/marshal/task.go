package marshal

import (
	"slices"
	"strings"

	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/types"
)

// A taskMaker makes tasks of one type that have finished.
type taskMaker struct {
	*variable
	completed, failed func(*conversion, cell) cell
}

func (b *Binder) newTaskMaker(declared *types.Type) *taskMaker {
	owner := b.rt.CoreType("System.Threading.Tasks.Task")
	if strings.HasPrefix(declared.Name, "Value") {
		owner = b.rt.CoreType("System.Threading.Tasks.ValueTask")
	}
	factory := func(name string) func(*conversion, cell) cell {
		methods := csharp.Overloads(owner, name, true)[0]
		m := methods[slices.IndexFunc(methods, func(m *types.Method) bool { return len(m.Args) == len(declared.Args) })]
		if len(m.Args) > 0 {
			m = m.Instantiate(declared.Args...)
		}
		in := b.invoker(m)
		return func(c *conversion, arg cell) cell { return in.call(c, []cell{arg}[:len(in.params)]...) }
	}
	completed := []string{"get_CompletedTask", "FromResult"}[len(declared.Args)]
	return &taskMaker{variableOf(declared), factory(completed), factory("FromException")}
}
