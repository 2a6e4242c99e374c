package marshal

import (
	"fmt"
	"slices"

	"github.com/ilk/ilk/internal/abi"
	"github.com/ilk/ilk/internal/csharp"
	"github.com/ilk/ilk/internal/ilgen"
	"github.com/ilk/ilk/internal/plain"
	"github.com/ilk/ilk/internal/types"
)

// A result is the plan for what a method returns.
type result struct {
	// variable is that of the result before it is awaited. For void it is that of an int.
	*variable
	binder  *Binder
	method  *types.Method
	err     error
	demerit int
	plan    *outbound // nil if the value is dropped
	// isCompleted and await are set for a task.
	isCompleted, await *invoker
}

func (s *site) newResult(m *types.Method, in *invoker) *result {
	r := &result{variable: in.result, binder: s.Binder, method: m}
	switch {
	case s.Echo:
		r.variable = in.params[len(in.params)-1]
	case m.IsConstructor():
		r.variable = variableOf(m.Owner)
	}
	t := s.known.Void
	if r.variable == nil {
		r.variable = variableOf(s.known.Int32)
	} else {
		t = r.typ
	}
	if csharp.IsTask(t) && !m.IsConstructor() {
		r.isCompleted, r.await = s.invoker(s.rt.CoreMethod("System.Threading.Tasks.Task", "get_IsCompleted", 0)), s.awaiter(t)
		t = csharp.Awaited(t)
	}
	switch {
	case s.result == nil:
	case t == s.known.Void:
		r.err = fmt.Errorf("%s returns nothing to store in %s", csharp.MethodName(m), withArticle(s.result.Name))
	default:
		r.plan = s.outbound(s.result, t)
		if r.plan.err != nil {
			r.err = r.explain(r.plan.err)
		}
		if s.naturalType(s.result, 0) != t {
			r.demerit = 1 + oneIf(s.result.Kind != plain.Int || t != s.known.Int32)
		}
	}
	if r.err != nil {
		r.demerit = noFit
	}
	return r
}

func (b *Binder) awaiter(task *types.Type) *invoker {
	getAwaiter := task.Method("GetAwaiter", 0)
	awaiter := getAwaiter.Sig().Result
	return b.invoker(b.once(task, "await", task, func() *types.Method {
		var code ilgen.Builder
		code.Locals(awaiter)
		code.Emit("ldarg.0; call $; stloc.0; ldloca 0; call $; ret", getAwaiter, awaiter.Method("GetResult", 0))
		return b.rt.NewStub(task, "<Await>", b.rt.Loader.NewSignature(nil, csharp.Awaited(task), task), code.Body())
	}))
}

func (r *result) explain(err error) error {
	return fmt.Errorf("the result of %s: %w", csharp.MethodName(r.method), err)
}

// start writes the result of a task that has completed already.
func (r *result) start(c *conversion, value cell) (Pending, error) {
	if value == 0 {
		return Pending{}, fmt.Errorf("%s returned null for a task", csharp.MethodName(r.method))
	}
	task := c.keep(value)
	if byte(r.isCompleted.call(c, value)) != 0 {
		return Pending{}, r.finish(c, *task)
	}
	changes := plain.Message{Data: slices.Clone(c.out.Data), Handles: slices.Clone(c.out.Handles)}
	c.out.Reset()
	return Pending{*task, &unfinished{r, changes}}, nil
}

func (r *result) finish(c *conversion, task abi.Object) error {
	return r.write(c, r.await.call(c, task))
}

func (r *result) write(c *conversion, value cell) error {
	if r.plan == nil {
		return nil
	}
	if err := r.plan.write(c, value); err != nil {
		return r.explain(err)
	}
	return nil
}
