// Package ptx compiles methods to PTX, the assembly language of NVIDIA's GPUs.
//
// It shares the importer and the optimizer with the x86-64 back end. Between
// rounds of inlining it lowers the methods of Ilk.Gpu to instructions, and paths
// that throw to faults. What is then left and needs a runtime is refused.
// Selection works out the state space of each address, and picks rows of the
// table. The driver allocates the registers.
package ptx

import (
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/ilk/ilk/internal/jit/importer"
	"github.com/ilk/ilk/internal/jit/ir"
	"github.com/ilk/ilk/internal/jit/opt"
	"github.com/ilk/ilk/internal/native"
	"github.com/ilk/ilk/internal/types"
)

// Options controls a compilation.
type Options struct {
	// Verify checks the IR after each pass.
	Verify bool
}

// Module is PTX text, and what a host needs to know to run it.
type Module struct {
	Text string
	// Entries has an element for each method that was asked for.
	Entries []Entry
	Sites   []Site
}

// Entry is a kernel or a visible device function.
type Entry struct {
	Method *types.Method
	Name   string
	Kernel bool
	Params []Param
	// SharedBytes is how much shared memory a block takes. The text declares it.
	SharedBytes int
	// StackBytes is the stack that each thread must be given, if the code recurses. Otherwise it is 0.
	StackBytes int
}

// Param is the place of a parameter among a kernel's. It holds the bytes that the value has in memory.
type Param struct{ Offset, Size, Align int }

// Limits of the hardware.
const (
	maxParamBytes  = 4096
	maxSharedBytes = 48 << 10
	maxLocalBytes  = 256 << 10
)

// Code that recurses fails once its calls have taken recursionBytes of stack.
const (
	recursionBytes = 8 << 10
	// savedBytes is the most that a frame holds besides its variables: every register.
	savedBytes = 1 << 10
)

// A function is a method as the module has it. An entry is never called, so a method may be in both roles.
type function struct {
	method *types.Method
	name   string
	entry  bool
	// callers has the places that call it. The first is how it was found.
	callers []call
	callees []*function

	variables  []*variable // those of the module that it uses
	locals     []*variable
	localBytes int
	code
}

type call struct {
	from *function
	at   Trace
}

func (fn *function) isKernel() bool {
	return fn.entry && fn.method.IsStatic() && fn.method.Sig().Result == fn.method.Owner.Loader().Known.Void
}

// reached returns fn and all that it calls.
func (fn *function) reached() []*function {
	all := []*function{fn}
	for i := 0; i < len(all); i++ {
		for _, callee := range all[i].callees {
			if !slices.Contains(all, callee) {
				all = append(all, callee)
			}
		}
	}
	return all
}

func (fn *function) recurses() bool {
	return slices.ContainsFunc(fn.callees, func(callee *function) bool { return slices.Contains(callee.reached(), fn) })
}

// A compilation makes one module.
type compilation struct {
	rt   *device
	opts Options
	// guardsStack gives each call a last argument: the lowest address that the stack may reach.
	guardsStack bool

	functions []*function
	called    map[*types.Method]*function
	current   *function
	sites     []site
	variables

	f         ir.Func
	importer  importer.Importer
	optimizer opt.Optimizer
}

type site struct {
	Site
	in *function
}

// Compile makes a module of the methods, and of all that they call. A static
// method that returns nothing becomes a kernel, and any other a visible device
// function. The error is a *Refusal if one does what a GPU cannot.
func Compile(rt Runtime, methods []*types.Method, opts Options) (*Module, error) {
	for d, guardsStack := newDevice(rt), false; ; {
		c := &compilation{rt: d, opts: opts, guardsStack: guardsStack}
		module, err := c.run(methods)
		if d.outdated {
			continue
		}
		if err != nil || guardsStack || !slices.ContainsFunc(c.functions, (*function).recurses) {
			return module, err
		}
		guardsStack = true
	}
}

func (c *compilation) run(methods []*types.Method) (module *Module, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Refusal:
			err = cause
		default:
			err = fmt.Errorf("internal error compiling %v to PTX: %v\n%s", c.current.method, cause, debug.Stack())
		}
	}()
	defer types.Catch(&err)
	c.called, c.variables = map[*types.Method]*function{}, newVariables()
	c.rt.variables, c.rt.invokers, c.rt.outdated = &c.variables, map[*types.Type]*types.Method{}, false
	for _, m := range methods {
		c.newFunction(m).entry = true
	}
	for i := 0; i < len(c.functions); i++ { //nolint:intrange // compiling a function adds its callees
		if err := c.compile(c.functions[i]); err != nil {
			return nil, err
		}
	}
	module = &Module{}
	for _, fn := range c.functions[:len(methods)] {
		module.Entries = append(module.Entries, c.describe(fn))
	}
	for _, s := range c.sites {
		for fn := s.in; len(fn.callers) == 1; fn = fn.callers[0].from {
			s.Trace = slices.Concat(s.Trace, fn.callers[0].at)
		}
		module.Sites = append(module.Sites, s.Site)
	}
	module.Text = c.print(module)
	return module, nil
}

func (c *compilation) newFunction(m *types.Method) *function {
	fn := &function{method: m, name: c.newName(m.Owner.Name, m.Name)}
	c.functions = append(c.functions, fn)
	return fn
}

// callee returns the function that a call of the current one reaches.
func (c *compilation) callee(v *ir.Value) *function {
	m := v.Callee().Method.(*types.Method)
	if c.called[m] == nil {
		c.called[m] = c.newFunction(m)
	}
	fn := c.called[m]
	fn.callers = append(fn.callers, call{c.current, traceOf(&c.f, v.Pos)})
	c.current.callees = append(c.current.callees, fn)
	return fn
}

// hostPasses are of no use here. The driver unrolls loops itself, null checks cannot be left to a signal, and joined zeros lose their alignment.
var hostPasses = []string{"polls", "barriers", "nullchecks", "peel", "strip", "widen", "zeros"}

func (c *compilation) compile(fn *function) error {
	c.current = fn
	f := &c.f
	f.Reset()
	if fn.entry {
		c.checkEntry()
	}
	if err := c.importer.Import(f, c.rt, fn.method, importer.Options{Optimize: true, Device: true}); err != nil {
		return err
	}
	c.lower()
	inline := func(f *ir.Func) bool {
		inlined := c.importer.InlineCalls(f)
		return c.lower() || inlined
	}
	if err := c.optimizer.Run(f, opt.Options{Inline: inline, Verify: c.opts.Verify, Disabled: hostPasses}); err != nil {
		panic(err)
	}
	c.checkBody()
	c.selectInstructions()
	fn.removeDeadCode()
	fn.mergeAccesses()
	return nil
}

func (c *compilation) describe(fn *function) Entry {
	c.current = fn
	e := Entry{Method: fn.method, Name: fn.name, Kernel: fn.isKernel(), Params: layOutParams(fn.method)}
	var shared []*variable
	largestFrame := 0
	for _, reached := range fn.reached() {
		for _, v := range reached.variables {
			if v.space == inShared && !slices.Contains(shared, v) {
				shared, e.SharedBytes = append(shared, v), e.SharedBytes+native.AlignUp(v.size, v.align)
			}
		}
		largestFrame = max(largestFrame, reached.localBytes+savedBytes)
	}
	if e.SharedBytes > maxSharedBytes {
		c.refuseEntry("give a block %d bytes of shared memory; the most is %d", e.SharedBytes, maxSharedBytes)
	}
	if slices.ContainsFunc(fn.reached(), (*function).recurses) {
		// The entry's frame lies above the mark, and the frame that fails below the limit.
		e.StackBytes = recursionBytes + 2*largestFrame
	}
	return e
}

func layOutParams(m *types.Method) (params []Param) {
	end := 0
	for _, t := range m.Sig().Arguments() {
		p := Param{Size: int(t.Shape().Size), Align: int(t.Shape().Align)}
		p.Offset = native.AlignUp(end, p.Align)
		params, end = append(params, p), p.Offset+p.Size
	}
	return params
}
